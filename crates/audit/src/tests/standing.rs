//! The standing results, from one command to the next.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use camino::Utf8Path;
use redden_model::{Finding, Report, Severity, Shard, UntriedCause, Verdict};
use redden_mutators::Catalog;

use super::fake_project::FakeProject;
use super::fixtures;
use super::script::*;
use crate::audit::OWN_CHOICE;
use crate::store::standing::{Origin, read_for_today, update, update_by_merge};
use crate::{Audit, Error, Results, read_standing};

const FEE: &str = "fn fee(n: u8) {\n log(n);\n check(n > 1);\n done();\n}\n";

fn results(fake: &FakeProject) -> Results {
    Results::create(fake.root().join("redden.out")).unwrap()
}

/// Gives the standing results as they are stored after a run.
fn run_with(fake: &FakeProject, prepare: impl FnOnce(&mut Audit<'_>)) -> Report {
    let results = results(fake);
    let command = |audit: &mut Audit<'_>| {
        prepare(audit);
        update(audit, &results, &audit.run()?, Origin::Run, None)
    };
    fake.audit(command).unwrap();
    read_standing(results.folder()).unwrap().unwrap()
}

fn run(fake: &FakeProject) -> Report {
    run_with(fake, |_| {})
}

fn fake_project() -> FakeProject {
    let mut fake = FakeProject::new("boundary", "fn open() { a > 8; }\n#[test] fn t() {}");
    fake.write("src/a.rs", FEE).script = vec![("", green("t"))];
    fake
}

fn files(standing: &Report) -> Vec<&str> {
    standing.mutants.iter().map(|it| it.mutant.file.as_str()).collect()
}

fn stale(standing: &Report) -> usize {
    standing.standing.iter().flat_map(|it| it.history.values()).filter(|it| it.stale).count()
}

#[test]
fn a_verdict_is_stale_only_for_as_long_as_its_file_cannot_be_parsed() {
    let with_finding = |audit: &mut Audit<'_>| {
        let mut project = audit.project.clone();
        let finding = fixtures::finding("file-unparsed", Severity::Major);
        project.findings.push(Finding { reference: "src/a.rs".into(), ..finding });
        audit.project = Box::leak(Box::new(project));
    };
    let shown = |fake: &FakeProject, prepare: fn(&mut Audit<'_>)| {
        let read = |audit: &mut Audit<'_>| {
            prepare(audit);
            read_for_today(audit, results(fake).folder())
        };
        fake.audit(read).unwrap().unwrap().into_shown()
    };
    let mut fake = fake_project();
    run(&fake);
    run_with(fake.write("src/a.rs", "fn fee("), with_finding);
    assert_eq!(stale(&shown(&fake, with_finding)), 1);
    let standing = shown(fake.write("src/a.rs", FEE), |_| {});
    assert_eq!((standing.summary.survived, stale(&standing)), (2, 0));
}

/// Only a bound is lowered by default, so the first `1` gets a mutant `0` from `all` alone.
const BOUND: &str = "fn fee(n: u8) {\n log(1);\n check(n < 1);\n done();\n}\n";

fn default_project(text: &str) -> FakeProject {
    let mut fake = fake_project();
    fake.write("redden.toml", "").write("src/a.rs", text);
    fake
}

fn run_with_flag(fake: &FakeProject, mutators: &str) -> Report {
    run_with(fake, |audit| {
        audit.settings.mutators = vec![mutators.into()];
        audit.catalog = Catalog::new(&audit.settings.mutators, Default::default()).unwrap();
    })
}

fn of_today(fake: &FakeProject) -> Report {
    let read = |audit: &mut Audit<'_>| read_for_today(audit, results(fake).folder());
    fake.audit(read).unwrap().unwrap().report
}

/// The lines on which the standing results of today's code replace `1` with `0`.
fn lowered(fake: &FakeProject) -> Vec<usize> {
    let mut mutants = of_today(fake).mutants;
    mutants.retain(|it| it.mutant.original == "1" && it.mutant.replacement == "0");
    mutants.iter().map(|it| it.mutant.line).collect()
}

