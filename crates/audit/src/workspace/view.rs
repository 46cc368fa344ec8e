//! The standing results, with all that it takes to show them beside the code.

use std::collections::{BTreeMap, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{
    ItemKind, JudgedMutant, Judgement, Lines, Mutant, MutantId, Report, Span, Test, TestKind,
    TestName,
};
use redden_project::Project;

use crate::judge::entry;
use crate::select::discover::product_files;
use crate::source::code;

#[derive(Debug, Clone, Default)]
pub struct View {
    pub root: Utf8PathBuf,
    /// Its `sources` also hold the files that have no verdict yet.
    pub report: Report,
    /// By file, the functions that may have mutants, each before those that it holds.
    pub functions: BTreeMap<Utf8PathBuf, Vec<Span>>,
    /// The files that cannot be parsed, and so are not judged.
    pub unread: Vec<String>,
    /// The file and line of each test, as far as its name tells.
    pub places_of_tests: BTreeMap<TestName, (Utf8PathBuf, usize)>,
}

impl View {
    pub(super) fn of(project: &Project, standing: Option<Report>) -> Self {
        let mut report = standing.unwrap_or_default();
        let scripts = code::read(project, |file, _| project.scripts.contains_key(file));
        let mut functions = BTreeMap::new();
        for file in product_files(project) {
            let text = project.text_of(file).unwrap_or_default();
            // A file that is half typed keeps its verdicts, and the text that they are of.
            if report.sources.entry(file.to_owned()).or_insert_with(|| text.into()) != text {
                continue;
            }
            let mut spans = Vec::new();
            if let Some(source) = project.sources.get(file) {
                spans.extend(source.outline.functions.iter().map(|function| function.span));
            } else if let Some(script) = scripts.get(file) {
                let own = script.code().filter(|item| item.kind == ItemKind::Function);
                spans.extend(own.map(|item| item.span));
            }
            spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
            functions.insert(file.to_owned(), spans);
        }
        let places_of_tests = places_of(project, &report.tests);
        let unread = project.findings.iter().map(|finding| finding.reference.clone()).collect();
        Self { root: project.origin.clone(), report, functions, unread, places_of_tests }
    }

    /// Lays the verdicts of an audit that is under way over those that stood before it.
    pub fn take_in(&mut self, verdicts: impl IntoIterator<Item = (Mutant, Judgement)>) {
        let Report { mutants, standing, .. } = &mut self.report;
        let history = &mut standing.get_or_insert_default().history;
        let ids = mutants.iter().map(|it| it.mutant.id.clone());
        let mut places = HashMap::<_, _>::from_iter(ids.zip(0..));
        for (mutant, judgement) in verdicts {
            let mut newer = entry(mutant, judgement);
            history.entry(newer.mutant.id.clone()).or_default().stale = false;
            let at = *places.entry(newer.mutant.id.clone()).or_insert(mutants.len());
            match mutants.get_mut(at) {
                Some(older) => {
                    let survives = newer.judgement.verdict.is_survivor();
                    newer.accepted = older.accepted.take().filter(|_| survives);
                    *older = newer;
                }
                None => mutants.push(newer),
            }
        }
        mutants.sort_by(|one, other| place_of(one).cmp(&place_of(other)));
        self.report.count_verdicts();
    }

    /// Whether its function has changed since it was judged.
    pub fn is_stale(&self, id: &MutantId) -> bool {
        let history = self.report.standing.as_ref().and_then(|it| it.history.get(id));
        history.is_some_and(|it| it.stale)
    }
}

fn place_of(entry: &JudgedMutant) -> (&str, usize) {
    (entry.mutant.file.as_str(), entry.mutant.span.start)
}

fn places_of(project: &Project, tests: &[Test]) -> BTreeMap<TestName, (Utf8PathBuf, usize)> {
    let last_part = |path: &'_ str| path.rsplit("::").next().unwrap_or_default().to_owned();
    let mut written = HashMap::<String, Vec<(&Utf8Path, usize)>>::new();
    for (file, source) in &project.sources {
        let lines = Lines::new(&source.text);
        for function in source.outline.functions.iter().filter(|it| it.is_test) {
            let place = (file.as_path(), lines.line(function.body.start));
            written.entry(last_part(&function.path)).or_default().push(place);
        }
    }
    let mut texts = HashMap::new();
    let mut places = BTreeMap::new();
    for test in tests {
        let name = test.name.as_str();
        let found = match test.kind {
            TestKind::Doctest => place_of_doctest(name),
            TestKind::Function => {
                let mut namesakes = written.get(&last_part(name)).cloned().unwrap_or_default();
                namesakes.retain(|(file, _)| project.sources[*file].roots.contains(&test.target));
                let is_named =
                    |file: &Utf8Path| file.file_stem().is_some_and(|it| name.contains(it));
                namesakes.into_iter().max_by_key(|(file, _)| is_named(file))
            }
            TestKind::Suite => {
                let read = || std::fs::read_to_string(project.root.join(&test.target));
                let text = texts.entry(&test.target).or_insert_with(|| read().unwrap_or_default());
                // A tool puts the titles round a test before its own, and its case after that.
                let own = last_part(name.split('[').next().unwrap_or(name));
                let title = own.rsplit(" > ").next().unwrap_or_default();
                text.lines().position(|line| line.contains(title)).map(|at| (&*test.target, at + 1))
            }
        };
        let (file, line) = found.unwrap_or((&test.target, 1));
        places.insert(test.name.clone(), (file.to_owned(), line));
    }
    places
}

/// rustdoc names one like `src/a.rs - f (line 3)`.
fn place_of_doctest(name: &str) -> Option<(&Utf8Path, usize)> {
    let (file, rest) = name.split_once(" - ")?;
    let (line, _) = rest.rsplit_once("(line ")?.1.split_once(')')?;
    Some((file.into(), line.parse().ok()?))
}
