//! The report's list of code that got no mutant.

use redden_model::Report;

use super::fake_project::FakeProject;
use crate::commands::merge::merge;
use crate::{Results, ShardChoice};

const LIB: &str = "fn compares() { a > 1; a > 2; }
fn calls() { g() }
other! { fn hidden() { a > 3 } }
";

fn fake_project() -> FakeProject {
    let mut fake = FakeProject::new("boundary", LIB);
    fake.write("src/more.rs", "fn also() { g() }");
    fake
}

fn items(report: &Report) -> Vec<&str> {
    report.unmutated.iter().map(|code| &*code.item).collect()
}

#[test]
fn it_is_counted_and_listed() {
    let report = fake_project().run();
    let note = "2 functions and 1 item inside macros got no mutant; \
                `cargo redden report` says which, and why.";
    assert_eq!(report.notes, [note]);
    let expected = [
        ["src/lib.rs:2", "calls", "no selected mutator has an edit for it"],
        ["src/lib.rs:3", "hidden", "it is given to other!, which redden cannot expand"],
        ["src/more.rs:1", "also", "no selected mutator has an edit for it"],
    ];
    assert_eq!(report.unmutated_table().unwrap().rows, expected);
    assert_eq!(report.findings, []);
}

#[test]
fn nothing_is_said_when_every_function_has_a_mutant() {
    let report = FakeProject::new("boundary", "fn f() { a > 1 }").run();
    assert_eq!((&report.notes, report.unmutated_table()), (&Vec::new(), None));
}

#[test]
fn the_user_s_filters_narrow_it() {
    let run = |setting: &str| fake_project().set(setting).run();
    assert_eq!(items(&run("exclude-files = ['src/more.rs']")), ["calls", "hidden"]);
    let report = run("exclude-names = ['in (calls|also)$']");
    assert_eq!(items(&report), ["hidden"]);
    assert!(report.notes[0].starts_with("1 item inside macros got"));

    let mut fake = fake_project();
    fake.write(
        "it.diff",
        "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,0 +2 @@\n+fn calls() { g() }\n",
    );
    fake.request.in_diff = Some(fake.root().join("it.diff"));
    let report = fake.run();
    assert_eq!(items(&report), ["calls"]);
    assert!(report.notes[0].starts_with("1 function got"));
}

#[test]
fn merged_shards_list_it_once() {
    let mut fake = fake_project();
    let whole = fake.run();
    let folders = ["0", "1"].map(|index| {
        fake.request.shard = Some(ShardChoice::parse(&format!("{index}/2"), |_| None).unwrap());
        let results = Results::create(fake.root().join(index)).unwrap();
        results.write([("report.json".into(), fake.run().to_json())]).unwrap();
        results.folder().to_owned()
    });
    assert_eq!(merge(&folders).unwrap().report, whole);
}
