//! Judges a change of a manifest or a build script by what it does to the build.

use std::collections::BTreeSet;

use redden_project::Project;
use redden_runner::{BuildEffects, Detail, Job, Options};

use super::change::Sources;
use crate::judge::options_for;
use crate::{Audit, Error};

/// What differs between the builds of the two revisions. `None` if no such file has changed, or if
/// either build cannot tell.
pub(super) fn differences(
    audit: &Audit<'_>,
    sources: &Sources<'_>,
) -> Result<Option<BTreeSet<String>>, Error> {
    if !sources.revision.changed.keys().any(|file| sources.may_change_the_build(file)) {
        return Ok(None);
    }
    let Some(now) = effects_of(audit, sources.project)? else { return Ok(None) };
    Ok(effects_of(audit, sources.earlier)?.map(|before| before.differences(&now)))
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
