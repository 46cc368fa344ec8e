//! What is left alone in other languages.

use redden_model::Language::{self, JavaScript, Python};
use redden_mutators::{Catalog, Config};

/// The numbers in a script that are mutated and not skipped.
fn judged(path: &str, language: Language, text: &str) -> String {
    let catalog = Catalog::new(&["integer".into(), "operator".into()], Config::default()).unwrap();
    let (proposals, _) = catalog.propose_script(path.into(), text, language).unwrap();
    let open = proposals.candidates.into_iter().filter(|it| it.verdict.is_none());
    open.map(|it| it.mutant.original).collect()
}

#[test]
fn the_comments_of_mutmut_are_honoured() {
    let text = "a = 1  # pragma: no mutate\nb = 2\n# pragma: no mutate start\nc = 3\n\
                # pragma: no mutate end\ndef f():  # pragma: no cover, no mutate block\n  g(4)\nd = 5\n";
    assert_eq!(judged("a.py", Python, text), "25");
}

#[test]
fn the_comments_of_stryker_are_honoured_for_the_mutators_that_they_name() {
    let text = "// Stryker disable next-line all: why\nf(1);\n// Stryker disable ArithmeticOperator\n\
                f(2 + 3);\n// Stryker restore all\nf(4 - 5);\n";
    assert_eq!(judged("a.js", JavaScript, text), "234-5");
}

#[test]
fn generated_files_and_mocks_are_skipped_and_a_name_with_test_in_it_is_not() {
    assert_eq!(judged("a.py", Python, "# DO NOT EDIT\na = 1\n"), "");
    assert_eq!(judged("src/__mocks__/a.js", JavaScript, "f(1)"), "");
    assert_eq!(judged("a.py", Python, "def test_link(): f(1)\ndef self_test(): f(2)\n"), "1");
}

#[test]
fn an_annotation_with_no_value_is_no_assignment_to_delete() {
    let text = "def f(self):\n  self.a: int\n  self.b: int = 1\n";
    let catalog = Catalog::new(&["delete-assignment".into()], Config::default()).unwrap();
    let (proposals, _) = catalog.propose_script("a.py".into(), text, Python).unwrap();
    let deleted = Vec::from_iter(proposals.candidates.into_iter().map(|it| it.mutant.original));
    assert_eq!(deleted, ["self.b: int = 1"]);
}
