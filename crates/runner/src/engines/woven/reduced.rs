//! After a failed round, looks for the next errors in a reduced crate, where a round costs little.
//! The whole build still follows, and finds any that are left.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_weave::{Suspects, Weave};
use tracing::debug;

use crate::error::Result;
use crate::judge::Limits;
use crate::rust::{Cargo, Checks, Failure};
use crate::sandbox::{Launch, Launcher, WorkCopy};

/// Blames a failed build's errors, and then those that they have hidden. Returns false if the errors
/// are the project's own. It may leave reduced texts in the copy.
pub(super) fn blame_in_depth(
    weave: &mut Weave<'_>,
    failure: &Failure,
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    launcher: &mut Launcher,
) -> Result<bool> {
    let mut suspects = weave.suspects(&failure.errors);
    if !weave.blame(&failure.errors) {
        return Ok(false);
    }
    while let Some(more) = check(weave, &suspects, &failure.rustc_calls, cargo, copy, launcher)? {
        if more.errors.is_empty() || !weave.are_all_in(&more.errors, &suspects) {
            debug!(errors = ?more.shown, "the reduced crate has failed elsewhere, so the whole one decides");
            break;
        }
        debug!(errors = ?more.shown, "the reduced crate has shown more refusals");
        suspects = weave.suspects(&more.errors);
        if !weave.blame(&more.errors) {
            break;
        }
    }
    Ok(true)
}

/// `None` if there is nothing to check, or it compiles.
fn check<'a>(
    weave: &Weave<'a>,
    suspects: &Suspects<'a>,
    rustc_calls: &[Launch],
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    launcher: &mut Launcher,
) -> Result<Option<Failure>> {
    let roots_of = |file: &Utf8Path| &cargo.project.sources[file].roots;
    let roots = BTreeSet::from_iter(suspects.files().into_iter().flat_map(roots_of).cloned());
    let Some(checks) = Checks::one_for_each(rustc_calls, copy, &roots) else { return Ok(None) };
    // The files of other crates keep their dates, so that cargo does not build those again.
    for (file, text) in weave.reduced_texts(suspects) {
        if !roots_of(file).is_disjoint(&roots) {
            copy.mirror.write(file, text)?;
        }
    }
    checks.run(cargo, copy, launcher, Limits::default())
}
