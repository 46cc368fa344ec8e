//! The mutator catalog of cargo-redden: text in, edits out.
//!
//! Nothing here touches a file, starts a process or knows a type that the text does not spell.

mod attributes;
mod bulk_check;
mod catalog;
mod config;
mod declarations;
mod edit;
mod filters;
mod foreign_skips;
mod guard;
mod listing;
mod loops;
mod macros;
#[cfg(test)]
mod manual;
mod naming;
mod nest;
mod precheck;
mod propose;
mod rule;
mod same_value;
mod scripts;
mod selection;
mod shape;
mod sift;
mod site;
mod skips;
mod tie;
mod tokens;
mod unmutated;
mod values;
mod walk;

use std::collections::BTreeMap;

use redden_model::{Finding, Language, Mutant, Span, Verdict};
use redden_syntax::{Edition, on_big_stack};

pub use config::{Config, Example, Rule};
pub use listing::Listing;
pub use propose::{Surroundings, candidates_from, guards, skipped_links};
pub use scripts::{script_anatomy, script_candidates_from, script_guards, script_test_anatomy};
pub use unmutated::{Examined, Unmutated};

use crate::catalog::MUTATORS;
use crate::edit::Set;
use crate::filters::FILTERS;
use crate::selection::{Wanted, nearest, select};

/// The mutator that replaces a function's body.
pub const BODY: &str = Mutant::BODY;
/// The mutator that deletes a guard.
pub const DELETE_GUARD: &str = "delete-guard";
/// The mutator that swaps two guards.
pub const SWAP_GUARDS: &str = "swap-guards";

/// Bad selectors or settings.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CatalogError(String);

pub struct Catalog {
    selected: BTreeMap<String, Wanted>,
    config: Config,
}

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
    /// The condition of an `if` or `ensure!`, or the checked expression of a `?` statement.
    pub condition: Span,
    /// The mutant that deletes the guard.
    pub deletion: Mutant,
}

impl Catalog {
    /// No selector means `default`. A selector may hold several, separated by commas.
    pub fn new(selectors: &[String], config: Config) -> Result<Self, CatalogError> {
        let filters = || FILTERS.iter().map(|filter| filter.name);
        if let Some(off) = config.filters_off.iter().find(|off| !filters().any(|name| name == *off))
        {
            return Err(CatalogError(format!(
                "`filters-off` names no filter `{off}`{}",
                nearest(off, filters())
            )));
        }
        let mut known: Vec<_> = built_in().map(|it| (it.name, it.set)).collect();
        for rule in &config.rules {
            let is_taken = known
                .iter()
                .map(|it| it.0)
                .chain(Set::NAMES.map(|it| it.0))
                .any(|name| name == rule.name);
            let checked = if is_taken {
                Err("that name is taken".into())
            } else {
                on_big_stack(|| check(rule))
            };
            checked.map_err(|why| {
                CatalogError(format!(
                    "the rule `{}` in [[catalog.rules]] is not valid: {why}",
                    rule.name
                ))
            })?;
            known.push((&rule.name, Set::Default));
        }
        Ok(Self { selected: select(selectors, &known)?, config })
    }

    /// The test that would kill a survivor of this mutator.
    pub fn advice(&self, mutator: &str) -> Option<&str> {
        let built_in = built_in().map(|it| (it.name, it.advice));
        let mut all =
            built_in.chain(self.config.rules.iter().map(|rule| (&*rule.name, &*rule.advice)));
        all.find(|(name, _)| *name == mutator).map(|(_, advice)| advice)
    }

    /// Every mutant of a few statements, or of a function.
    fn mutants_of(&self, code: &str, language: Option<Language>) -> Result<Vec<String>, String> {
        if let Some(language) = language {
            let (proposals, _) = self
                .propose_script("example".into(), code, language)
                .map_err(|error| error.message)?;
            return Ok(proposals.candidates.iter().map(|it| it.mutant.apply(code)).collect());
        }
        let (open, close) =
            if code.starts_with("fn ") { ("", "") } else { ("fn example() { ", "\n}") };
        let text = format!("{open}{code}{close}");
        let proposals = self
            .propose("example.rs".into(), &text, Edition::E2021)
            .map_err(|error| error.message)?;
        let edited = proposals.candidates.into_iter().map(|it| it.mutant.apply(&text));
        Ok(edited.map(|text| text[open.len()..text.len() - close.len()].to_owned()).collect())
    }
}

fn built_in() -> impl Iterator<Item = &'static edit::Mutator> {
    MUTATORS.iter().chain(scripts::MUTATORS)
}

fn check(rule: &Rule) -> Result<(), String> {
    if !rule.name.starts_with(|it: char| it.is_ascii_lowercase())
        || rule.name.contains(|it: char| it.is_uppercase() || ", ".contains(it))
    {
        return Err("write its name in lower case, with no spaces or commas".into());
    }
    rule.language.map_or_else(
        || rule::Matcher::new(rule).map(drop),
        |it| scripts::pattern(rule, it).map(drop),
    )?;
    let selected = [(rule.name.clone(), Wanted { widely: true, ..Wanted::default() })].into();
    let alone =
        Catalog { selected, config: Config { rules: vec![rule.clone()], ..Config::default() } };
    let Example { before, after } = &rule.example;
    let mutants = alone
        .mutants_of(before, rule.language)
        .map_err(|why| format!("its example does not parse: {why}"))?;
    let normal = |code: &str| tokens::normal(code, Edition::E2021);
    match mutants.first() {
        _ if mutants.iter().any(|code| normal(code) == normal(after)) => Ok(()),
        Some(other) => Err(format!("it makes `{other}` of its example, and not `{after}`")),
        None => Err(format!("its pattern does not match its example `{before}`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_what_its_mutator_makes() {
        let normal = |code: &str| tokens::normal(code, Edition::E2021);
        let in_scripts = scripts::MUTATORS.iter().map(|it| match it.example.0.ends_with(';') {
            true => (it, Some(Language::JavaScript)),
            false => (it, Some(Language::Python)),
        });
        for (mutator, language) in MUTATORS.iter().map(|it| (it, None)).chain(in_scripts) {
            let (before, after) = mutator.example;
            let catalog = Catalog::new(&[mutator.name.into()], Config::default()).unwrap();
            let made: Vec<_> = catalog
                .mutants_of(before, language)
                .unwrap()
                .iter()
                .map(|code| normal(code))
                .collect();
            assert_eq!(
                made,
                Vec::from_iter(after.iter().map(|code| normal(code))),
                "{}",
                mutator.name
            );
        }
    }
}
