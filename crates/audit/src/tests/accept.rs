//! Accepting a survivor, and each way in which an acceptance lapses.

use expect_test::expect;
use redden_model::{AcceptanceKind, UntriedCause};

use super::fake_project::{FakeProject, findings, rules, without_ids};
use super::script::*;
use crate::AcceptRequest;

const LIB: &str = "src/lib.rs";

fn request(guard: Option<&str>) -> AcceptRequest {
    let kind = guard.map_or(AcceptanceKind::KnownGap, |_| AcceptanceKind::Equivalent);
    AcceptRequest { kind, reason: "why".into(), guard: guard.map(String::from) }
}

impl FakeProject {
    /// The id of the first mutant whose name holds `text`.
    pub(super) fn id(&self, text: &str) -> String {
        let all = self.audit(|audit| audit.list()).unwrap();
        all.iter().find(|it| it.mutant.name.contains(text)).unwrap().mutant.id.to_string()
    }

    pub(super) fn accept(&mut self, text: &str, guard: Option<&str>) -> &mut Self {
        let id = self.id(text);
        self.audit(|audit| audit.accept(&[&id], None, request(guard))).unwrap();
        self
    }
}

fn adult() -> FakeProject {
    let lib = "fn adult(age: u8) -> bool {\n log();\n age > 17\n}\nfn ages() { 1 }\n\
               mod tests { #[test] fn ages() { adult(30) } #[test] fn rest() { 2 } }";
    let mut fake = FakeProject::new("boundary", lib);
    fake.write(
        "other/src/lib.rs",
        "#[test] fn far() {} mod m { #[test] #[ignore] fn ages() { 3 } }",
    );
    fake.script = vec![("", green("tests::ages"))];
    fake
}

fn accepted() -> FakeProject {
    let mut fake = adult();
    fake.accept(">=", Some("ages"));
    fake
}

