//! Where a case applies, and what each verdict makes of it.

use expect_test::expect;
use redden_model::{InconclusiveCause, Judgement, Kill, KillCause, Report, UntriedCause, Verdict};
use redden_runner::Detail;

use super::fake_project::{FakeProject, findings, names, rules, tables};
use super::script::*;

const LIB: &str = "fn add(n: u8) {\n if n > 9 { long() }\n if n == 0 { empty() }\n}\n\
                   // @invariant a: b\nfn take(n: u8) {\n if n == 0 { none() }\n}\n";

/// `more` holds further keys, and may not repeat one.
fn case(name: &str, original: &str, more: &str) -> String {
    let defaults = [("file", "src/lib.rs"), ("replacement", "false"), ("expect", name)];
    let kept = defaults.iter().filter(|(key, _)| !more.contains(key));
    let kept: String = kept.map(|(key, value)| format!("{key} = '{value}'\n")).collect();
    format!("[[case]]\nname = '{name}'\noriginal = \"{original}\"\n{kept}{more}\n")
}

fn fake(cases: &[String]) -> FakeProject {
    let mut fake = FakeProject::new("boundary", LIB);
    fake.write("redden-cases.toml", &cases.concat());
    fake
}

fn gate(fake: &FakeProject) -> Report {
    fake.audit(|audit| audit.cases(None)).unwrap()
}

fn said(test: &str, message: &str) -> Kill {
    kill(test, KillCause::Assertion, message, "")
}

fn fails(kills: &[Kill]) -> Judgement {
    Verdict::killed(kills.into()).unwrap().into()
}

