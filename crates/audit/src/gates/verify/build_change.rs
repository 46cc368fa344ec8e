//! Judges a change of a manifest or a build script by what it does to the build.

use std::collections::BTreeSet;

use redden_project::Project;
use redden_runner::{BuildEffects, Detail, Job, Options};

use super::change::Sources;
use super::manifest;
use super::retired_cfgs::RetiredCfgs;
use crate::judge::options_for;
use crate::{Audit, Error};

#[derive(Default)]
pub(super) struct BuildChange {
    /// What differs between the builds of the two revisions. `None` if no manifest or build script
    /// has changed, or if either build cannot tell.
    pub(super) differences: Option<BTreeSet<String>>,
    pub(super) retired_cfgs: RetiredCfgs,
}

pub(super) fn find(audit: &Audit<'_>, sources: &Sources<'_>) -> Result<BuildChange, Error> {
    let mut changed = Vec::from_iter(&sources.revision.changed);
    changed.retain(|(file, _)| sources.may_change_the_build(file));
    // A build of some packages says nothing of the files of the others.
    let builds_all = audit.selection.packages.len() == sources.project.packages.len();
    if changed.is_empty() || !builds_all {
        return Ok(BuildChange::default());
    }
    let Some(now) = effects_of(audit, sources.project)? else { return Ok(BuildChange::default()) };
    let Some(mut before) = effects_of(audit, sources.earlier)? else {
        return Ok(BuildChange::default());
    };
    let retired_cfgs = RetiredCfgs::of(before.undeclared_cfgs(&now), sources);
    for (package, name) in retired_cfgs.all() {
        before.forget_cfg(package, name);
    }
    let mut differences = before.differences(&now);
    // Tests are built with one profile, and the product with another.
    if let Some((file, before)) = changed.iter().find(|(file, _)| *file == "Cargo.toml") {
        let now = std::fs::read(sources.project.root.join(file)).unwrap_or_default();
        if manifest::profiles(before.as_deref().unwrap_or_default()) != manifest::profiles(&now) {
            differences.insert("a profile".into());
        }
    }
    Ok(BuildChange { differences: Some(differences), retired_cfgs })
}

fn effects_of(audit: &Audit<'_>, project: &Project) -> Result<Option<BuildEffects>, Error> {
    let packages = audit.selection.packages.clone();
    let options = Options { packages, ..options_for(audit, Detail::Verdict) };
    let job = Job { project, mutants: &[], options: &options, events: audit.events };
    match (audit.builder)(&mut audit.session.borrow_mut(), job) {
        // Where the working tree does not build, its own job says why.
        Err(redden_runner::Error::Red(_) | redden_runner::Error::Setup(_)) => Ok(None),
        effects => Ok(effects?),
    }
}
