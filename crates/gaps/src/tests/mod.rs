//! Reports that are made from a text and a list of verdicts.

mod fold;
mod ways_in;

use redden_model::{
    JudgedMutant, Judgement, Kill, KillCause, Lines, Mutant, MutantId, Report, Span, SurvivalCause,
    UntriedCause, Verdict,
};
use redden_syntax::{Edition, Outline};

use crate::SourceFile;

const FILE: &str = "src/lib.rs";

fn verdict(word: &str) -> Verdict {
    use SurvivalCause::{Reached, Uninfected, Unnoticed, Unreached};
    let test = "t".into();
    let cause = KillCause::Assertion;
    let [message, location, output] = Default::default();
    match [Unreached, Uninfected, Unnoticed, Reached].into_iter().find(|it| it.word() == word) {
        Some(cause) => Verdict::survived(cause),
        None if word == "untried" => Verdict::untried(UntriedCause::SampledOut, ""),
        None => Verdict::killed(vec![Kill { test, cause, message, location, output }]).unwrap(),
    }
}

/// Each of `verdicts` is `killed original → replacement`, or has a cause in place of `killed`. An
/// original is the first such text that no earlier line has edited in that way. `body` is a
/// replacement that stands for any of a whole body.
fn report(text: &str, verdicts: &str) -> Report {
    let lines = Lines::new(text);
    let mut mutants = Vec::<JudgedMutant>::new();
    for line in verdicts.lines().map(str::trim).filter(|it| !it.is_empty()) {
        let (word, edit) = line.split_once(' ').unwrap();
        let (original, replacement) = edit.split_once(" →").unwrap();
        let is_free = |at: &usize| {
            mutants.iter().all(|it| (it.mutant.span.start, &*it.mutant.name) != (*at, edit))
        };
        let start = text.match_indices(original).map(|(at, _)| at).find(is_free).unwrap();
        let mutant = Mutant {
            id: MutantId::from_parts([edit, &start.to_string()]),
            name: edit.into(),
            mutator: replacement.trim().into(),
            file: FILE.into(),
            function: String::new(),
            line: lines.line(start),
            column: lines.column(start),
            span: Span::new(start, start + original.len()),
            original: original.into(),
            replacement: replacement.trim().into(),
        };
        let judgement = Judgement { reached_by: vec!["t".into()], ..verdict(word).into() };
        mutants.push(JudgedMutant { mutant, judgement, accepted: None, old: false });
    }
    let mut report =
        Report { mutants, sources: [(FILE.into(), text.into())].into(), ..Report::default() };
    crate::add_ways_in(&mut report, &[public_module(FILE, text, &outline(text))]);
    report
}

fn outline(text: &str) -> Outline {
    Outline::of(text, Edition::E2021).unwrap_or_default()
}

fn public_module<'a>(path: &'a str, text: &'a str, outline: &'a Outline) -> SourceFile<'a> {
    SourceFile {
        path: path.into(),
        text,
        edition: Edition::E2021,
        outline,
        is_in_library: true,
        is_public_module: true,
        is_test_code: false,
    }
}
