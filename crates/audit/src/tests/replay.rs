//! Finding one mutant again, and putting its new verdict into the last report.

use expect_test::expect;
use redden_model::{Gate, Report};

use super::fake_project::{FakeProject, names, without_ids};
use super::script::*;
use crate::commands::replay::amend;
use crate::{Audit, Error, ReplayRequest};

const LIB: &str = "src/lib.rs";

/// The report of a replay, less the survivors that were judged with the named one.
pub(super) fn replay_one(
    audit: &Audit<'_>,
    id: &str,
    last: Option<&Report>,
) -> Result<Report, Error> {
    let request = ReplayRequest { ids: vec![id.into()], takes_survivors: false };
    let replayed = audit.replay(&request, last.as_slice())?;
    let mut report = std::rc::Rc::unwrap_or_clone(replayed.report);
    report.mutants.retain(|it| replayed.named.contains(&it.mutant.id));
    report.count_verdicts();
    Ok(report)
}

fn fake_project() -> (FakeProject, Report, String) {
    let mut fake = FakeProject::new("boundary", "fn f() { a > 1; a > 2; }\n#[test] fn b() {}");
    fake.script = vec![("", green("b"))];
    let last = fake.run();
    let id = fake.id(":19:");
    (fake, last, id)
}

#[test]
fn a_mutant_is_found_where_it_has_moved_with_or_without_a_report() {
    let (mut fake, last, id) = fake_project();
    fake.edit(LIB, "a > 2", "\n// redden: skip -- noise\na > 2");
    for last in [Some(&last), None] {
        let report =
            fake.audit(|audit| replay_one(audit, &format!(" {}", &id[..6]), last)).unwrap();
        assert_eq!(names(&report), "src/lib.rs:3:3: replace > with >= in f\n");
        assert_eq!((&*report.command, report.summary.survived), ("replay", 1));
    }
}

#[test]
fn a_mutant_that_is_gone_or_never_was_is_refused() {
    let (mut fake, last, id) = fake_project();
    expect!["no mutant's id starts with `xyz`; `cargo redden list` shows them"]
        .assert_eq(&fake.refusal(|audit| replay_one(audit, "xyz", Some(&last))));
    fake.edit(LIB, "> 2", "> 3");
    expect!["mutant ID (src/lib.rs:1:19: replace > with >= in f) is gone, because its code has changed; run `cargo redden` again"].assert_eq(&without_ids(fake.refusal(|audit| replay_one(audit, &id, Some(&last)))));
}

#[test]
fn an_edit_from_outside_the_catalog_stands_while_its_file_does() {
    let (mut fake, ..) = fake_project();
    let case = |name, replacement| {
        format!(
            "[[case]]\nname = '{name}'\nfile = 'src/lib.rs'\noriginal = 'a > 1'\n\
             replacement = '{replacement}'\nexpect = 'x'\n"
        )
    };
    fake.write("redden-cases.toml", &(case("sound", "true") + &case("broken", "a >")));
    let last = fake.audit(|audit| audit.cases(None)).unwrap();
    fake.script.clear();
    let replayed = |at: usize| {
        let id = last.mutants[at].mutant.id.as_str();
        let report = fake.audit(|audit| replay_one(audit, id, Some(&last))).unwrap();
        report.mutants[0].judgement.verdict.words().0
    };
    assert_eq!([replayed(0), replayed(1)], ["killed-by-test", "rejected"]);
}

#[test]
fn the_new_verdict_goes_into_the_last_run_once() {
    let (mut fake, mut last, id) = fake_project();
    last.mutants[1].old = true;
    let same = fake.audit(|audit| replay_one(audit, &id, None)).unwrap();
    assert!(amend(&mut last, &same) && last.mutants[1].old);
    fake.edit(LIB, "#[test]", "#[test] fn a() {} #[test]").script.clear();
    let replayed = fake.audit(|audit| replay_one(audit, &id, None)).unwrap();
    assert!(amend(&mut last, &replayed) && !last.mutants[1].old);
    assert_eq!((last.summary.survived, last.summary.killed_by_test), (1, 1));
    assert_eq!(Vec::from_iter(last.tests.iter().map(|it| it.name.as_str())), ["a", "b"]);
    assert_eq!(last.notes, ["Some verdicts were renewed by `replay` after this run."]);
}

#[test]
fn a_gate_an_interrupted_replay_or_a_run_without_the_mutant_is_not_amended() {
    let (fake, mut last, id) = fake_project();
    let replayed = fake.audit(|audit| replay_one(audit, &id, None)).unwrap();
    assert!(!amend(&mut Report { gate: Some(Gate::Pass), ..last.clone() }, &replayed));
    assert!(!amend(&mut last, &Report { complete: false, ..replayed.clone() }));
    last.mutants.pop();
    assert!(!amend(&mut last, &replayed));
}

#[test]
fn a_replay_waits_ten_times_longer_than_the_run_after_it() {
    let (fake, _, id) = fake_project();
    fake.audit(|audit| replay_one(audit, &id, None).and_then(|_| audit.run())).unwrap();
    let factors = Vec::from_iter(fake.jobs.borrow().iter().map(|it| it.options.time_factor));
    assert_eq!(factors, [10.0, 1.0]);
}

#[test]
fn a_replay_builds_as_the_run_did() {
    let (mut fake, _, id) = fake_project();
    let settings = "no-default-features = true\nmin-timeout = '1m'";
    let mut last = fake.set(settings).run();
    fake.edit("redden.toml", settings, "");
    let replayed = fake.audit(|audit| replay_one(audit, &id, Some(&last))).unwrap();
    let options = fake.jobs.borrow().last().unwrap().options.clone();
    assert_eq!(options.cargo_args, ["--no-default-features"]);
    assert_eq!(options.min_timeout.as_secs(), 60);
    assert!(amend(&mut last, &replayed));
}

#[test]
fn the_verdict_of_another_build_does_not_go_into_the_run_s_report() {
    let (mut fake, mut last, id) = fake_project();
    fake.set("all-features = true");
    let replayed = fake.audit(|audit| replay_one(audit, &id, None)).unwrap();
    assert!(!amend(&mut last, &replayed));
}
