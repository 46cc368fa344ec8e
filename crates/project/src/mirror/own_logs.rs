//! The files of a project to which redden's own output is redirected. No verdict rests on them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::plan::Entry;

/// In the summary of every audit.
const MARK: &str = " killed-by-test, ";

/// By path in the copy: those that this process writes, and those `earlier` ones that are still logs.
pub(super) fn find(
    entries: &BTreeMap<PathBuf, Entry>,
    earlier: &BTreeSet<PathBuf>,
) -> BTreeSet<PathBuf> {
    let is_file = |stream: Handle| {
        let file = stream.as_file().metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some((file.created().ok(), stream))
    };
    let streams = [Handle::stdout(), Handle::stderr()].into_iter().flatten().filter_map(is_file);
    let streams = Vec::from_iter(streams);
    let is_log = |&(path, entry): &(&PathBuf, &Entry)| {
        let Entry::File(from, found) = entry else { return false };
        // The date spares nearly every file from being opened.
        streams.iter().any(|(created, stream)| {
            *created == found.created().ok()
                && Handle::from_path(from).is_ok_and(|it| it == *stream)
        }) || earlier.contains(path) && holds_a_log(from)
    };
    entries.iter().filter(is_log).map(|(path, _)| path.clone()).collect()
}

fn holds_a_log(file: &Path) -> bool {
    std::fs::read_to_string(file).is_ok_and(|text| text.is_empty() || text.contains(MARK))
}
