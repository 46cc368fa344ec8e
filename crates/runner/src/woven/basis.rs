//! What a verdict rests on, so that it is reused after an edit only if none of that has changed.
//!
//! The code is cut into function bodies, `#[test]` functions, and the rest. A change to the rest
//! starts a new journal. Within one, a verdict rests on the tests that were run for it and on
//! every function that they entered, with the mutant or without.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Lines, Mutant, Span, TestName, Verdict};
use redden_project::Source;
use redden_syntax::Function;
use redden_weave::Weave;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::reach::{Baseline, Unit};
use crate::context::{Context, digest};
use crate::error::Result;
use crate::journal::{self, Journal};
use crate::suite::{Batch, Kind};

pub(super) struct Basis {
    journal: Journal<Record>,
    /// Each function, and each file as a whole, by a key that outlives edits elsewhere.
    pieces: HashMap<u64, Piece>,
    /// By file, the lines of its pieces, outer ones first.
    lines: HashMap<Utf8PathBuf, Vec<(std::ops::RangeInclusive<usize>, u64)>>,
    entries: HashMap<u32, u64>,
    units: HashMap<Unit, String>,
    tests: BTreeSet<TestName>,
    wants_all_killers: bool,
}

struct Piece {
    digest: String,
    first_line: usize,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// How many of the plan's batches were run.
    heard: usize,
    pieces: Vec<u64>,
    digest: String,
    /// `None` for a survivor.
    verdict: Option<Verdict>,
    /// For each kill, the piece that holds its location and the line within that.
    anchors: Vec<Option<(u64, usize)>>,
}

fn key(parts: [&str; 3]) -> u64 {
    u64::from_str_radix(&digest(parts)[..12], 16).expect("a digest is hexadecimal")
}

fn last_name(function: &Function) -> &str {
    function.path.rsplit("::").next().unwrap_or_default()
}

/// The part of a function that a verdict rests on only if it ran.
fn own_part(source: &Source, function: &Function, is_woven: bool) -> Option<Span> {
    if function.is_test {
        // A macro's test cannot be found by its name, and another test may call this one.
        let is_apart = !last_name(function).starts_with('$')
            && !source.text.contains(&format!(" {}();", last_name(function)));
        return is_apart.then_some(function.span);
    }
    (is_woven && !source.outline.is_test_only(function.span)).then_some(function.body)
}

impl Basis {
    pub(super) fn new(
        context: &Context<'_>,
        weave: &Weave<'_>,
        baseline: &Baseline,
        surroundings: &str,
    ) -> Result<Self> {
        let project = context.job.project;
        let woven: BTreeSet<_> = weave.texts().map(|(file, _)| file).collect();
        let marked: HashMap<_, _> =
            weave.entries().map(|(file, body, slot)| ((file, body), slot)).collect();
        let (mut pieces, mut lines, mut entries) =
            (HashMap::new(), HashMap::<_, Vec<_>>::new(), HashMap::new());
        let (mut rest, mut unmarked) = (vec![surroundings], Vec::new());
        let mut test_texts = HashMap::<&str, Vec<&str>>::new();
        for (file, source) in &project.sources {
            let (text, numbering) = (source.text.as_str(), Lines::new(&source.text));
            let mut add = |key, span: Span| {
                let first_line = numbering.line(span.start);
                pieces.insert(key, Piece { digest: digest([&text[span.range()]]), first_line });
                lines
                    .entry(file.clone())
                    .or_default()
                    .push((first_line..=numbering.line(span.end), key));
            };
            add(key([file.as_str(), "", ""]), Span::new(0, text.len()));
            let (mut ordinals, mut copied) = (HashMap::<&str, usize>::new(), 0);
            rest.push(file.as_str());
            for function in &source.outline.functions {
                let ordinal = ordinals.entry(&function.path).and_modify(|it| *it += 1).or_default();
                let key = key([file.as_str(), &function.path, &ordinal.to_string()]);
                add(key, function.span);
                let slot = marked.get(&(file.as_path(), function.body));
                entries.extend(slot.map(|&slot| (slot, key)));
                let Some(part) = own_part(source, function, woven.contains(file.as_path())) else {
                    continue;
                };
                if function.is_test {
                    test_texts.entry(last_name(function)).or_default().push(&text[part.range()]);
                } else if slot.is_none() {
                    unmarked.push(&text[part.range()]);
                }
                if part.start >= copied {
                    rest.extend(Some(text[copied..part.start].trim()).filter(|it| !it.is_empty()));
                    copied = part.end;
                }
            }
            rest.push(text[copied..].trim());
        }
        let (unmarked, mut units) = (digest(unmarked), HashMap::new());
        for &(unit @ (index, test), ref hits) in &baseline.traces {
            let binary = &baseline.binaries[index];
            let cases = test.map_or(&binary.tests[..], |test| &binary.tests[test..=test]);
            // A doctest's text is in the rest, and its line does not matter.
            let names = cases.iter().filter_map(|case| case.name.as_str().split(" (line ").next());
            let texts = names
                .clone()
                .flat_map(|name| name.split("::"))
                .filter_map(|part| test_texts.get(part));
            let mut own: Vec<&str> = names.chain(texts.flatten().copied()).collect();
            if binary.kind == Kind::Opaque {
                own.extend(BTreeSet::from_iter(test_texts.values().flatten()));
            }
            let entered = hits
                .iter()
                .filter_map(|(slot, _)| entries.get(slot))
                .map(|key| pieces[key].digest.as_str());
            units.insert(unit, digest(own.into_iter().chain(entered).chain([unmarked.as_str()])));
        }
        let journal = Journal::open(
            &context.slot.folder.join("woven-journal"),
            &digest(rest),
            context.job.options.fresh,
        )?;
        let cases = baseline.binaries.iter().flat_map(|binary| &binary.tests);
        Ok(Self {
            wants_all_killers: context.job.options.detail >= crate::Detail::Matrix,
            journal,
            pieces,
            lines,
            entries,
            units,
            tests: cases.map(|case| case.name.clone()).collect(),
        })
    }

