//! Has rustc list the casts of each enum whose discriminants are woven, in every compilation of it.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use redden_weave::{Listed, Weave};
use tracing::debug;

use super::build::write_texts;
use crate::error::Result;
use crate::judge::Limits;
use crate::rust::{Cargo, Checks};
use crate::sandbox::{End, Launch, Launcher, WorkCopy};

/// The arguments of the calls of rustc that have listed all their casts.
#[derive(Default)]
pub(super) struct ListedCalls(BTreeSet<Vec<String>>);

impl ListedCalls {
    /// Lets cargo build the listing, so that the first woven build already has the switches.
    ///
    /// Cargo stops at the first failure, so it may leave out some compilations. But all of them are
    /// now stale, and the woven build will show how they are called.
    pub(super) fn list_first(
        &mut self,
        weave: &mut Weave<'_>,
        cargo: &Cargo<'_>,
        copy: &WorkCopy,
        launcher: &mut Launcher,
        on_crate: &dyn Fn(),
    ) -> Result<()> {
        write_listing(weave, cargo, copy)?;
        let Err(failure) = cargo.build_first(copy, launcher, Limits::default(), on_crate)? else {
            // No enum of the listing is built.
            weave.doubt_casts();
            return Ok(());
        };
        let listed = weave.switch_casts(&failure.errors);
        debug!(?listed, casts = weave.switched_casts(), "cargo has listed the casts of enums");
        // Cargo tells how a compiler has ended only if that was not in the usual way.
        let has_crashed = failure.shown.contains("process didn't exit successfully");
        if listed == Listed::All && !has_crashed {
            self.0.extend(failure.rustc_calls.into_iter().map(|call| call.args));
        }
        Ok(())
    }

    /// Checks the listing with each of a build's `calls` that is left. Returns true if that has
    /// switched more casts, so that the weave must be built again.
    pub(super) fn list_the_rest(
        &mut self,
        calls: &[Launch],
        weave: &mut Weave<'_>,
        cargo: &Cargo<'_>,
        copy: &WorkCopy,
        launcher: &mut Launcher,
    ) -> Result<bool> {
        let before = weave.switched_casts();
        for call in calls {
            while !self.0.contains(&call.args)
                && Checks::compiles_any(call, copy, &listed_roots(weave, cargo))
            {
                write_listing(weave, cargo, copy)?;
                let listed = match Checks::of_call(call, copy) {
                    None => Listed::Unclear,
                    Some(check) => match check.run(cargo, copy, launcher, Limits::default())? {
                        // The enums' cfg is off here.
                        None => Listed::All,
                        Some(it) if it.end == End::Exit(1) => weave.switch_casts(&it.errors),
                        Some(_) => Listed::Unclear,
                    },
                };
                debug!(
                    ?listed,
                    casts = weave.switched_casts(),
                    "rustc has listed the casts of enums"
                );
                match listed {
                    Listed::All => _ = self.0.insert(call.args.clone()),
                    Listed::Again => {}
                    Listed::Unclear => weave.doubt_casts(),
                }
                write_texts(weave, copy)?;
            }
        }
        Ok(weave.switched_casts() != before)
    }
}

/// The root files of the targets that compile an enum of the listing.
fn listed_roots(weave: &Weave<'_>, cargo: &Cargo<'_>) -> BTreeSet<Utf8PathBuf> {
    let files = weave.files_with_listed_enums().into_iter();
    files.flat_map(|file| cargo.project.sources[file].roots.clone()).collect()
}

/// The files of other crates are woven, so that cargo need not build those twice.
fn write_listing(weave: &Weave<'_>, cargo: &Cargo<'_>, copy: &WorkCopy) -> Result<()> {
    let roots = listed_roots(weave, cargo);
    for ((file, woven), (_, listing)) in weave.texts().zip(weave.listing_texts()) {
        let is_listed = !cargo.project.sources[file].roots.is_disjoint(&roots);
        copy.mirror.write(file, if is_listed { &listing } else { woven })?;
    }
    Ok(())
}
