//! The woven engine against the plain one, on every mutant of the examples.

use crate::project::Project;

fn agree(example: &str) {
    let project = Project::example(example);
    let verdicts = |engine| {
        project.redden(&format!("--engine {engine}")).exits(2);
        Vec::from_iter(
            project
                .report()
                .mutants
                .into_iter()
                .map(|it| (it.mutant.name, it.judgement.verdict.words().0)),
        )
    };
    assert_eq!(verdicts("woven"), verdicts("plain"));
}

#[test]
fn they_agree_on_parcels() {
    agree("parcels");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn they_agree_on_booking() {
    agree("booking");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn they_agree_on_queue() {
    agree("queue");
}

#[test]
fn the_first_example_shows_four_verdicts_and_the_same_report_at_any_number_of_jobs() {
    let project = Project::example("parcels");
    let report = |jobs| {
        project.redden(&format!("--fresh -j {jobs}")).exits(2).says("Next: ");
        project.read("redden.out/report.json")
    };
    assert_eq!(report(1), report(2));
    assert_eq!(
        project.report().summary.counts().map(|(_, count)| count > 0),
        [true, true, true, true, false, false]
    );
    assert!(!project.root.join("target").exists());
}

#[test]
fn a_file_that_is_included_as_text_is_built_plainly_and_its_namesakes_are_not() {
    let project = Project::with_lib("pub mod a;\npub mod b;");
    let text = "pub const TEXT: &str = include_str!(\"mod.rs\");";
    project.write("src/a/mod.rs", &format!("{text}\npub fn a(n: u8) -> bool {{ n > 1 }}"));
    project.write("src/b/mod.rs", "pub fn b(n: u8) -> bool { n > 1 }");
    project.redden("--mutators boundary").exits(2);
    assert_eq!(project.handed_over(), ["src/a/mod.rs:2:29: replace > with >= in a"]);
}

#[test]
fn a_file_that_a_bench_includes_as_text_is_woven_unless_the_bench_is_built() {
    let project = Project::with_lib(crate::project::ADULT);
    let bench =
        "#[test]\nfn spelling() { assert!(!include_str!(\"../src/lib.rs\").contains(\">=\")); }\n";
    project.write("benches/text.rs", bench).redden("--mutators classic").exits(2);
    assert_eq!(project.handed_over(), [""; 0]);
    project.redden("--mutators classic -- --all-targets").exits(0);
    assert_eq!(project.verdict("> with >="), "killed-by-test/assertion");
}

#[test]
fn refusals_that_hide_each_other_cost_one_failed_round() {
    let project = Project::with_lib(
        "use std::ptr::NonNull;\n\
         pub fn parts<T>(n: &T) -> (NonNull<T>, usize) { (NonNull::from(n), 2) }",
    );
    let ran = project.logged("--mutators classic --recheck 0").says("the reduced crate has shown");
    assert_eq!(ran.said.matches("retry the build").count(), 1, "{}", ran.said);
    let summary = project.report().summary;
    assert!(summary.candidates > 2);
    assert_eq!(summary.killed_by_compiler, summary.candidates);
}
