//! What is kept between runs: the cache folder, and the verdicts that may be reused.
//!
//! [`FinishedRunCache`] answers before anything is built, if nothing at all has changed. After the
//! baseline, each engine has its [`Verdicts`].

mod cache_dir;
mod cache_folders;
mod cut_rust;
mod cut_scripts;
mod finished_runs;
mod inputs;
mod journal;
mod observed_inputs;
mod opened_files;
mod overturned;
mod parts;
mod pieces;
mod reads;
mod refusals;
mod stale_builds;
mod verdicts;

pub(crate) use self::cache_dir::{CacheDir, empty};
pub(crate) use self::cache_folders::{HeldFolder, trim_cache};
pub use self::cache_folders::{cache_status, clean_cache, remove_leftovers};
pub(crate) use self::cut_rust::{Observed, cut_rust};
pub(crate) use self::cut_scripts::{ObservedScripts, ScriptFunction, cut_scripts, function_at};
pub(crate) use self::finished_runs::FinishedRunCache;
pub(crate) use self::inputs::{ChangedInputs, NamedInputs};
pub(crate) use self::journal::{Journal, Journals};
pub(crate) use self::observed_inputs::{Inputs, ObservedInputs};
pub(crate) use self::opened_files::OpenedFiles;
pub(crate) use self::overturned::Overturned;
pub(crate) use self::pieces::Pieces;
pub(crate) use self::reads::{Places, Read, ReadLog, Reads};
pub(crate) use self::refusals::Refusals;
pub(crate) use self::verdicts::{Recalled, Verdicts};

pub(crate) fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_ref()).update(&[0xff]);
    }
    hasher.finalize().to_hex()[..24].to_owned()
}
