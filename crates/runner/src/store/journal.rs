//! Files of one JSON record per line, from which later runs take earlier verdicts.

use std::collections::HashMap;
use std::io::{self, Write};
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
        let text = if is_fresh { Vec::new() } else { std::fs::read(&path).unwrap_or_default() };
        // A line that a crash has cut short is only a verdict lost.
        let lines = text.split(|&byte| byte == b'\n');
        let earlier: HashMap<String, T> =
            lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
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
