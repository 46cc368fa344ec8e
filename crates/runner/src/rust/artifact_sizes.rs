//! Notices build outputs that were cut short after cargo made them, as by a cache that was restored
//! in part. Cargo goes by dates, and would take them as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use tracing::debug;

const RECORD: &str = "redden-sizes.json";

fn recorded(target: &Utf8Path) -> BTreeMap<Utf8PathBuf, u64> {
    serde_json::from_slice(&std::fs::read(target.join(RECORD)).unwrap_or_default())
        .unwrap_or_default()
}

/// Takes in whole folders, since cargo names only the last of the links to a binary.
pub(super) fn record(target: &Utf8Path, artifacts: &[Artifact]) -> io::Result<()> {
    let mut sizes = recorded(target);
    let files = artifacts.iter().flat_map(|artifact| &artifact.filenames);
    let folders = BTreeSet::from_iter(files.filter_map(|file| file.parent()));
    for entry in folders.into_iter().flat_map(Utf8Path::read_dir_utf8).flatten().flatten() {
        // Cargo does not make a list of dependencies again when it is missing.
        if let (Ok(name), Ok(found)) = (entry.path().strip_prefix(target), entry.metadata())
            && name.extension() != Some("d")
        {
            sizes.insert(name.to_owned(), found.len());
        }
    }
    fs_err::create_dir_all(target)?;
    fs_err::write(target.join(RECORD), serde_json::to_vec(&sizes)?)
}

/// Cargo makes again what is missing.
pub(super) fn remove_damaged(target: &Utf8Path) -> io::Result<()> {
    for (name, size) in recorded(target) {
        let file = target.join(name);
        if file.metadata().is_ok_and(|found| found.is_file() && found.len() < size) {
            debug!(%file, "cache miss: it is shorter than when it was built");
            fs_err::remove_file(file)?;
        }
    }
    Ok(())
}
