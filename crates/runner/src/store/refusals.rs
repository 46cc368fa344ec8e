//! What the compiler has refused, so that an edit elsewhere does not cost those builds again.
//!
//! Whether code compiles depends on all other code, but for tests and most function bodies. A
//! change to anything else starts new journals.

use std::collections::HashSet;

use redden_model::{Mutant, Verdict};
use redden_project::{Project, Role};
use redden_syntax::Function;
use redden_weave::{Blamed, Weave};

use super::digest;
use super::journal::{self, Journal, Journals};
use super::parts::{Parts, fingerprint_rest};
use crate::error::Result;

pub(crate) struct Refusals {
    woven: Journal<Blamed>,
    plain: Journal<Verdict>,
}

impl Refusals {
    pub(crate) fn open(journals: &Journals, project: &Project, weave: &Weave<'_>) -> Result<Self> {
        let (hidden, mut parts) = (HashSet::<_>::from_iter(weave.hidden_bodies()), Parts::new());
        for (file, source) in &project.sources {
            let part = |function: &Function| {
                let is_hidden = match source.role {
                    Role::Test => {
                        function.is_test && !source.text[function.span.range()].contains("impl")
                    }
                    _ => hidden.contains(&(file.as_path(), function.body)),
                };
                is_hidden.then_some(if function.is_test { function.span } else { function.body })
            };
            let functions = source.outline.functions.iter();
            parts.insert(file, functions.filter_map(|it| Some((it, part(it)?))).collect());
        }
        let rest = fingerprint_rest(project, &parts);
        Ok(Self {
            woven: journals.open("woven-refusals", &rest)?,
            plain: journals.open("plain-refusals", &rest)?,
        })
    }

    pub(crate) fn recall_blame(&self, weave: &mut Weave<'_>) {
        if !self.woven.is_empty() {
            weave.recall_blame(|key| self.woven.get(&digest(key)));
        }
    }

    /// Of a weave that has compiled.
    pub(crate) fn remember_blame(&self, weave: &Weave<'_>) -> Result<()> {
        for (key, blamed) in weave.lasting_blame() {
            self.woven.put(&digest(key), &blamed)?;
        }
        Ok(())
    }

    pub(crate) fn recall_plain(&self, mutant: &Mutant) -> Option<Verdict> {
        self.plain.get(&journal::key(mutant)).cloned()
    }

    /// For an edit that is refused whatever tests and hidden bodies hold.
    pub(crate) fn remember_plain(&self, mutant: &Mutant, verdict: &Verdict) -> Result<()> {
        Ok(self.plain.put(&journal::key(mutant), verdict)?)
    }
}
