//! Digests of the three parts of the code: functions, tests, and the rest.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Lines, Span};
use redden_project::{Project, Role};
use redden_syntax::Function;
use serde::{Deserialize, Serialize};

use super::Observed;
use crate::judge::{Batch, SiteId, Unit};
use crate::store::digest;
use crate::store::parts::Parts;

/// Names a function, or a file as a whole, and outlives edits elsewhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct PieceKey(u64);

/// A line, counted from the start of the innermost piece that holds it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Anchor {
    pub(super) piece: PieceKey,
    offset: usize,
}

#[derive(Default)]
pub(super) struct Functions {
    pieces: HashMap<PieceKey, Piece>,
    /// By file, the lines of its pieces, outer ones first.
    lines: HashMap<Utf8PathBuf, Vec<(RangeInclusive<usize>, PieceKey)>>,
    entries: HashMap<SiteId, PieceKey>,
}

struct Piece {
    digest: String,
    first_line: usize,
}

impl PieceKey {
    fn new(file: &Utf8Path, path: &str, ordinal: usize) -> Self {
        let digest = digest([file.as_str(), path, &ordinal.to_string()]);
        Self(u64::from_str_radix(&digest[..12], 16).expect("a digest is hexadecimal"))
    }
}

impl Functions {
    pub(super) fn digest_of(&self, piece: PieceKey) -> Option<&str> {
        Some(&self.pieces.get(&piece)?.digest)
    }

    pub(super) fn entered_at(&self, site: SiteId) -> Option<PieceKey> {
        self.entries.get(&site).copied()
    }

    pub(super) fn anchor(&self, file: &Utf8Path, line: usize) -> Option<Anchor> {
        let pieces = self.lines.get(file)?;
        let begun = pieces.partition_point(|(lines, _)| *lines.start() <= line);
        let (lines, piece) = pieces[..begun].iter().rfind(|(lines, _)| lines.contains(&line))?;
        Some(Anchor { piece: *piece, offset: line - lines.start() })
    }

    /// The anchor's piece must exist.
    pub(super) fn line_of(&self, anchor: Anchor) -> usize {
        self.pieces[&anchor.piece].first_line + anchor.offset
    }
}

pub(super) fn index_functions(project: &Project, observed: &Observed<'_>) -> Functions {
    let mut index = Functions::default();
    for (file, source) in &project.sources {
        let mut spans = vec![(PieceKey::new(file, "", 0), Span::new(0, source.text.len()))];
        let mut namesakes = HashMap::<&str, usize>::new();
        for function in &source.outline.functions {
            let ordinal = namesakes.entry(&function.path).or_default();
            *ordinal += 1;
            let key = PieceKey::new(file, &function.path, *ordinal);
            spans.push((key, function.span));
            if let Some(&site) = observed.entries.get(&(file.as_path(), function.body)) {
                index.entries.insert(site, key);
            }
        }
        let (numbering, lines) =
            (Lines::new(&source.text), index.lines.entry(file.clone()).or_default());
        for (key, span) in spans {
            let first_line = numbering.line(span.start);
            index
                .pieces
                .insert(key, Piece { digest: digest([&source.text[span.range()]]), first_line });
            lines.push((first_line..=numbering.line(span.end), key));
        }
    }
    index
}

/// For each unit, a digest of its tests' names and texts, and of the functions that it enters.
pub(super) fn fingerprint_tests(
    project: &Project,
    observed: &Observed<'_>,
    parts: &Parts<'_>,
    functions: &Functions,
) -> HashMap<Unit, String> {
    let (mut test_texts, mut unrecorded) = (HashMap::<&str, Vec<_>>::new(), Vec::new());
    for (file, source) in &project.sources {
        for &(function, part) in &parts[file.as_path()] {
            let text = &source.text[part.range()];
            if function.is_test {
                test_texts.entry(last_name(function)).or_default().push((text, &source.roots));
            } else if !observed.entries.contains_key(&(file.as_path(), function.body)) {
                unrecorded.push(text);
            }
        }
    }
    // Any test may have run a function that does not record its entry.
    let unrecorded = digest(unrecorded);
    let mut units = HashMap::new();
    for (unit, hits) in observed.traces {
        let batch = Batch { binary: unit.binary, tests: unit.test.map(|test| vec![test]) };
        // A doctest's text is in the rest, and its line does not matter.
        let names =
            observed.tests.names(&batch).filter_map(|it| it.as_str().split(" (line ").next());
        let (mut parts, target) = (Vec::new(), observed.targets[unit.binary.0]);
        for name in names {
            parts.push(name);
            for namesakes in name.split("::").filter_map(|part| test_texts.get(part)) {
                // Another target's namesake counts only where this one is not known to have its own.
                let has_own = namesakes.iter().any(|(_, roots)| roots.contains(target));
                let own = namesakes.iter().filter(|(_, roots)| !has_own || roots.contains(target));
                parts.extend(own.map(|(text, _)| text));
            }
        }
        if observed.opaque.contains(&unit.binary) {
            parts.extend(BTreeSet::from_iter(test_texts.values().flatten().map(|(text, _)| text)));
        }
        let entered = hits.iter().filter_map(|&(site, _)| functions.entered_at(site));
        parts.extend(entered.filter_map(|piece| functions.digest_of(piece)));
        parts.push(&unrecorded);
        units.insert(*unit, digest(parts));
    }
    units
}

pub(super) fn separate_parts<'a>(project: &'a Project, observed: &Observed<'_>) -> Parts<'a> {
    let called = names_used_in_tests(project);
    let mut parts = Parts::new();
    for (file, source) in &project.sources {
        let is_woven = observed.woven_files.contains(file.as_path());
        let part = |function: &'a Function| {
            if function.is_test {
                // A macro's test cannot be found by its name, and other tests may run this one.
                let name = last_name(function);
                return (!name.starts_with('$') && !called.contains(name))
                    .then_some((function, function.span));
            }
            (is_woven && !source.outline.is_test_only(function.span))
                .then_some((function, function.body))
        };
        parts.insert(file, source.outline.functions.iter().filter_map(part).collect());
    }
    parts
}

/// Every word of test code that may name a function, other than where one is defined.
fn names_used_in_tests(project: &Project) -> HashSet<&str> {
    let mut names = HashSet::new();
    for source in project.sources.values() {
        let tests = source.outline.functions.iter().filter(|it| it.is_test).map(|it| it.span);
        let spans = match source.role {
            Role::Test => vec![Span::new(0, source.text.len())],
            _ => source.outline.test_only.iter().copied().chain(tests).collect(),
        };
        for span in spans {
            names.extend(names_used(&source.text[span.range()]));
        }
    }
    names
}

fn names_used(code: &str) -> impl Iterator<Item = &str> {
    let words =
        code.split(|it: char| !(it.is_alphanumeric() || it == '_')).filter(|it| !it.is_empty());
    words.filter(move |word| {
        let before = &code[..word.as_ptr().addr() - code.as_ptr().addr()];
        let is_method = before.ends_with('.') && !before.ends_with("..");
        !is_method && !before.trim_end().ends_with("fn")
    })
}

fn last_name(function: &Function) -> &str {
    function.path.rsplit("::").next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_used_however_it_is_called_but_not_where_it_is_defined() {
        let code = "fn own() { a(); m::b().method(); let c = [d]; 0..e() }";
        assert_eq!(
            Vec::from_iter(names_used(code)),
            ["fn", "a", "m", "b", "let", "c", "d", "0", "e"]
        );
    }
}