    /// `None` if something that it should cover is gone.
    fn digest(&self, batches: &[Batch], pieces: &[u64]) -> Option<String> {
        let mut parts = Vec::new();
        for Batch { binary, tests } in batches {
            match tests {
                None => parts.push(self.units.get(&(*binary, None))),
                Some(tests) => {
                    parts.extend(tests.iter().map(|&test| self.units.get(&(*binary, Some(test)))))
                }
            }
        }
        parts.extend(pieces.iter().map(|key| self.pieces.get(key).map(|piece| &piece.digest)));
        parts.into_iter().collect::<Option<Vec<_>>>().map(digest)
    }

    /// The innermost piece that holds a line, and the line's number within it.
    fn anchor(&self, file: &Utf8Path, line: usize) -> Option<(u64, usize)> {
        let pieces = self.lines.get(file)?;
        let begun = pieces.partition_point(|(lines, _)| *lines.start() <= line);
        let (lines, key) = pieces[..begun].iter().rfind(|(lines, _)| lines.contains(&line))?;
        Some((*key, line - lines.start()))
    }

    pub(super) fn remember(
        &self,
        mutant: &Mutant,
        heard: &[Batch],
        slots: &[u32],
        verdict: Option<&Verdict>,
    ) -> Result<()> {
        let anchor = |location: &str| {
            let (file, line) = location.rsplit_once(':')?;
            self.anchor(file.into(), line.parse().ok()?)
        };
        let anchors: Vec<_> =
            verdict.iter().flat_map(|it| it.kills()).map(|kill| anchor(&kill.location)).collect();
        let own = self.anchor(&mutant.file, mutant.line);
        let entered = slots.iter().filter_map(|slot| self.entries.get(slot)).copied();
        let pieces: Vec<_> =
            entered.chain(anchors.iter().chain([&own]).flatten().map(|&(key, _)| key)).collect();
        let is_doubtful = matches!(verdict, Some(Verdict::Inconclusive { .. }));
        let digest = self.digest(heard, &pieces).filter(|_| !is_doubtful).unwrap_or_default();
        let record =
            Record { heard: heard.len(), pieces, digest, verdict: verdict.cloned(), anchors };
        Ok(self.journal.put(&journal::key(mutant), &record)?)
    }

    /// The earlier kill, or `Some(None)` for an earlier survivor, if it still stands.
    pub(super) fn recall(&self, mutant: &Mutant, plan: &Plan) -> Option<Option<Verdict>> {
        let record = self.journal.get(&journal::key(mutant))?;
        // A new test may kill a survivor, and belongs in a full list of killers.
        let is_first_red = record.verdict.is_some() && !self.wants_all_killers;
        let is_whole_plan = record.heard
            == if record.verdict.is_some() { plan.reaching } else { plan.batches.len() };
        if !(is_first_red || is_whole_plan)
            || self.digest(plan.batches.get(..record.heard)?, &record.pieces)? != record.digest
        {
            return None;
        }
        let mut verdict = record.verdict.clone();
        if let Some(Verdict::KilledByTest { killed_by, .. }) = &mut verdict {
            for (kill, anchor) in killed_by.iter_mut().zip(&record.anchors) {
                self.tests.get(&kill.test)?;
                if let Some(((key, line), (file, _))) = anchor.zip(kill.location.rsplit_once(':')) {
                    kill.location = format!("{file}:{}", self.pieces[&key].first_line + line);
                }
            }
        }
        Some(verdict)
    }
}
