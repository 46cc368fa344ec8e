//! The code, cut into the pieces that a verdict can rest on: functions, tests, and the rest.
//!
//! Each language only cuts its files. What is reused is decided in `reuse.rs`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Mutant, Span, TestName};
use serde::{Deserialize, Serialize};

use super::digest;
use crate::doctest_name;
use crate::judge::{Batch, SiteId, TestList, Unit};

/// The default has cut nothing off, which suits an engine whose runs leave no trace.
#[derive(Default)]
pub(crate) struct Pieces {
    /// The files that are cut. Each of the others is an input as a whole.
    pub(super) files: BTreeSet<Utf8PathBuf>,
    /// A digest of what is left of those files outside the pieces.
    pub(super) rest: String,
    /// By file, each part that the cut of interfaces has set apart, and a digest of its name and code.
    pub(super) hidden_parts: HashMap<Utf8PathBuf, Vec<(Span, String)>>,
    functions: HashMap<PieceKey, Function>,
    /// By file, the lines of its functions, outer ones first.
    lines: HashMap<Utf8PathBuf, Vec<(RangeInclusive<usize>, PieceKey)>>,
    /// The function whose entry each site records.
    pub(super) entries: HashMap<SiteId, PieceKey>,
    /// The other way round.
    entry_sites: OnceLock<HashMap<PieceKey, SiteId>>,
    /// For each test, and for each binary as a whole.
    pub(super) tests: HashMap<Unit, TestKey>,
    /// Whether a test's key also changes with the functions that it enters with no mutant.
    pub(super) do_keys_cover_entered_code: bool,
    /// For Rust, keys that do not change with those functions.
    pub(super) test_texts: HashMap<Unit, TestKey>,
    /// Every name that a killer can have.
    pub(super) test_names: HashSet<TestName>,
    /// For Rust, the names of each item's doctests, in the order of their lines.
    pub(super) doctests: HashMap<String, Vec<TestName>>,
}

struct Function {
    digest: String,
    first_line: usize,
}

/// Names a function, or a file as a whole, and outlives edits elsewhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct PieceKey(u64);

/// A digest of a test's name and code, so a test that has changed is another test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct TestKey(u64);

/// A line, counted from the start of the innermost piece that holds it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Anchor {
    pub(super) piece: PieceKey,
    offset: usize,
}

fn short_digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> u64 {
    u64::from_str_radix(&digest(parts)[..16], 16).expect("a digest is hexadecimal")
}

impl PieceKey {
    pub(super) fn new(file: &Utf8Path, path: &str, ordinal: usize) -> Self {
        Self(short_digest([file.as_str(), path, &ordinal.to_string()]))
    }

    /// For a language in which the code round a mutant is a piece of its own.
    pub(super) fn round(mutant: &Mutant) -> Self {
        Self(short_digest([mutant.id.as_str()]))
    }
}

impl TestKey {
    pub(super) fn new<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Self {
        Self(short_digest(parts))
    }
}

impl fmt::Display for TestKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Pieces {
    /// Cuts nothing off. `extent` is whatever else the verdicts rest on, such as the tested packages.
    pub(crate) fn uncut(extent: String) -> Self {
        Self { rest: extent, ..Self::default() }
    }

    pub(super) fn of_tests(tests: &TestList) -> Self {
        let mut pieces = Self::default();
        for binary in &tests.0 {
            pieces.test_names.insert(binary.name.clone());
            pieces.test_names.extend(binary.tests.iter().map(|case| case.name.clone()));
        }
        pieces
    }

    pub(super) fn add_function(&mut self, key: PieceKey, texts: &[&str]) {
        self.functions.insert(key, Function { digest: digest(texts), first_line: 0 });
    }

    /// Lets lines be anchored in a function. Those of one file must come in the order of its text.
    pub(super) fn place(&mut self, key: PieceKey, file: &Utf8Path, lines: RangeInclusive<usize>) {
        if let Some(function) = self.functions.get_mut(&key) {
            function.first_line = *lines.start();
        }
        self.lines.entry(file.to_owned()).or_default().push((lines, key));
    }

    pub(super) fn digest_of(&self, piece: PieceKey) -> Option<&str> {
        Some(&self.functions.get(&piece)?.digest)
    }

    /// The piece that holds a mutant's own code.
    pub(super) fn holder_of(&self, mutant: &Mutant) -> Option<PieceKey> {
        let own = PieceKey::round(mutant);
        if self.functions.contains_key(&own) {
            return Some(own);
        }
        Some(self.anchor(&mutant.file, mutant.line)?.piece)
    }

    /// The sites that record the entries of these functions.
    pub(super) fn entries_of(&self, functions: &BTreeSet<PieceKey>) -> Vec<SiteId> {
        let sites = self.entry_sites.get_or_init(|| {
            self.entries.iter().map(|(&site, &function)| (function, site)).collect()
        });
        functions.iter().filter_map(|function| sites.get(function).copied()).collect()
    }

    /// The key of a whole binary or of one test, whatever it enters. Several tests have none.
    pub(super) fn text_of(&self, batch: &Batch) -> Option<TestKey> {
        let test = match batch.tests.as_deref() {
            None => None,
            Some(&[test]) => Some(test),
            Some(_) => return None,
        };
        self.test_texts.get(&Unit { binary: batch.binary, test }).copied()
    }

    /// `None` if one of its tests has no key.
    pub(super) fn tests_of(&self, batch: &Batch) -> Option<Vec<TestKey>> {
        let key = |test| self.tests.get(&Unit { binary: batch.binary, test }).copied();
        match &batch.tests {
            Some(tests) => tests.iter().map(|&test| key(Some(test))).collect(),
            None => Some(vec![key(None)?]),
        }
    }

    /// A doctest's place among those of its item, which outlasts a move to another line.
    pub(super) fn ordinal_of_doctest(&self, name: &TestName) -> Option<usize> {
        self.doctests.get(doctest_name::item(name.as_str()))?.iter().position(|it| it == name)
    }

    /// Today's name of the doctest that had this name and this ordinal.
    pub(super) fn doctest_today(&self, name: &TestName, ordinal: usize) -> Option<&TestName> {
        self.doctests.get(doctest_name::item(name.as_str()))?.get(ordinal)
    }

    pub(super) fn anchor(&self, file: &Utf8Path, line: usize) -> Option<Anchor> {
        let pieces = self.lines.get(file)?;
        let begun = pieces.partition_point(|(lines, _)| *lines.start() <= line);
        let (lines, piece) = pieces[..begun].iter().rfind(|(lines, _)| lines.contains(&line))?;
        Some(Anchor { piece: *piece, offset: line - lines.start() })
    }

    /// The anchor's piece must exist.
    pub(super) fn line_of(&self, anchor: Anchor) -> usize {
        self.functions[&anchor.piece].first_line + anchor.offset
    }
}