#[test]
fn the_file_is_as_users_have_stored_it() {
    let text = fs_err::read_to_string(accepted().root().join("redden-accepted.toml")).unwrap();
    expect![[r##"
        # Survivors that were looked at and may stand. Written by `cargo redden accept`.
        # An entry lapses when its function or its guard changes.

        [[accepted]]
        id = "0fbbc00ba9e9b61c"
        name = "src/lib.rs:3:6: replace > with >= in adult"
        file = "src/lib.rs"
        kind = "equivalent"
        reason = "why"
        guard = "tests::ages"
        function-digest = "a4183ac5d58a7732b306ebeee42b67c9"
        guard-digest = "a34da15f2f408b1f"
        identity = "10e9be7aa9e6390e"
    "##]]
    .assert_eq(&text);
}

#[test]
fn an_acceptance_outlives_edits_of_other_code_and_other_tests() {
    let mut fake = accepted();
    fake.edit(LIB, "{ 1 }", "{ 9 }").edit(LIB, "{ 2 }", "{ 9 }").edit(LIB, "log", "/**/ log");
    let mut report = fake.edit("other/src/lib.rs", "{ 3 }", "{ 9 }").run();
    assert_eq!(report.findings, []);
    expect![[r#"
        Some(
            Acceptance {
                kind: Equivalent,
                reason: "why",
                guard: Some(
                    TestName(
                        "tests::ages",
                    ),
                ),
            },
        )
    "#]]
    .assert_debug_eq(&report.mutants.remove(0).accepted);
}

#[test]
fn it_lapses_when_its_function_or_its_guard_changes() {
    let after = |old, new| {
        let report = accepted().edit(LIB, old, new).run();
        assert!(report.mutants[0].is_open());
        findings(&report)
    };
    expect![[r#"
        major acceptance-lapsed: ID (src/lib.rs)
          The acceptance of "src/lib.rs:3:6: replace > with >= in adult" has lapsed: its function has changed.
          The survivor counts as unaccepted again.
          Check that the reason still holds, then run `cargo redden accept ID` again.
    "#]].assert_eq(&after("log()", "warn()"));
    assert!(after("adult(30)", "").contains("lapsed: its guard `tests::ages` has changed."));
    let ignored = after("#[test]", "#[test] #[ignore]");
    assert!(ignored.contains("its guard `tests::ages` is gone, or no longer runs."));
}

#[test]
fn it_is_no_longer_needed_once_its_mutant_is_killed_or_gone() {
    let mut fake = accepted();
    fake.script = vec![("", red("t"))];
    expect![[r#"
        minor acceptance-lapsed: ID (src/lib.rs)
          The acceptance of "src/lib.rs:3:6: replace > with >= in adult" has lapsed: the mutant is now killed.
          The entry excuses nothing any more.
          Run `cargo redden accept --prune` to take it out.
    "#]].assert_eq(&findings(&fake.run()));
    fake.script = vec![("", uncompiled())];
    assert!(findings(&fake.run()).contains("the mutant is now killed"));
    assert!(findings(&fake.edit(LIB, "> 17", "> 18").run()).contains("the mutant is gone"));
}

#[test]
fn a_mutant_that_was_not_judged_or_not_selected_keeps_its_acceptance() {
    let mut fake = accepted();
    fake.script = vec![("", untried(UntriedCause::Budget))];
    assert_eq!(rules(&fake.run()), [""; 0]);
    assert_eq!(rules(&fake.edit("redden.toml", "boundary", "body").run()), [""; 0]);
}

#[test]
fn a_later_mutant_is_marked_whatever_became_of_the_earlier_ones() {
    let mut fake = FakeProject::new("boundary", "fn f() { a > 1; a > 2; a > 3; a > 4; }");
    fake.script = vec![("", green("t"))];
    fake.accept(":19:", None).accept(":26:", None).accept(":33:", None);
    fake.script.insert(0, (":19:", untried(UntriedCause::Budget)));
    let marks = Vec::from_iter(fake.run().mutants.iter().map(|it| it.accepted.is_some()));
    assert_eq!(marks, [false, false, true, true]);
}

#[test]
fn in_a_suite_it_holds_to_the_tokens_of_its_function() {
    let mut fake = FakeProject::new("boundary", "");
    fake.set("[[suite]]\nlanguage = 'python'\nfiles = ['*.py']\ncommand = ['python3']");
    fake.write("a.py", "def f(a):\n  log()\n  return a > 1\n\ndef g():\n  pass\n");
    fake.script = vec![("", green(""))];
    fake.accept(">=", None).edit("a.py", "pass", "f(1)");
    assert_eq!(fake.run().findings, []);
    assert!(findings(&fake.edit("a.py", "log", "warn").run()).contains("function has changed"));
}

#[test]
fn only_a_survivor_with_a_reason_can_be_accepted() {
    let mut fake = adult();
    let id = fake.id(">=");
    let silent = AcceptRequest { reason: " ".into(), ..request(None) };
    assert_eq!(
        fake.refusal(|audit| audit.accept(&[&id], None, silent)),
        "the reason is empty; say why the mutant may survive"
    );
    fake.script.clear();
    assert_eq!(
        without_ids(fake.refusal(|audit| audit.accept(&[&id], None, request(None)))),
        "only a survivor can be accepted, and ID is killed-by-test/assertion"
    );
}

#[test]
fn entries_that_are_not_tables_are_refused() {
    let mut fake = adult();
    let id = fake.write("redden-accepted.toml", "accepted = []").id(">=");
    assert_eq!(
        fake.refusal(|audit| audit.accept(&[&id], None, request(None))),
        "ROOT/redden-accepted.toml: write each entry as an [[accepted]] table"
    );
}

#[test]
fn each_acceptance_that_has_lapsed_is_named() {
    let mut fake = FakeProject::new("boundary", "fn f() { a > 1; a > 2; }");
    fake.script = vec![("", green("t"))];
    fake.accept(":12:", None).accept(":19:", None).script.clear();
    assert_eq!(fake.run().findings.len(), 2);
}

#[test]
fn a_mutant_that_only_all_proposes_can_be_accepted_by_its_id() {
    let mut fake = FakeProject::new("all", "fn f() -> ! { a | b }");
    fake.script = vec![("", green("t"))];
    let id = fake.id("with ^");
    fake.edit("redden.toml", "all", "default");
    assert_eq!(
        fake.audit(|audit| audit.accept(&[&id], None, request(None))).unwrap().0[0].replacement,
        "^"
    );
}

#[test]
fn several_are_judged_in_one_job_and_recorded_all_or_none() {
    let mut fake = FakeProject::new("boundary", "fn f() { a > 1; a > 2; a > 3; }");
    fake.script = vec![(":26:", red("t")), ("", green("t"))];
    let [first, second, killed] = [":12:", ":19:", ":26:"].map(|place| fake.id(place));
    let accepted = || fake.run().mutants.iter().filter(|it| it.accepted.is_some()).count();
    let refusal = fake.refusal(|audit| audit.accept(&[&first, &killed], None, request(None)));
    assert_eq!((refusal.contains(&killed), accepted()), (true, 0));
    let ids = [&*second, &first, &first[..8]];
    let (mutants, _) = fake.audit(|audit| audit.accept(&ids, None, request(None))).unwrap();
    assert_eq!(Vec::from_iter(mutants.iter().map(|it| it.column)), [12, 19]);
    assert_eq!(fake.jobs.take().len(), 1);
    assert_eq!(accepted(), 2);
}
