//! What is kept between runs: the cache folder, and the verdicts that may be reused.
//!
//! `reuse.rs` decides what is reused. The other files only name inputs, cut code, or keep records.

mod build_reads;
mod cache_dir;
mod cache_folders;
mod cut_interfaces;
mod cut_rust;
mod cut_scripts;
mod inputs;
mod journal;
mod new_mutants;
mod observed_inputs;
mod opened_files;
mod overturned;
mod parts;
mod pieces;
mod reads;
mod reuse;
mod stale_builds;
mod woven_code;

pub(crate) use self::cache_dir::{CacheDir, DOCTESTS, NOT_LASTING, empty};
pub(crate) use self::cache_folders::{HeldFolder, trim_cache};
pub use self::cache_folders::{cache_status, clean_cache, remove_leftovers};
pub(crate) use self::cut_interfaces::cut_interfaces;
pub(crate) use self::cut_rust::{RustCut, RustTests};
pub(crate) use self::cut_scripts::{ObservedScripts, ScriptFunction, cut_scripts, function_at};
pub(crate) use self::inputs::{ChangedInputs, NamedInputs};
pub(crate) use self::journal::Journal;
pub(crate) use self::new_mutants::NewMutants;
pub(crate) use self::observed_inputs::{Inputs, ObservedInputs};
pub(crate) use self::opened_files::OpenedFiles;
pub(crate) use self::overturned::Overturned;
pub(crate) use self::pieces::Pieces;
pub(crate) use self::reads::{Places, Read, ReadLog, Reads};
pub(crate) use self::reuse::{
    FinishedRun, Measurements, Recalled, Refusals, Reuse, Traced, Verdicts,
};
pub(crate) use self::woven_code::WovenCode;

pub(crate) fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_ref()).update(&[0xff]);
    }
    hasher.finalize().to_hex()[..24].to_owned()
}
