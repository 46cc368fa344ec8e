//! What is shown in each file: a hint for each missing test, and the counts of each function.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use redden_audit::View;
use redden_model::{JudgedMutant, Lines, MutantId, Span, count};
use redden_report::visible;
use serde_json::{Value, json};

use super::line_map::{LineMap, Range};
use super::wire::uri_of;

const HINT: u8 = 4;
const MOST_RELATED: usize = 8;
const STALE: &str = "Stale, since its code has changed: ";

/// Of one file, at their places in the text that was judged.
#[derive(Default)]
pub(super) struct Marks {
    pub(super) text: String,
    hints: Vec<Hint>,
    lenses: Vec<Lens>,
}

pub(super) struct Hint {
    pub(super) id: MutantId,
    line: usize,
    column: usize,
    length: usize,
    message: String,
    pub(super) details: String,
    /// The tests that reach it, as the protocol has them.
    related: Vec<Value>,
    /// An edit of any of these lines makes it stale.
    function: RangeInclusive<usize>,
    is_stale: bool,
}

struct Lens {
    function: RangeInclusive<usize>,
    counts: String,
    is_stale: bool,
}

/// By the real path of each file.
pub(super) fn of_view(view: &View) -> BTreeMap<Utf8PathBuf, Marks> {
    let report = &view.report;
    let mut entries = BTreeMap::<&Utf8Path, Vec<_>>::new();
    for entry in redden_report::entries(report) {
        entries.entry(&entry.survivors[0].mutant.file).or_default().push(entry);
    }
    let mut all = BTreeMap::new();
    for of_file in report.mutants.chunk_by(|one, other| one.mutant.file == other.mutant.file) {
        let file = &of_file[0].mutant.file;
        let Some(text) = report.sources.get(file) else { continue };
        let lines = Lines::new(text);
        let lines_of = |span: Span| lines.line(span.start)..=lines.line(span.end);
        let functions = view.functions.get(file).map_or(&[][..], Vec::as_slice);
        let function_of = |entry: &JudgedMutant| {
            let span = entry.mutant.span;
            let begun = functions.partition_point(|function| function.start <= span.start);
            functions[..begun].iter().rfind(|function| function.contains(span)).copied()
        };
        let mut marks = Marks { text: text.clone(), ..Marks::default() };
        for entry in entries.remove(file.as_path()).unwrap_or_default() {
            let lead = entry.survivors[0];
            let mutant = &lead.mutant;
            marks.hints.push(Hint {
                id: mutant.id.clone(),
                line: mutant.line,
                column: mutant.column,
                length: mutant.original.chars().count(),
                message: entry.message,
                details: entry.details,
                related: reaching_tests(view, lead),
                function: function_of(lead).map_or(mutant.lines(), lines_of),
                is_stale: view.is_stale(&mutant.id),
            });
        }
        let mut by_function = BTreeMap::<Span, Vec<&JudgedMutant>>::new();
        for entry in of_file {
            if let Some(function) = function_of(entry) {
                by_function.entry(function).or_default().push(entry);
            }
        }
        for (function, own) in by_function {
            let is_stale = own.iter().any(|entry| view.is_stale(&entry.mutant.id));
            marks.lenses.push(Lens {
                function: lines_of(function),
                counts: counts(&own),
                is_stale,
            });
        }
        let path = view.root.join(file);
        all.insert(path.canonicalize_utf8().unwrap_or(path), marks);
    }
    all
}

fn reaching_tests(view: &View, entry: &JudgedMutant) -> Vec<Value> {
    let related = entry.judgement.reached_by.iter().filter_map(|test| {
        let (file, line) = view.places_of_tests.get(test)?;
        let range = Range::at_start_of(line.saturating_sub(1));
        let location = json!({ "uri": uri_of(&view.root.join(file)), "range": range });
        Some(json!({ "location": location, "message": visible(&format!("`{test}` reaches it")) }))
    });
    related.take(MOST_RELATED).collect()
}

/// Such as `5 mutants: 3 killed, 2 survived`. The counts add up.
fn counts(entries: &[&JudgedMutant]) -> String {
    let mut by_word = BTreeMap::<_, usize>::new();
    for entry in entries {
        let word = match entry.judgement.verdict.words().0 {
            "killed-by-test" => (0, "killed"),
            "survived" if entry.accepted.is_some() => (2, "accepted"),
            "survived" => (1, "survived"),
            "killed-by-compiler" | "rejected" => (3, "not compiling"),
            other => (4, other),
        };
        *by_word.entry(word).or_default() += 1;
    }
    let parts = Vec::from_iter(by_word.into_iter().map(|((_, word), n)| format!("{n} {word}")));
    format!("{}: {}", count(entries.len(), "mutant"), parts.join(", "))
}

/// A file's marks, at their places in the text that the editor has now.
pub(super) struct Placed<'a> {
    marks: &'a Marks,
    map: LineMap<'a>,
}

impl Marks {
    /// With no `text`, the file is not open.
    pub(super) fn placed<'a>(&'a self, text: Option<&'a str>) -> Placed<'a> {
        Placed { marks: self, map: LineMap::new(&self.text, text.unwrap_or(&self.text)) }
    }
}

impl<'a> Placed<'a> {
    /// Less those whose lines are deleted.
    pub(super) fn hints(&self) -> impl Iterator<Item = (&'a Hint, Range)> {
        let place = |hint: &Hint| self.map.range(hint.line, hint.column, hint.length);
        self.marks.hints.iter().filter_map(move |hint| Some((hint, place(hint)?)))
    }

    pub(super) fn diagnostic(&self, hint: &Hint, range: Range) -> Value {
        let is_stale = hint.is_stale || self.map.is_touched(hint.function.clone());
        json!({
            "range": range,
            "severity": HINT,
            "source": "redden",
            "code": hint.id,
            "message": format!("{}{}", if is_stale { STALE } else { "" }, hint.message),
            "relatedInformation": hint.related,
        })
    }

    pub(super) fn lenses(&self) -> Vec<Value> {
        let lens = |lens: &Lens| {
            let range =
                Range::at_start_of(self.map.range(*lens.function.start(), 1, 0)?.start.line);
            let is_stale = lens.is_stale || self.map.is_touched(lens.function.clone());
            let title = format!("{}{}", lens.counts, if is_stale { " (stale)" } else { "" });
            Some(json!({ "range": range, "command": { "title": title, "command": "" } }))
        };
        self.marks.lenses.iter().filter_map(lens).collect()
    }
}