#[test]
fn the_red_that_shows_the_expected_text_comes_first() {
    let mut fake = fake(&[case("Long", "n > 9", "")]);
    let printed = kill("c", KillCause::Panic, "no", "it is Long");
    fake.script = vec![("", fails(&[said("a", "no"), said("b", "no"), printed]))];
    let report = gate(&fake);
    expect![[r#"
        Cases: case | verdict | red
          Long | killed-by-test/panic | c, a, b
        Cases are chosen by hand, so this score is not that of an audit.
    "#]]
    .assert_eq(&tables(&report));
    assert_eq!(names(&report), "src/lib.rs:2:5: case \"Long\" in add\n");
    let entry = &report.mutants[0];
    assert!(entry.judgement.verdict.kills().iter().all(|kill| kill.output.is_empty()));
    assert_eq!((&*report.command, &*entry.mutant.mutator), ("cases", "case"));
    assert_eq!((rules(&report).len(), report.gate), (0, Some(redden_model::Gate::Pass)));
    assert_eq!(fake.jobs.borrow()[0].options.detail, Detail::Transcript);
}

#[test]
fn every_other_verdict_is_a_finding() {
    let names = ["Survives", "Uncompiled", "Harness", "Flaky", "Budget", "Elsewhere"];
    let mut cases = names.map(|name| case(name, "n > 9", "")).to_vec();
    cases.push(case("Broken", "n > 9", "replacement = 'n >'"));
    cases.push(case("Marked", "n == 0", "function = 'take'"));
    let mut fake = fake(&cases);
    fake.script = vec![
        ("Survives", green("t")),
        ("Uncompiled", uncompiled()),
        ("Harness", inconclusive(InconclusiveCause::Harness)),
        ("Flaky", inconclusive(InconclusiveCause::Flaky)),
        ("Elsewhere", fails(&[said("t", "overflow")])),
        ("", untried(UntriedCause::Budget)),
    ];
    let report = gate(&fake);
    expect![[r#"
        blocker case-killed-by-compiler: Uncompiled (src/lib.rs:2)
          The edit does not compile: mismatched types
          The case shows nothing about the tests.
          Make `replacement` compile.
        blocker case-rejected: Broken (src/lib.rs:2)
          The edit was never run: unexpected end of input, expected curly braces.
          The case shows nothing about the tests.
          Make `replacement` a change that parses.
        blocker case-survived: Survives (src/lib.rs:2)
          Every test stays green.
          The tests do not notice a fault that they are declared to catch.
          Add a test that fails with `Survives`.
        blocker case-unjudged: Marked (src/lib.rs:7)
          It has no verdict: the reason.
          The case shows nothing about the tests.
          Remove that cause, and run again.
        blocker case-wrong-reason: Elsewhere (src/lib.rs:2)
          Expected `Elsewhere`, and saw `t` fail with: overflow
          The red does not show that the intended check works.
          Make the test check for this very fault, or correct `expect`.
        blocker case-wrong-reason: Harness (src/lib.rs:2)
          It ended before any test judged: what was seen
          The red does not show that the intended check works.
          Make `replacement` something that the tests can run.
        major case-unjudged: Budget (src/lib.rs:2)
          It has no verdict: the reason.
          The case shows nothing about the tests.
          Remove that cause, and run again.
        major case-unjudged: Flaky (src/lib.rs:2)
          It has no verdict: what was seen.
          The case shows nothing about the tests.
          Remove that cause, and run again.
    "#]]
    .assert_eq(&findings(&report));
    assert!(tables(&report).contains("Elsewhere | inconclusive/wrong-reason"));
}

#[test]
fn the_named_test_must_be_the_one_that_shows_it() {
    let mut fake = fake(&[case("Long", "n > 9", "test = 'own'")]);
    let mut message = |kills: &[Kill]| {
        fake.script = vec![("", fails(kills))];
        gate(&fake).findings.remove(0).message
    };
    expect!["Expected `Long` from `own`, and saw `tests::own` fail with: Short"]
        .assert_eq(&message(&[said("a", "Long"), said("tests::own", "Short")]));
    expect!["Expected `Long` from `own`, and saw `a` fail with: Long"]
        .assert_eq(&message(&[said("a", "Long"), said("b", "Long")]));
}

#[test]
fn a_case_that_trips_another_text_or_test_is_badly_isolated() {
    let mut fake = fake(&[
        case("Long", "n > 9", "test = 'own'"),
        case("TooLong", "long()", ""),
        case("Lon", "empty()", ""),
        case("Empty", "n == 0", "function = 'add'"),
        case("Absent", "none()", ""),
    ]);
    fake.script = vec![("", fails(&[said("stranger", "TooLong"), said("own", "Long, Empty")]))];
    fake.request.filters.names = vec!["\"Long\"".into()];
    expect![[r#"
        major case-badly-isolated: Long (src/lib.rs:2)
          It also trips `Empty`, which case "Empty" expects; the test `stranger`.
          Its red may come of another check than the one that it is meant for.
          Narrow the edit, or make each test check one thing.
    "#]]
    .assert_eq(&findings(&gate(&fake)));
}

#[test]
fn a_case_that_no_longer_matches_says_why() {
    let report = gate(&fake(&[
        case("a", "n > 9", "file = 'src/lob.rs'"),
        case("b", "n > 9", "function = 'sub'"),
        case("c", "n > 9", "function = 'take'"),
        case("d", "n == 0", ""),
    ]));
    expect![[r#"
        blocker case-stale: a (src/lob.rs)
          It no longer matches the source: no target or suite holds src/lob.rs; did you mean `src/lib.rs`?
          The case shows nothing about the tests.
          Bring the case up to date in redden-cases.toml, or delete it.
        blocker case-stale: b (src/lib.rs)
          It no longer matches the source: src/lib.rs has no function `sub`.
          The case shows nothing about the tests.
          Bring the case up to date in redden-cases.toml, or delete it.
        blocker case-stale: c (src/lib.rs)
          It no longer matches the source: `n > 9` is not in `take`.
          The case shows nothing about the tests.
          Bring the case up to date in redden-cases.toml, or delete it.
        blocker case-stale: d (src/lib.rs)
          It no longer matches the source: `n == 0` is in src/lib.rs 2 times; quote more, or name a `function`.
          The case shows nothing about the tests.
          Bring the case up to date in redden-cases.toml, or delete it.
    "#]].assert_eq(&findings(&report));
    assert!(tables(&report).contains("\n  a | stale |\n"));
}

#[test]
fn line_ends_and_the_spelling_of_the_path_make_no_difference() {
    let more = "file = '.\\src\\lib.rs'\nreplacement = \"false\\r\\n\"";
    let mut fake = fake(&[case("a", "long() }\\n if", &more.replace("false", "} if"))]);
    let edit = |fake: &FakeProject| {
        let mutant = gate(fake).mutants.remove(0).mutant;
        [mutant.original, mutant.replacement]
    };
    assert_eq!(edit(&fake), ["long() }\n if", "} if\n"]);
    fake.write("src/lib.rs", &LIB.replace('\n', "\r\n"));
    assert_eq!(edit(&fake), ["long() }\r\n if", "} if\r\n"]);
}

#[test]
fn filters_and_samples_hold_for_cases() {
    let gone = case("c", "x", "file = 'gone.rs'");
    let mut fake = fake(&[case("a", "n > 9", ""), case("b", "long()", ""), gone]);
    let report = gate(fake.set("sample = 1\nexclude-files = ['gone.rs']"));
    assert_eq!((report.summary.untried, report.tables[0].rows.len()), (1, 2));
}

#[test]
fn a_file_of_cases_that_cannot_work_is_refused() {
    let refusal = |cases: &[String]| fake(cases).refusal(|audit| audit.cases(None));
    let empty =
        "ROOT/redden-cases.toml: case \"a\" has an empty `original` or `expect`; fill it in";
    assert_eq!(refusal(&[case("a", "", "")]), empty);
    assert_eq!(refusal(&[case("a", "n", "expect = ' '")]), empty);
    expect![[r#"ROOT/redden-cases.toml: two cases are called "a"; rename one"#]]
        .assert_eq(&refusal(&[case("a", "n", ""), case("a", "n", "")]));
    expect!["nowhere.toml: there are no cases; write a [[case]] with name, file, original, replacement and expect"].assert_eq(&fake(&[]).refusal(|audit| audit.cases(Some("nowhere.toml".into()))));
}

#[test]
fn two_cases_may_make_one_edit_and_each_path_is_tidied() {
    let mut fake = fake(&["a", "b"].map(|name| case(name, "n > 9", "file = './src/lib.rs'")));
    let ids = Vec::from_iter(gate(&fake).mutants.into_iter().map(|it| it.mutant.id));
    assert!(ids.len() == 2 && ids[0] != ids[1], "{ids:?}");
    assert!(fake.sharded().refusal(|audit| audit.cases(None)).contains("can be sharded"));
}

#[test]
fn another_case_is_named_by_its_text_and_its_name() {
    let mut fake = fake(&[case("Long", "n > 9", ""), case("b", "empty()", "expect = 'Void'")]);
    fake.script = vec![("", fails(&[said("t", "Long, Void")]))];
    assert!(findings(&gate(&fake)).contains("It also trips `Void`, which case \"b\" expects."));
}
