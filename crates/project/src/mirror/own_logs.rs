//! The files of a project to which redden's own output is redirected. No verdict rests on them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::plan::Entry;

/// What redden's output can start with, on either stream, besides its summary.
const FIRST_WORDS: [&str; 6] =
    ["note: ", "error: ", "Building ", "Testing with", "survived ", "minor["];
const IN_SUMMARY: &str = " killed-by-test, ";

/// By path in the copy: those that this process writes or that `earlier` ones did.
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
        let is_written = streams.iter().any(|(created, stream)| {
            *created == found.created().ok()
                && Handle::from_path(from).is_ok_and(|it| it == *stream)
        });
        (is_written || earlier.contains(path)) && starts_as_a_log(from)
    };
    entries.iter().filter(is_log).map(|(path, _)| path.clone()).collect()
}

/// Not so a file of the user's to which output is appended.
fn starts_as_a_log(file: &Path) -> bool {
    let Ok(text) = std::fs::read_to_string(file) else { return false };
    text.trim_start().lines().next().is_none_or(|line| {
        line.contains(IN_SUMMARY) || FIRST_WORDS.iter().any(|word| line.starts_with(word))
    })
}