#[test]
fn a_verdict_passes_only_to_a_mutant_that_the_mutators_of_its_run_make() {
    for (mutators, lines) in [("default", vec![3]), ("integer,range", vec![3]), ("all", vec![2, 3])]
    {
        let mut fake = default_project(BOUND);
        run_with_flag(&fake, mutators);
        fake.edit("src/a.rs", "n < 1", "n.abs() < 1").edit("src/a.rs", "log", "warn");
        // The project's own mutators must not stand in for those of the run.
        fake.write("redden.toml", "mutators = ['boundary']");
        run_with_flag(&fake, "range");
        assert_eq!(lowered(&fake), lines);
        run(fake.edit("src/a.rs", "abs", "ilog2"));
        assert_eq!(lowered(&fake), lines);
    }
}

#[test]
fn a_verdict_goes_when_its_mutators_no_longer_make_its_edit() {
    let mut fake = default_project(BOUND);
    run(&fake);
    assert_eq!(lowered(fake.edit("src/a.rs", "n < 1", "n == 1")), [0; 0]);
}

#[test]
fn a_verdict_of_wide_mutators_does_not_take_the_only_heir_of_another() {
    let mut fake = default_project("fn fee(n: u8) {\n log(1);\n check(n < 1);\n}\n");
    run_with_flag(&fake, "all");
    run(&fake);
    fake.write("src/a.rs", "fn fee(n: u8) {\n check(n.abs() < 1);\n warn(1);\n}\n");
    let standing = of_today(&fake);
    let on_the_bound =
        standing.mutants.iter().find(|it| it.mutant.name.contains("2:18: replace 1 with 0"));
    let memory = standing.standing.as_ref().unwrap();
    assert_eq!(memory.choices_of(&on_the_bound.unwrap().mutant.id).len(), 2);
    assert_eq!(lowered(&fake), [2, 3]);
}

#[test]
fn one_run_with_narrower_mutators_costs_no_verdict_after_an_edit() {
    for mutators in [Some(OWN_CHOICE.to_owned()), None] {
        let mut fake = default_project("fn fee(n: u8) -> u8 { n + 3 }");
        let before = Report { mutators, ..fake.run() };
        update_by_merge(&results(&fake), &before, &Shard::default(), None).unwrap();
        run_with_flag(&fake, "classic");
        // `classic` leaves an unsafe function alone.
        let after = of_today(fake.edit("src/a.rs", "fn", "unsafe fn"));
        assert_eq!(after.mutants.len(), before.mutants.len());
    }
}

#[test]
fn a_verdict_of_unknown_mutators_follows_its_own_edit_and_is_guessed_within_the_project_s_own() {
    let after_an_edit = |mutators: &str, recorded: Option<&str>| {
        let mut fake = default_project(BOUND);
        let mut report = fake.write("redden.toml", &format!("mutators = ['{mutators}']")).run();
        report.mutators = recorded.map(String::from);
        update_by_merge(&results(&fake), &report, &Shard::default(), None).unwrap();
        lowered(fake.write("redden.toml", "").edit("src/a.rs", "n < 1", "n.abs() < 1"))
    };
    for recorded in [None, Some("default,a-rule-that-is-gone")] {
        assert_eq!(after_an_edit("default", recorded), [3]);
        assert_eq!(after_an_edit("all", recorded), [2, 3]);
    }
}

#[test]
fn a_whole_run_drops_what_its_mutators_no_longer_make_unless_others_have_listed_it() {
    for (other_mutators, lines) in [("boundary", vec![]), ("integer", vec![3])] {
        let mut fake = default_project(BOUND);
        run(&fake);
        run_with_flag(&fake, other_mutators);
        fake.write("redden.toml", "mutators = ['default', '-integer']");
        run(&fake);
        assert_eq!(lowered(&fake), lines);
    }
}

#[test]
fn a_flag_that_changes_what_the_mutators_make_drops_nothing() {
    let fake = default_project("fn fee() -> Result<u8, E> { Ok(2) }");
    let with_an_error_value = run_with(&fake, |audit| {
        audit.settings.catalog.error_values = vec!["E::Late".into()];
        audit.catalog = Catalog::new(&[], audit.settings.catalog.clone()).unwrap();
    });
    assert!(with_an_error_value.mutants.len() > fake.run().mutants.len());
    assert_eq!(files(&run(&fake)), files(&with_an_error_value));
}

