//! What a ratchet calls new, after narrow runs and after a function has moved.

use redden_model::Report;

use super::fake_project::FakeProject;
use super::script::*;
use crate::Filters;

const FEE: &str = "fn fee(n: u8) {\n log(n);\n check(n > 1);\n check(n > 2);\n done();\n}\n";

fn fake_project() -> FakeProject {
    let mut fake = FakeProject::new("boundary", "fn open() { a > 8; }");
    fake.write("src/a.rs", FEE).script = vec![("", green("t"))];
    fake
}

/// A run with a ratchet, as the next night reads it.
fn night(fake: &FakeProject, earlier: &Report) -> Report {
    let mut report = fake.run();
    fake.with(|audit| audit.ratchet(&mut report, earlier));
    Report::from_json(&report.to_json()).unwrap()
}

/// The file and line of each new survivor.
fn new_in(report: &Report) -> Vec<String> {
    let new = report.mutants.iter().filter(|it| it.is_open() && !it.old);
    new.map(|it| format!("{}:{}", it.mutant.file, it.mutant.line)).collect()
}

#[test]
fn a_file_that_the_yardstick_left_out_is_not_new_and_one_that_it_could_not_know_is() {
    let mut fake = fake_project();
    fake.request.filters.files = vec!["lib.rs".into()];
    let earlier = fake.run();
    fake.request.filters = Filters::default();
    fake.edit("src/a.rs", "log", "warn").write("src/b.rs", "fn b() { b > 5; }");
    assert_eq!(new_in(&night(&fake, &earlier)), ["src/b.rs:1"]);
}

#[test]
fn a_mutant_that_the_yardstick_left_out_by_name_is_not_new_and_one_beside_it_is() {
    let mut fake = fake_project();
    fake.request.filters.names = vec!["open".into()];
    let earlier = fake.run();
    fake.request.filters = Filters::default();
    fake.edit("src/a.rs", "done()", "done(n > 3)");
    assert_eq!(new_in(&night(&fake, &earlier)), ["src/a.rs:5"]);
}

#[test]
fn a_kill_is_remembered_through_nights_that_leave_its_file_out() {
    let mut fake = fake_project();
    fake.script.insert(0, ("a.rs:3:", red("t")));
    let first = fake.run();
    fake.request.filters.files = vec!["lib.rs".into()];
    let third = night(&fake, &night(&fake, &first));
    fake.request.filters = Filters::default();
    fake.script.remove(0);
    assert_eq!(new_in(&night(&fake, &third)), ["src/a.rs:3"]);
}

#[test]
fn of_a_function_that_is_moved_and_edited_only_the_edited_lines_are_new() {
    let mut fake = fake_project();
    let earlier = fake.run();
    fake.delete("src/a.rs").write("src/b.rs", &FEE.replace("fee", "charge").replace("> 2", "> 3"));
    assert_eq!(new_in(&night(&fake, &earlier)), ["src/b.rs:4"]);
}

#[test]
fn neither_an_edited_copy_nor_a_function_that_only_shares_a_line_has_a_past() {
    let mut fake = fake_project();
    let earlier = fake.run();
    fake.write("src/b.rs", &FEE.replace("log", "warn"));
    assert_eq!(new_in(&night(&fake, &earlier)), ["src/b.rs:3", "src/b.rs:4"]);
    fake.delete("src/a.rs").write("src/b.rs", "fn b(n: u8) {\n check(n > 1);\n x();\n}\n");
    assert_eq!(new_in(&night(&fake, &earlier)), ["src/b.rs:2"]);
}

#[test]
fn one_line_in_common_gives_even_a_short_function_no_past() {
    let mut fake = fake_project();
    let earlier = fake.write("src/a.rs", "fn a() {\n sync();\n n > 1\n}\n").run();
    fake.write("src/a.rs", "fn b() {\n debit();\n n > 1\n}\n");
    assert_eq!(new_in(&night(&fake, &earlier)), ["src/a.rs:3"]);
}

#[test]
fn code_that_arrives_during_narrow_nights_is_new_and_old_survivors_stay_old() {
    let by_file = Filters { files: vec!["lib.rs".into()], ..Filters::default() };
    let by_name = Filters { names: vec!["open|check".into()], ..Filters::default() };
    for narrow in [by_file, by_name] {
        let mut fake = fake_project();
        let first = fake.run();
        fake.edit("src/a.rs", "done()", "done(n > 3)").edit(
            "src/lib.rs",
            "}",
            "} fn b() { b > 5; }",
        );
        fake.request.filters = narrow;
        let third = night(&fake, &night(&fake, &first));
        fake.request.filters = Filters::default();
        assert_eq!(new_in(&night(&fake, &third)), ["src/a.rs:5", "src/lib.rs:1"]);
    }
}
