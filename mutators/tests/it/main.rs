//! The catalog as its callers see it. No compiler is needed.

mod attributes;
mod catalog;
mod edits;
mod in_macros;
mod left_alone;
mod outside_edits;
mod same_value;
mod scripts;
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

/// A row of the table is `input ⇒ output ¦ output`. A long one has a line for each output.
fn table(expected: expect_test::Expect, output: impl Fn(&str) -> Vec<String>) {
    const WIDTH: usize = 100;
    let mut rows = String::new();
    for line in expected.data().lines() {
        let input = line.split('⇒').next().unwrap().trim();
        if input.is_empty() || input.starts_with('¦') {
            continue;
        }
        let outputs = Vec::from_iter(output(input).iter().map(|it| it.replace('\n', "¶")));
        let joined = outputs.join(" ¦ ");
        let row = format!("{input} ⇒ {}\n", if joined.is_empty() { "nothing" } else { &joined });
        if row.chars().count() <= WIDTH || joined.is_empty() {
            rows += &row;
        } else {
            rows += &format!("{input}\n    ⇒ {}\n", outputs.join("\n    ¦ "));
        }
    }
    expected.assert_eq(&rows);
}
