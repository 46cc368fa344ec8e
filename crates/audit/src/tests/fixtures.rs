//! Small mutants and reports for unit tests.

use redden_model::{
    Finding, JudgedMutant, Kill, KillCause, Mutant, MutantId, Report, Severity, Span, Summary,
    SurvivalCause, Verdict,
};
use redden_mutators::Candidate;

pub(crate) fn mutant(file: &str, line: usize) -> Mutant {
    let name = format!("{file}:{line}:1: replace + with - in f");
    Mutant {
        id: MutantId::from_parts([name.as_str()]),
        name,
        mutator: "swap".into(),
        file: file.into(),
        function: "f".into(),
        line,
        column: 1,
        span: Span::new(line, line + 1),
        original: "+".into(),
        replacement: "-".into(),
    }
}

/// One for each of the lines from 1 to `count`, with no verdict.
pub(crate) fn candidates(file: &str, count: usize) -> Vec<Candidate> {
    let candidate = |line| Candidate { mutant: mutant(file, line), verdict: None };
    (1..=count).map(candidate).collect()
}

pub(crate) fn survived() -> Verdict {
    Verdict::survived(SurvivalCause::Reached)
}

pub(crate) fn killed() -> Verdict {
    let kill = Kill {
        test: "adds".into(),
        cause: KillCause::Assertion,
        message: String::new(),
        location: String::new(),
        output: String::new(),
    };
    Verdict::killed(vec![kill]).unwrap()
}

pub(crate) fn finding(rule: &str, severity: Severity) -> Finding {
    Finding {
        severity,
        rule: rule.into(),
        reference: String::new(),
        location: String::new(),
        message: String::new(),
        impact: String::new(),
        remedy: String::new(),
    }
}

/// The verdicts go to the mutants of lines 1, 2 and so on of `a.rs`.
pub(crate) fn report(verdicts: impl IntoIterator<Item = Verdict>) -> Report {
    let entry =
        |(verdict, line): (Verdict, _)| crate::judge::entry(mutant("a.rs", line), verdict.into());
    let mutants: Vec<JudgedMutant> = verdicts.into_iter().zip(1..).map(entry).collect();
    Report {
        complete: true,
        command: "run".into(),
        summary: Summary::of(mutants.iter().map(|it| &it.judgement.verdict)),
        reused: Some(0),
        mutants,
        ..Report::default()
    }
}
