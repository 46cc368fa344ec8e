//! The commands of an editor, which keeps the standing results up to date while the user works.

use std::collections::BTreeSet;
use std::rc::Rc;

use camino::Utf8PathBuf;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use redden_model::Settlement;

use super::commands::last_judged;
use super::{Invocation, View, Workspace};
use crate::commands::{run, settle};
use crate::store::standing::{self, Origin};
use crate::{Error, SettleRequest};

/// A file as it would be with the tests that `settle` has written.
#[derive(Debug, Clone)]
pub struct NewText {
    pub file: Utf8PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

impl Workspace {
    /// Audits as `run` does: first what has changed in the `saved` files, then the survivors, and then
    /// the rest. `show` is given what is known before that.
    pub fn judge_after_a_save(
        &self,
        invocation: Invocation<'_>,
        saved: &BTreeSet<Utf8PathBuf>,
        show: impl FnOnce(View),
    ) -> Result<(), Error> {
        let mut audit = self.audit(invocation)?;
        let results = self.begin()?;
        let known = standing::read_for_today(&audit, results.folder())?;
        show(View::of(self.project(), known.clone().map(|it| it.into_shown())));
        audit.saved_files.clone_from(saved);
        if let Some(known) = &known {
            audit.last_judged = last_judged(&known.report, None);
            for survivor in known.report.mutants.iter().filter(|it| it.is_open()) {
                // The save may have added its test, so it counts as judged longest ago.
                audit.last_judged.entry(survivor.mutant.id.clone()).and_modify(String::clear);
            }
        }
        let report = Rc::new(run::run(&audit)?);
        // The last report is of a command that the user has given, and may be a ratchet's yardstick.
        if !report.complete || results.folder().join("report.json").exists() {
            self.update_standing(&audit, &results, &report, Origin::Run, known)?;
        } else {
            self.replace_report(&audit, &results, &report, Origin::Run, known)?;
        }
        Ok(())
    }

    /// The standing results, for today's code. It builds nothing.
    pub fn view(&self) -> Result<View, Error> {
        Ok(View::of(self.project(), self.standing()?))
    }

    /// Settles one survivor, and gives what its test would make of the project's files. It changes
    /// none of those, nor the last report and its patch. `None` if it is interrupted.
    pub fn find_witness(
        &self,
        invocation: Invocation<'_>,
        id: String,
    ) -> Result<Option<(Settlement, Vec<NewText>)>, Error> {
        let audit = self.audit(invocation)?;
        let results = self.begin()?;
        let request = SettleRequest { ids: vec![id], ..SettleRequest::default() };
        settle::check(&audit, &request)?;
        let mut report = run::run(&audit)?;
        if !report.complete {
            return Ok(None);
        }
        let patch = settle::settle(&audit, &mut report, &request, None)?;
        self.update_standing(&audit, &results, &report, Origin::Run, None)?;
        let texts = if patch.is_empty() { Vec::new() } else { self.texts_with(&patch)? };
        Ok(report.settled.pop().map(|(_, settlement)| (settlement, texts)))
    }

    fn texts_with(&self, patch: &str) -> Result<Vec<NewText>, Error> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::Usage(format!("the test cannot be added: {cause}. Ask for the witness again."))
        };
        let mut texts = Vec::new();
        for patch in PatchSet::parse(patch, ParseOptions::unidiff()) {
            let patch = patch.map_err(|cause| refuse(&cause))?;
            let (file, before) = match patch.operation().strip_prefix(1) {
                FileOperation::Create(file) => (Utf8PathBuf::from(&*file), None),
                FileOperation::Modify { modified: file, .. } => {
                    let before = fs_err::read_to_string(self.project().root.join(&*file))?;
                    (Utf8PathBuf::from(&*file), Some(before))
                }
                _ => return Err(refuse(&"it does more than add tests")),
            };
            let hunks = patch.patch().as_text().ok_or_else(|| refuse(&"it is not text"))?;
            let after = diffy::apply(before.as_deref().unwrap_or_default(), hunks);
            texts.push(NewText { file, before, after: after.map_err(|cause| refuse(&cause))? });
        }
        Ok(texts)
    }
}
