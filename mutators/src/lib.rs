//! The mutator catalog of cargo-redden: text in, edits out.
//!
//! Nothing here touches a file, starts a process or knows a type that the text does not spell.

mod config;

use camino::Utf8Path;
use redden_model::{Finding, Mutant, Span, Verdict};
use redden_syntax::{Edition, SyntaxError};

pub use config::{Config, Example, Rule};

/// The mutator that replaces a function's body.
pub const BODY: &str = "body";
/// The mutator that deletes a guard.
pub const DELETE_GUARD: &str = "delete-guard";
/// The mutator that swaps two guards.
pub const SWAP_GUARDS: &str = "swap-guards";

/// Bad selectors or settings.
#[derive(Debug, thiserror::Error)]
pub enum CatalogError {
    #[error("there is no mutator or set `{0}`")]
    UnknownSelector(String),
}

pub struct Catalog;

#[derive(Debug, Clone, Default)]
pub struct Proposals {
    pub candidates: Vec<Candidate>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Candidate {
    pub mutant: Mutant,
    /// Rejected or skipped; `None` for a mutant that is still to be judged.
    pub verdict: Option<Verdict>,
}

/// A mutator as `cargo redden mutators` shows it.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Listing {
    pub name: String,
    pub sets: Vec<&'static str>,
    pub summary: String,
    /// The example's code.
    pub before: String,
    /// Every mutant of the example.
    pub after: Vec<String>,
    pub advice: String,
    pub selected: bool,
}

/// An edit that comes from outside the catalog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CustomEdit {
    pub mutator: String,
    pub span: Span,
    pub replacement: String,
    /// The middle of the mutant's name; by default `replace ORIGINAL with REPLACEMENT`.
    pub description: Option<String>,
}

/// A statement that leaves early unless its check holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Guard {
    pub function: String,
    pub span: Span,
    /// The condition of an `if` or `ensure!`, or the checked expression of a `?` statement.
    pub condition: Span,
    /// The mutant that deletes the guard.
    pub deletion: Mutant,
}

impl Catalog {
    /// No selector means `default`. A selector may hold several, separated by commas.
    pub fn new(_selectors: &[String], _config: Config) -> Result<Self, CatalogError> {
        Ok(Self)
    }

    pub fn propose(
        &self,
        _path: &Utf8Path,
        text: &str,
        edition: Edition,
    ) -> Result<Proposals, SyntaxError> {
        redden_syntax::parse(text, edition).map(|_| Proposals::default())
    }

    /// Every mutator, selected or not.
    pub fn listing(&self) -> Vec<Listing> {
        Vec::new()
    }

    /// The test that would kill a survivor of this mutator.
    pub fn advice(&self, _mutator: &str) -> Option<&str> {
        None
    }
}

/// Names and pre-checks edits of one file: one candidate for each, in their order.
pub fn candidates_from(
    _path: &Utf8Path,
    text: &str,
    edition: Edition,
    _edits: Vec<CustomEdit>,
) -> Result<Vec<Candidate>, SyntaxError> {
    redden_syntax::parse(text, edition).map(|_| Vec::new())
}

/// The guards of a file outside its test code, by position.
pub fn guards(_path: &Utf8Path, text: &str, edition: Edition) -> Result<Vec<Guard>, SyntaxError> {
    redden_syntax::parse(text, edition).map(|_| Vec::new())
}
