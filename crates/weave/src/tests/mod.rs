//! Weaving of code in which `«old→new→newer»` marks the edits.

mod blame;
mod causes;
mod effects;
mod enums;
mod hosts;
mod reduced;
mod slots;
mod texts;
mod variants;

use redden_model::{Mutant, MutantId, Span};
use redden_syntax::{Edition, Outline};

use crate::file_plan::State;
use crate::{File, Placement, Weave};

struct Marked {
    text: String,
    outline: Outline,
    mutants: Vec<Mutant>,
}

impl Marked {
    fn new(marked: &str) -> Self {
        let mut parts = marked.split(['«', '»']);
        let mut text = parts.next().unwrap().to_owned();
        let mut mutants = Vec::new();
        while let (Some(edits), Some(after)) = (parts.next(), parts.next()) {
            let mut edits = edits.split('→');
            let original = edits.next().unwrap();
            let span = Span::new(text.len(), text.len() + original.len());
            mutants.extend(edits.map(|replacement| Mutant {
                id: MutantId::from_parts([replacement]),
                name: String::new(),
                mutator: String::new(),
                file: "a.rs".into(),
                function: String::new(),
                line: 0,
                column: 0,
                span,
                original: original.into(),
                replacement: replacement.into(),
            }));
            text.extend([original, after]);
        }
        let outline = Outline::of(&text, Edition::E2024).unwrap_or_default();
        Self { text, outline, mutants }
    }

    fn file<'a>(&'a self, path: &'a str) -> File<'a> {
        let path = path.into();
        let mutants = self.mutants.iter().collect();
        File { path, text: &self.text, edition: Edition::E2024, outline: &self.outline, mutants }
    }

    fn weave(&self) -> Weave<'_> {
        Weave::new(vec![self.file("a.rs")], &[])
    }
}

/// Where each mutant stands, in a word or two.
fn states(weave: &Weave<'_>) -> String {
    let states = weave.plans.iter().flat_map(|plan| &plan.states);
    let words = states.zip(weave.placements()).map(|(state, (_, placement))| match placement {
        Placement::Switch(_) if *state == State::Twin => "twin".into(),
        Placement::Switch(switch) if switch.infection.needs_probe() => "probed".into(),
        Placement::Switch(_) => "switch".into(),
        Placement::Killed(verdict) => format!("killed/{}", verdict.words().1),
        Placement::SameValue => "compared".into(),
        Placement::Plain(obstacle) => format!("{obstacle:?}"),
    });
    Vec::from_iter(words).join(" ")
}

/// Each line of the table is `input ⇒ output`.
fn table(expected: expect_test::Expect, output: impl Fn(&str) -> String) {
    let inputs = expected.data().lines().map(|line| line.split('⇒').next().unwrap().trim());
    let line = |input| format!("{input} ⇒ {}\n", output(input));
    expected.assert_eq(&String::from_iter(inputs.filter(|it| !it.is_empty()).map(line)));
}
