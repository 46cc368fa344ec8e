//! What is kept between runs: the cache folder, and the verdicts that may be reused.
//!
//! [`FinishedRunCache`] answers before anything is built, if nothing at all has changed. After the
//! baseline, each engine has a [`VerdictCache`].

mod cache_dir;
mod cache_folders;
mod finished_runs;
mod incremental;
mod journal;
mod last_inputs;
mod last_killers;
mod observed_inputs;
mod overturned;
mod parts;
mod refusals;
mod suite_cache;
mod unchanged;

use redden_model::{Mutant, Verdict};

pub(crate) use self::cache_dir::{CacheDir, empty};
pub(crate) use self::cache_folders::{HeldFolder, trim_cache};
pub use self::cache_folders::{cache_status, clean_cache, remove_leftovers};
pub(crate) use self::finished_runs::FinishedRunCache;
pub(crate) use self::incremental::{IncrementalCache, Observed};
pub(crate) use self::journal::{Journal, Journals};
pub(crate) use self::last_inputs::{ChangedInputs, Digests, NamedInputs};
pub(crate) use self::last_killers::LastKillers;
pub(crate) use self::observed_inputs::{Inputs, ObservedInputs};
pub(crate) use self::overturned::Overturned;
pub(crate) use self::refusals::Refusals;
pub(crate) use self::suite_cache::{ScriptFunction, SuiteCache, SuiteInputs, function_at};
pub(crate) use self::unchanged::UnchangedCache;
use crate::error::Result;
use crate::judge::{Decision, Plan};

pub(crate) trait VerdictCache: Sync {
    fn recall(&self, mutant: &Mutant, plan: &Plan<'_>) -> Recalled;

    fn remember(&self, mutant: &Mutant, plan: &Plan<'_>, decision: &Decision) -> Result<()>;
}

#[derive(Debug, PartialEq)]
pub(crate) enum Recalled {
    Verdict(Verdict),
    /// There is none that still stands, for this reason.
    Miss(&'static str),
}

pub(crate) fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_ref()).update(&[0xff]);
    }
    hasher.finalize().to_hex()[..24].to_owned()
}
