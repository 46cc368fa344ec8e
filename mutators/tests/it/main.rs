//! The catalog as its callers see it. No compiler is needed.

mod attributes;
mod catalog;
mod edits;
mod in_macros;
mod left_alone;
mod outside_edits;
mod same_value;
mod settings;
mod unmutated;
mod values;

use redden_model::Verdict;
use redden_mutators::{Candidate, Catalog, Config};
use redden_syntax::Edition;

fn propose(selectors: &str, config: Config, text: &str) -> Vec<Candidate> {
    let catalog = Catalog::new(&[selectors.into()], config).unwrap();
    catalog.propose("a.rs".into(), text, Edition::E2024).unwrap().candidates
}

/// A mutant's name without its place, and any verdict that it already has.
fn describe(Candidate { mutant, verdict }: Candidate) -> String {
    let name = mutant.name.split_once(": ").unwrap().1;
    match verdict {
        Some(Verdict::Untried { message, .. }) => format!("{name} ({message})"),
        Some(verdict) => format!("{name} ({})", verdict.words().1),
        None => name.into(),
    }
}

fn names(selectors: &str, text: &str) -> Vec<String> {
    propose(selectors, Config::default(), text).into_iter().map(describe).collect()
}

/// Statements are put in a function, and `¶` is a line break.
fn file(code: &str) -> String {
    let is_file = code.contains("fn ") || code.contains('¶');
    if is_file { code.replace('¶', "\n") } else { format!("fn f() {{ {code} }}") }
}

/// Each line of the table is `input ⇒ output`.
fn table(expected: expect_test::Expect, output: impl Fn(&str) -> Vec<String>) {
    let inputs = expected.data().lines().map(|line| line.split('⇒').next().unwrap().trim());
    let line = |input| match output(input).join(" ¦ ").replace('\n', "¶") {
        nothing if nothing.is_empty() => format!("{input} ⇒ nothing\n"),
        output => format!("{input} ⇒ {output}\n"),
    };
    expected.assert_eq(&String::from_iter(inputs.filter(|it| !it.is_empty()).map(line)));
}