#[test]
fn a_narrow_report_that_an_unfiltered_command_stores_again_drops_nothing() {
    let mut fake = default_project(BOUND);
    run(&fake);
    fake.request.filters.files = vec!["lib.rs".into()];
    let narrow = fake.run();
    fake.request.filters.files.clear();
    fake.audit(|audit| update(audit, &results(&fake), &narrow, Origin::Run, None)).unwrap();
    assert_eq!(lowered(&fake), [3]);
}

#[test]
fn only_the_project_s_own_settings_take_a_file_or_a_suite_out() {
    let mut fake = fake_project();
    fake.set("[[suite]]\nlanguage = 'python'\nfiles = ['*.py']\ncommand = ['python3']");
    run(fake.write("b.py", "def f(a):\n  return a > 1\n"));
    fake.write("redden.toml", "mutators = ['boundary']\nfiles = ['src/lib.rs']");
    let standing = run_with(&fake, |audit| audit.has_own_settings = false);
    assert_eq!(files(&standing), ["b.py", "src/a.rs", "src/lib.rs"]);
    assert_eq!(files(&run(&fake)), ["src/lib.rs"]);
}

#[test]
fn a_test_that_is_gone_is_listed_until_no_verdict_names_it() {
    let tests =
        |standing: Report| Vec::from_iter(standing.tests.iter().map(|it| it.name.to_string()));
    let mut fake = fake_project();
    run(fake.edit("src/lib.rs", "#[test]", "#[test] fn idle() {}\n#[test]"));
    fake.edit("src/lib.rs", "#[test] fn idle() {}", "").edit("src/lib.rs", "fn t(", "fn u(");
    fake.script = vec![("", green("u"))];
    fake.request.filters.files = vec!["lib.rs".into()];
    assert_eq!(tests(run(&fake)), ["t", "u"]);
    fake.request.filters.files.clear();
    assert_eq!(tests(run(&fake)), ["u"]);
}

#[test]
fn a_survivor_of_a_function_that_is_moved_and_edited_stays_and_is_stale() {
    let mut fake = fake_project();
    run(&fake);
    fake.delete("src/a.rs").write("src/b.rs", &FEE.replace("log", "warn"));
    fake.request.filters.files = vec!["lib.rs".into()];
    let standing = run(&fake);
    assert_eq!((files(&standing), stale(&standing)), (vec!["src/b.rs", "src/lib.rs"], 1));
}

/// The standing results after a merge of the only shard that has reported.
fn merge(fake: &mut FakeProject) -> Report {
    let mut report = fake.sharded().run();
    let shard = report.shard.take().unwrap();
    update_by_merge(&results(fake), &report, &shard, None).unwrap();
    read_standing(results(fake).folder()).unwrap().unwrap()
}

#[test]
fn a_merge_drops_what_is_gone_or_what_the_settings_leave_out_and_nothing_that_a_flag_does() {
    let after = |change: fn(&mut FakeProject)| {
        let mut fake = fake_project();
        merge(&mut fake);
        change(&mut fake);
        files(&merge(&mut fake)).join(" ")
    };
    assert_eq!(after(|fake| _ = fake.delete("src/a.rs")), "src/lib.rs");
    assert_eq!(after(|fake| _ = fake.set("exclude-files = ['src/a.rs']")), "src/lib.rs");
    assert_eq!(after(|fake| _ = fake.set("exclude-names = ['in fee']")), "src/lib.rs");
    let by_flag = |fake: &mut FakeProject| fake.request.filters.files = vec!["lib.rs".into()];
    assert_eq!(after(by_flag), "src/a.rs src/lib.rs");
}

#[test]
fn a_whole_run_drops_the_mutants_of_a_rule_that_has_changed_unless_other_settings_had_it() {
    let rule = |replacement: &str| {
        format!(
            "[[catalog.rules]]\nname = 'undo'\npattern = 'done()'\nreplacement = '{replacement}'\n\
             example = {{ before = 'done()', after = '{replacement}' }}\nadvice = 'Check it.'"
        )
    };
    for (was_own, settings, kept) in [
        (true, rule("undo()"), 1),
        (true, rule("redo()"), 0),
        (true, String::new(), 0),
        (false, String::new(), 1),
    ] {
        let mut fake = fake_project();
        run_with(fake.write("redden.toml", &rule("undo()")), |audit| {
            audit.has_own_settings = was_own;
            audit.settings.mutators = vec!["all".into()];
            let config = audit.settings.catalog.clone();
            audit.catalog = Catalog::new(&audit.settings.mutators, config).unwrap();
        });
        let standing = run(fake.write("redden.toml", &settings));
        let undoings = standing.mutants.iter().filter(|it| it.mutant.replacement == "undo()");
        assert_eq!(undoings.count(), kept, "{settings}");
    }
}

