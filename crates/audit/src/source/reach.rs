//! Which tests enter a function.
//!
//! The runner answers only about mutants, so the question is a *probe*: an edit that replaces the
//! body with a panic. Probes are judged with the mutants, to share their build, and are in no report.

use redden_model::{Item, ItemKind, JudgedMutant, Mutant, UntriedCause, Verdict};
use redden_mutators::CustomEdit;

use super::code::File;

const PROBE: &str = "reach-probe";

/// Only a Rust function can be probed.
pub(crate) fn probe(file: &File<'_>, item: &Item) -> Option<CustomEdit> {
    let is_rust = item.kind == ItemKind::Function && file.path.extension() == Some("rs");
    is_rust.then(|| CustomEdit {
        mutator: PROBE.into(),
        span: item.body,
        replacement: "{ loop { panic!() } }".into(),
        description: None,
    })
}

/// The judged probes.
pub(crate) struct Reach(Vec<JudgedMutant>);

/// Why no test enters a function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NotEntered {
    NotBuilt,
    NotCalled,
}

impl Reach {
    /// Takes the probes out, so that only mutants are left.
    pub(crate) fn take_from(entries: &mut Vec<JudgedMutant>) -> Self {
        Self(entries.extract_if(.., |entry| entry.mutant.mutator == PROBE).collect())
    }

    pub(crate) fn probes(&self) -> &[JudgedMutant] {
        &self.0
    }

    /// `None` if a test enters the function that `holds` a probe, or if that is not known.
    pub(crate) fn not_entered(&self, holds: impl Fn(&Mutant) -> bool) -> Option<NotEntered> {
        match self.0.iter().find(|probe| holds(&probe.mutant))?.judgement.verdict {
            Verdict::Untried { cause: UntriedCause::NotBuilt, .. } => Some(NotEntered::NotBuilt),
            Verdict::Survived { .. } => Some(NotEntered::NotCalled),
            _ => None,
        }
    }
}
