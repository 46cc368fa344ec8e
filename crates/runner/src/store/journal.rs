//! Files of one JSON record per line, from which later runs take earlier verdicts.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use camino::Utf8Path;
use redden_model::Mutant;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::debug;

use super::digest;
use crate::parallel::locked;

/// Enough to go back and forth between a few branches and commands.
const KEPT_FILES: usize = 12;

/// Records that hold for as long as one digest does. The last for a key counts.
pub(crate) struct Journal<T> {
    earlier: HashMap<String, T>,
    file: Mutex<fs_err::File>,
}

impl<T: Serialize + DeserializeOwned> Journal<T> {
    pub(crate) fn open(folder: &Utf8Path, digest: &str, is_fresh: bool) -> io::Result<Self> {
        fs_err::create_dir_all(folder)?;
        let path = folder.join(digest).with_extension("jsonl");
        let earlier = if is_fresh { HashMap::new() } else { read(path.as_ref()) };
        if earlier.is_empty() {
            let reason = if is_fresh { "--fresh" } else { "no earlier run had these inputs" };
            debug!(%folder, digest, reason, "cache miss for every mutant");
        }
        let mut compact = Vec::new();
        for record in &earlier {
            write_line(&mut compact, &record)?;
        }
        let mut file = fs_err::File::create(&path)?;
        file.write_all(&compact)?;
        let mut files: Vec<_> = fs_err::read_dir(folder)?.flatten().collect();
        files.sort_by_cached_key(|file| {
            std::cmp::Reverse(file.metadata().and_then(|it| it.modified()).ok())
        });
        for file in files.iter().skip(KEPT_FILES) {
            fs_err::remove_file(file.path())?;
        }
        Ok(Self { earlier, file: Mutex::new(file) })
    }

    /// The records that the latest job with other inputs has left beside it. A job on a few mutants,
    /// which has left less than half as much as another, is passed over.
    pub(super) fn of_other_inputs(&self) -> io::Result<HashMap<String, T>> {
        let own = locked(&self.file).path().to_owned();
        let mut others = Vec::new();
        for file in fs_err::read_dir(own.parent().unwrap_or(&own))?.flatten() {
            let found = file.metadata()?;
            if file.path() != own {
                others.push((found.modified()?, found.len(), file.path()));
            }
        }
        let largest = others.iter().map(|(_, length, _)| *length).max().unwrap_or(0);
        let latest = others.into_iter().filter(|(_, length, _)| 2 * length >= largest).max();
        Ok(latest.map(|(_, _, path)| read(&path)).unwrap_or_default())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.earlier.is_empty()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&T> {
        self.earlier.get(key)
    }

    pub(crate) fn put(&self, key: &str, record: &T) -> io::Result<()> {
        let mut line = Vec::new();
        write_line(&mut line, &(key, record))?;
        locked(&self.file).write_all(&line)
    }
}

/// A line that a crash has cut short is only a verdict lost.
fn read<T: DeserializeOwned>(path: &Path) -> HashMap<String, T> {
    let text = std::fs::read(path).unwrap_or_default();
    let lines = text.split(|&byte| byte == b'\n');
    lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

fn write_line(into: &mut Vec<u8>, record: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *into, record)?;
    into.write_all(b"\n")
}

pub(super) fn key(mutant: &Mutant) -> String {
    digest([mutant.id.as_str(), &mutant.original, &mutant.replacement])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_whole_record_counts() {
        let folder = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(folder.path()).unwrap();
        let open = |digest, is_fresh| Journal::<u8>::open(folder, digest, is_fresh).unwrap();
        let journal = open("a", false);
        journal.put("k", &1).unwrap();
        journal.put("k", &2).unwrap();
        locked(&journal.file).write_all(b"[\"k\",3").unwrap();
        assert_eq!(open("a", false).get("k"), Some(&2));
        assert_eq!(open("b", false).get("k"), None);
        assert_eq!(open("a", true).get("k"), None);
    }
}
