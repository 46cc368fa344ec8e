//! `cfg` predicates.

use std::collections::BTreeSet;

/// The options that are on in one compilation, as `(name, value)`.
pub type CfgSet = BTreeSet<(String, Option<String>)>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cfg {
    Option(String, Option<String>),
    Not(Box<Cfg>),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
}

impl Cfg {
    pub fn holds(&self, on: &CfgSet) -> bool {
        match self {
            Self::Option(name, value) => on.contains(&(name.clone(), value.clone())),
            Self::Not(inner) => !inner.holds(on),
            Self::All(parts) => parts.iter().all(|part| part.holds(on)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(on)),
        }
    }
}
