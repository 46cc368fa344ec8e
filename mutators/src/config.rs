//! What a project's settings may say about the catalog.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub rules: Vec<Rule>,
    /// More macros whose arguments are expressions, by their last name and without the `!`.
    pub macros: Vec<String>,
    /// The names of the filters that are switched off.
    pub filters_off: Vec<String>,
    /// Functions and methods whose arguments are left alone, by their last name.
    pub skip_calls: Vec<String>,
    /// Whether `classic` leaves the arguments of `with_capacity` alone, as cargo-mutants does.
    pub skip_calls_defaults: bool,
    /// Expressions that a function returning `Result` is made to return inside `Err`.
    pub error_values: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            rules: Vec::new(),
            macros: Vec::new(),
            filters_off: Vec::new(),
            skip_calls: Vec::new(),
            skip_calls_defaults: true,
            error_values: Vec::new(),
        }
    }
}

/// A mutator of the user's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    /// Rust, if none is named.
    #[serde(default)]
    pub language: Option<redden_model::Language>,
    /// An expression, in which `$name` stands for any expression.
    pub pattern: String,
    pub replacement: String,
    pub example: Example,
    /// The test that would kill its mutants.
    #[serde(default)]
    pub advice: String,
}

/// Code that a rule matches, and what the rule makes of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub before: String,
    pub after: String,
}
