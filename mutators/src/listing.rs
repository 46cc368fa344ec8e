//! The catalog, described for people.

use crate::Catalog;
use crate::edit::Set;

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

impl Catalog {
    /// Every mutator, selected or not.
    pub fn listing(&self) -> Vec<Listing> {
        let listing = |name: &str, set, summary, (before, after): (&str, &[&str])| Listing {
            name: name.into(),
            sets: Set::NAMES
                .iter()
                .filter(|(_, wider)| set <= *wider)
                .map(|&(name, _)| name)
                .collect(),
            summary,
            before: before.into(),
            after: after.iter().map(|&code| code.into()).collect(),
            advice: self.advice(name).unwrap_or_default().into(),
            selected: self.selected.contains_key(name),
        };
        let built_in =
            crate::built_in().map(|it| listing(it.name, it.set, it.summary.into(), it.example));
        let own = self.config.rules.iter().map(|rule| {
            let summary = format!("Replaces `{}` with `{}`.", rule.pattern, rule.replacement);
            listing(
                &rule.name,
                Set::Default,
                summary,
                (&rule.example.before, &[&rule.example.after]),
            )
        });
        built_in.chain(own).collect()
    }
}
