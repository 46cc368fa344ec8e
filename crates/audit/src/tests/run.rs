//! What a run selects, asks of the runner, and reports.

use std::time::Duration;

use expect_test::expect;
use redden_model::{EngineKind, Phase, Recheck, TestTool};
use redden_project::settings::FailOn;
use redden_runner::Options;

use super::fake_project::{FakeProject, findings, names, rules};
use super::replay::replay_one;
use super::script::*;
use crate::Status;

const PYTHON: &str = "[[suite]]\nlanguage = 'python'\nfiles = ['*.py']\ncommand = ['python3']";

fn fake_project() -> FakeProject {
    let mut fake = FakeProject::new("boundary", "fn f() {\n a > 1;\n a < 2;\n}\nfn g() { a > 3; }");
    fake.write("src/a.rs", "fn a() { a > 4; }").write("tests/t.rs", "fn t() { a > 5; }");
    fake.write("other/src/lib.rs", "fn o() { a > 6; }");
    fake
}

fn functions(fake: &FakeProject) -> String {
    fake.run().mutants.iter().map(|entry| &*entry.mutant.function).collect()
}

#[test]
fn a_report_is_sorted_and_holds_the_advice_and_sources_of_its_mutants() {
    let mut fake = fake_project();
    fake.edit("src/lib.rs", "a < 2;", "a < 2; // redden: skip -- why").script =
        vec![("in g", green("t"))];
    let report = fake.run();
    let verdicts = report.mutants.iter().map(|it| it.judgement.verdict.words().1);
    assert_eq!(Vec::from_iter(verdicts), ["assertion", "assertion", "skipped", "reached"]);
    expect![[r#"
        src/a.rs:1:12: replace > with >= in a
        src/lib.rs:2:4: replace > with >= in f
        src/lib.rs:3:4: replace < with <= in f
        src/lib.rs:5:12: replace > with >= in g
    "#]]
    .assert_eq(&names(&report));
    assert_eq!(Vec::from_iter(report.sources.keys()), ["src/a.rs", "src/lib.rs"]);
    assert_eq!(report.advice["boundary"], "Add a case in which both sides are equal.");
    assert_eq!((&*report.command, report.complete, report.notes.len()), ("run", true, 0));
}

#[test]
fn functions_take_turns_before_the_runner() {
    let fake = fake_project();
    fake.run();
    let jobs = fake.jobs.borrow();
    assert_eq!(String::from_iter(jobs[0].mutants.iter().map(|it| &*it.function)), "afgf");
}

#[test]
fn packages_files_and_names_narrow_a_run() {
    assert_eq!(functions(fake_project().set("workspace = true")), "oaffg");
    assert_eq!(functions(fake_project().set("packages = ['other']")), "o");
    assert_eq!(functions(fake_project().set("files = ['a.rs', 'other']")), "a");
    assert_eq!(functions(fake_project().set("exclude-names = ['in f']")), "ag");
}

#[test]
fn a_gate_covers_the_workspace_unless_packages_are_named() {
    let count = |fake: &FakeProject| {
        let listed = fake.audit(|audit| {
            audit.widen_to_workspace();
            audit.list()
        });
        listed.unwrap().len()
    };
    assert_eq!([count(&fake_project()), count(fake_project().set("packages = ['other']"))], [5, 1]);
}

#[test]
fn a_filter_that_matches_nothing_is_refused() {
    expect!["the setting files `b.rs` matches no audited file; correct it or remove it"]
        .assert_eq(&fake_project().set("files = ['a.rs', 'b.rs']").refusal(|audit| audit.run()));
    let mut fake = fake_project();
    fake.request.filters.names = vec!["in o".into()];
    expect!["--re `in o` matches no mutant; `cargo redden list` shows their names"]
        .assert_eq(&fake.refusal(|audit| audit.run()));
    fake.request.filters.files = vec!["other".into()];
    expect!["--file `other` matches no audited file; paths start at the project's root, and `cargo redden list --files` shows them"].assert_eq(&fake.refusal(|audit| audit.run()));
}

#[test]
fn a_diff_selects_its_lines_and_may_name_files_from_above_the_project() {
    let mut fake = fake_project();
    let folder = fake.root().file_name().unwrap().to_owned();
    fake.request.in_diff = Some(fake.root().join("it.diff"));
    fake.write("it.diff", &format!("+++ b/{folder}/src/lib.rs\n@@ -2,0 +3 @@\n+ a < 2;\n"));
    assert_eq!(names(&fake.run()), "src/lib.rs:3:4: replace < with <= in f\n");
    assert_eq!(*fake.notes.lock().unwrap(), [""; 0]);
    let selected = fake.audit(|audit| {
        let all =
            crate::select::discover::propose_everything(audit, &["src/lib.rs".into()])?.candidates;
        Ok(Vec::from_iter(all.into_iter().filter(|it| audit.selects(&it.mutant))))
    });
    assert!(selected.unwrap().iter().all(|it| it.mutant.line == 3 || it.mutant.original.len() > 9));
    let report = fake.write("it.diff", "diff --git a/x b/x\n").run();
    assert_eq!((report.mutants, report.is_diff_empty), (Vec::new(), true));
    expect![
        "--in-diff ROOT/it.diff: it is not a unified diff; make one with `git diff --no-color`"
    ]
    .assert_eq(&fake.write("it.diff", "prose").refusal(|audit| audit.run()));
}

#[test]
fn a_suite_is_audited_beside_rust_and_what_cannot_be_read_is_named() {
    let mut fake = fake_project();
    fake.set(PYTHON).write("a.py", "def p(a):\n  return a > 1\n\ndef (:\n");
    let report = fake.run();
    assert_eq!(report.mutants[0].mutant.name, "a.py:2:12: replace > with >= in p");
    expect![[r#"
        major file-unparsed: a.py (a.py:4)
          a.py cannot be read as python: part of it is beyond the grammar.
          What cannot be read is not mutated.
          Correct it; if it is past a limit, split it up.
    "#]]
    .assert_eq(&findings(&report));
    expect![[r#"
        [
            "For a [[suite]] that is not woven, which test reaches a mutant is not available, nor is any rule that needs it.",
        ]
    "#]].assert_debug_eq(&report.notes);
    fake.audit(|audit| audit.list()).unwrap();
    expect![[r#"
        [
            "a.py:4: a.py cannot be read as python: part of it is beyond the grammar.",
        ]
    "#]]
    .assert_debug_eq(&fake.notes.lock().unwrap());
}

#[test]
fn a_file_that_cannot_be_read_matters_unless_it_is_left_out() {
    let mut fake = fake_project();
    fake.set("exclude-files = ['a.rs', 'missing.rs']");
    let report = fake.audit(|audit| {
        let mut project = audit.project.clone();
        for file in ["src/lib.rs", "src/a.rs", "src/missing.rs", "src/lib.rs"] {
            let finding = crate::tests::fixtures::finding("unread", redden_model::Severity::Major);
            project.findings.push(redden_model::Finding { reference: file.into(), ..finding });
        }
        audit.project = Box::leak(Box::new(project));
        audit.run()
    });
    assert_eq!(rules(&report.unwrap()), ["major unread src/lib.rs", "major unread src/missing.rs"]);
}

#[test]
fn a_ratchet_calls_fixed_only_what_this_run_looked_for() {
    let mut fake = fake_project();
    fake.edit("redden.toml", "boundary", "boundary,body").script = vec![("", green("t"))];
    let earlier = fake.run();
    fake.edit("redden.toml", ",body", "").set("exclude-files = ['a.rs']");
    fake.edit("src/lib.rs", "a > 3;", "");
    let mut report = fake.run();
    fake.with(|audit| audit.ratchet(&mut report, &earlier));
    let fixed = Vec::from_iter(report.ratchet.unwrap().fixed.into_values());
    assert_eq!(fixed, ["src/lib.rs:5:12: replace > with >= in g"]);
}

#[test]
fn a_ratchet_calls_nothing_fixed_whose_mutator_was_switched_off() {
    let mut fake = FakeProject::new("boundary,delete-guard", "fn f() { if a > 1 { return A; } }");
    fake.script = vec![("", green("t"))];
    let earlier = fake.run();
    let mut report = fake.edit("redden.toml", ",delete-guard", "").run();
    fake.with(|audit| audit.ratchet(&mut report, &earlier));
    assert!(report.ratchet.unwrap().fixed.is_empty());
    assert_eq!((earlier.summary.survived, report.summary.survived), (2, 1));
}

#[test]
fn time_is_counted_by_phase() {
    let timings = fake_project().audit(|audit| audit.run().map(|_| audit.timings())).unwrap();
    let discovery = timings.phase_seconds[&Phase::Discover];
    assert!(0.0 < discovery && discovery <= timings.total_seconds, "{timings:?}");
    assert_eq!(timings.launches, 4);
}

fn options(settings: &str) -> Options {
    let mut fake = fake_project();
    fake.request.fresh = true;
    fake.set(settings).run();
    fake.jobs.take().remove(0).options
}

#[test]
fn settings_reach_the_runner() {
    let options = options(
        "engine = 'plain'\njobs = 7\ntest-tool = 'nextest'\ntimeout = '3s'\nbudget = '1h'\n\
         memory-limit = '1KiB'\ncache-limit = '2KiB'\nall-features = true\ntest-args = ['--lib']\n\
         writable = ['~/a', 'b']",
    );
    let Options { engine, jobs, test_tool, fresh, memory_limit, cache_limit, .. } = options;
    assert_eq!((engine, jobs, test_tool, fresh), (EngineKind::Plain, 7, TestTool::Nextest, true));
    assert_eq!((memory_limit, cache_limit), (Some(1024), 2048));
    assert_eq!(options.timeout, Some(Duration::from_secs(3)));
    assert!((3000..3600).contains(&options.budget.unwrap().as_secs()));
    assert_eq!([options.cargo_args, options.test_args], [["--all-features"], ["--lib"]]);
    assert_eq!(options.writable[0], std::env::home_dir().unwrap().join("a"));
    assert!(options.writable[1].is_absolute() && options.writable[1].ends_with("b"));
}

#[test]
fn whose_tests_count_follows_the_settings() {
    let packages = |settings| options(settings).test_packages.join(" ");
    assert_eq!(packages(""), "");
    assert_eq!(packages("test-workspace = false"), "tiny");
    assert_eq!(packages("test-workspace = false\ntest-packages = ['other']"), "other");
    assert_eq!(packages("test-packages = ['other,tiny']"), "tiny other");
    assert_eq!(packages("test-workspace = true\ntest-packages = ['other']"), "tiny other");
}

#[test]
fn a_gate_tells_of_reuse_and_keeps_it_out_of_its_report() {
    let fake = fake_project();
    for (reused, notes) in [(0, &[][..]), (1, &["reused 1 verdict from earlier runs"])] {
        let mut report = redden_model::Report { reused: Some(reused), ..fake.run() };
        fake.with(|audit| audit.conclude(&mut report));
        assert_eq!((report.reused, &fake.notes.lock().unwrap()[..] == notes), (None, true));
    }
}

#[test]
fn a_suite_is_noted_wherever_its_file_sorts() {
    let mut fake = fake_project();
    fake.set(PYTHON).write("z.py", "x = a > 1");
    assert_eq!(fake.run().notes.len(), 1);
    fake.write("a.py", "x = a > 1");
    let files =
        fake.audit(|audit| Ok(Vec::from_iter(audit.files()?.iter().map(|it| it.to_string()))));
    assert_eq!(files.unwrap(), ["a.py", "src/a.rs", "src/lib.rs", "z.py"]);
}

#[test]
fn any_new_survivor_decides_the_status() {
    let mut fake = fake_project();
    fake.script = vec![("in g", green("t"))];
    assert_eq!(Status::of(&fake.run(), FailOn::Block), Status::Survivors);
}

#[test]
fn only_product_code_has_mutants() {
    let proposed = fake_project()
        .audit(|audit| crate::select::discover::propose_everything(audit, &["tests/t.rs".into()]));
    assert!(proposed.unwrap().candidates.is_empty());
}

#[test]
fn only_a_run_rechecks_unless_the_user_says_otherwise() {
    let rechecks = |setting: &str| {
        let mut fake = fake_project();
        let id = fake.set(setting).id("in g");
        let both = fake.audit(|audit| replay_one(audit, &id, Some(&audit.run()?)));
        both.unwrap();
        Vec::from_iter(fake.jobs.borrow().iter().map(|it| it.options.recheck))
    };
    assert_eq!(rechecks(""), [Recheck::Survivors, Recheck::OFF]);
    assert_eq!(rechecks("recheck = 'all'"), [Recheck::All; 2]);
}

#[test]
fn the_runner_is_told_the_user_s_folder_and_packages() {
    let mut fake = fake_project();
    fake.set("packages = ['other']");
    let folder = fake.root().join("other");
    fake.request.folder = folder.join("src/..");
    fake.run();
    let options = &fake.jobs.borrow()[0].options;
    assert_eq!(options.folder, Some(folder));
    assert_eq!(options.packages, ["other"]);
}
