//! Reads Rust files, and parses only those whose text has changed since it last did.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use redden_syntax::{Edition, MAX_BYTES, Outline, SyntaxError, in_parallel};

/// By real path, each file as it was last read.
#[derive(Default)]
pub struct ParsedFiles(BTreeMap<Utf8PathBuf, ParsedFile>);

#[derive(Clone)]
pub(crate) struct ParsedFile {
    /// Empty if the file cannot be read.
    pub(crate) text: String,
    edition: Edition,
    /// Made from this file alone, with no macro of another.
    pub(crate) outline: Result<Outline, SyntaxError>,
}

impl ParsedFiles {
    /// Gives each of these files as it is on disk now.
    pub(crate) fn read(&mut self, files: &[(&Utf8PathBuf, Edition)]) -> Vec<ParsedFile> {
        let read = in_parallel(files, |&(path, edition)| self.read_one(path, edition));
        for (&(path, _), file) in files.iter().zip(&read) {
            self.0.insert(path.clone(), file.clone());
        }
        read
    }

    fn read_one(&self, path: &Utf8Path, edition: Edition) -> ParsedFile {
        let text = match text_of(path) {
            Ok(text) => text,
            Err(error) => return ParsedFile { text: String::new(), edition, outline: Err(error) },
        };
        let is_unchanged = |known: &&ParsedFile| {
            known.text == text && known.edition == edition && known.outline.is_ok()
        };
        match self.0.get(path).filter(is_unchanged) {
            Some(known) => known.clone(),
            None => ParsedFile { outline: Outline::of(&text, edition), text, edition },
        }
    }
}

fn text_of(path: &Utf8Path) -> Result<String, SyntaxError> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES as u64) {
        return Err(SyntaxError::too_large());
    }
    std::fs::read_to_string(path)
        .map_err(|error| SyntaxError { line: 1, message: error.to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_parsed_again_only_when_its_text_or_its_edition_has_changed() {
        let scratch = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(scratch.path()).unwrap().join("a.rs");
        let mut parsed = ParsedFiles::default();
        // An emptied outline shows whether the next one is the same or new.
        let mut is_parsed = |text: &str, edition| {
            std::fs::write(&path, text).unwrap();
            let outline = parsed.read(&[(&path, edition)]).remove(0).outline.unwrap();
            parsed.0.get_mut(&path).unwrap().outline = Ok(Outline::default());
            !outline.functions.is_empty()
        };
        assert!(is_parsed("fn a() {}", Edition::E2021));
        assert!(!is_parsed("fn a() {}", Edition::E2021));
        assert!(is_parsed("fn b() {}", Edition::E2021));
        assert!(is_parsed("fn b() {}", Edition::E2015));
    }
}