#[test]
fn a_stale_verdict_goes_when_its_own_build_no_longer_compiles_it() {
    for (text, survivors) in [(FEE.to_owned(), 2), (FEE.replace("log", "warn"), 1)] {
        let mut fake = fake_project();
        run(&fake);
        fake.script.insert(0, ("in fee", Verdict::untried(UntriedCause::NotBuilt, "").into()));
        assert_eq!(run(fake.write("src/a.rs", &text)).summary.survived, survivors);
    }
}

#[test]
fn a_script_keeps_its_verdicts_while_it_is_half_typed() {
    let script = "def f(a):\n  return a > 1\n";
    let mut fake = fake_project();
    fake.set("[[suite]]\nlanguage = 'python'\nfiles = ['*.py']\ncommand = ['python3']");
    run(fake.write("b.py", script));
    run(fake.write("b.py", "def f(a:\n  return (\n"));
    merge(&mut fake);
    let standing = of_today(fake.write("b.py", script));
    assert_eq!((files(&standing)[0], stale(&standing)), ("b.py", 0));
}

/// Stores one survivor in a file of this name, as a command would.
fn store_survivor(results: &Results, file: &str) -> Result<(), Error> {
    let mut report = fixtures::report([fixtures::survived()]);
    report.mutants[0].mutant = fixtures::mutant(file, 1);
    update_by_merge(results, &report, &Shard::default(), None).map(drop)
}

#[test]
fn what_another_command_has_stored_since_this_one_read_them_is_kept() {
    let fake = fake_project();
    run(&fake);
    let results = results(&fake);
    let command = |audit: &mut Audit<'_>| {
        let known = read_for_today(audit, results.folder())?;
        store_survivor(&results, "other.rs")?;
        update(audit, &results, &audit.run()?, Origin::Run, known)
    };
    assert_eq!(fake.audit(command).unwrap().len(), 1);
    let standing = read_standing(results.folder()).unwrap().unwrap();
    assert_eq!(files(&standing), ["other.rs", "src/a.rs", "src/lib.rs"]);
}

/// In a child of the test below, this names the folder of results.
const WRITER: &str = "REDDEN_TEST_STANDING_WRITER";

/// Names each survivor once it is stored. With no reader left, that fails and ends the process.
fn store_until_killed(folder: &str) {
    let results = Results::create(folder.into()).unwrap();
    for number in 0.. {
        let file = format!("{}-{number}.rs", std::process::id());
        store_survivor(&results, &file).unwrap();
        std::io::stdout().write_all(format!("\nstored {file}\n").as_bytes()).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn two_writers_that_are_killed_at_any_moment_lose_nothing_that_they_had_stored() {
    if let Ok(folder) = std::env::var(WRITER) {
        return store_until_killed(&folder);
    }
    let name = "two_writers_that_are_killed_at_any_moment";
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    let mut stored = Vec::new();
    for round in 0..20 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.arg(name).env(WRITER, folder).stdout(Stdio::piped());
        let mut writers = [(); 2].map(|()| command.spawn().unwrap());
        let mut outputs = writers.each_mut().map(|writer| {
            let lines = BufReader::new(writer.stdout.take().unwrap()).lines();
            lines.filter_map(|line| Some(line.unwrap().strip_prefix("stored ")?.to_owned()))
        });
        for output in &mut outputs {
            stored.push(output.next().expect("a writer can store, whatever the last ones left"));
        }
        for writer in &mut writers {
            // The pause only varies the moment. Nothing that is asserted depends on it.
            std::thread::sleep(std::time::Duration::from_micros(round * 370));
            writer.kill().unwrap();
            writer.wait().unwrap();
        }
        stored.extend(outputs.into_iter().flatten());
        let standing = read_standing(folder).unwrap().unwrap();
        let files = files(&standing);
        let lost = Vec::from_iter(stored.iter().filter(|file| !files.contains(&file.as_str())));
        assert!(lost.is_empty(), "round {round} has lost {lost:?}");
    }
}
