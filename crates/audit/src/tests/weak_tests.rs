//! The rules of `tests`.

use expect_test::expect;
use redden_model::{EngineKind, Gate, Judgement, Report, Test, UntriedCause};
use redden_runner::Detail;

use super::fake_project::{FakeProject, findings, rules, tables};
use super::script::*;
use crate::source::code;

fn gate(fake: &FakeProject) -> Report {
    fake.audit(|audit| audit.weak_tests()).unwrap()
}

fn sums() -> FakeProject {
    let lib = "fn sum(n: u8) {\n n > 1;\n}\nfn check(n: u8) {\n n > 2;\n}\n";
    let mut fake = FakeProject::new("boundary,body", lib);
    fake.write("tests/a.rs", "#[test]\nfn smoke() {}\n#[test]\nfn t() {}\n#[test]\nfn u() {}");
    fake
}

#[test]
fn a_test_that_kills_only_by_panics_of_the_code_asserts_nothing() {
    let mut fake = sums();
    fake.script = vec![(":2:4", panics("smoke")), ("", red_but("t", "smoke"))];
    let report = gate(&fake);
    expect![[r#"
        major test-asserts-nothing: smoke (tests/a.rs:2)
          `smoke` reaches 4 mutants, and kills none by a check of its own. It stays green with src/lib.rs:2:2: replace sum with () [ID].
          It reads as proof, and shows only that the code does not panic.
          Compare the result with a value that the code under test did not produce.
    "#]].assert_eq(&findings(&report));
    assert_eq!((&*report.command, fake.jobs.borrow()[0].options.detail), ("tests", Detail::Matrix));
    fake.edit("src/lib.rs", "fn check", "/** @invariant a: b */ fn check");
    fake.script.insert(0, ("check with ()", red("t")));
    expect![[r#"
        blocker test-asserts-nothing: smoke (tests/a.rs:2)
          `smoke` reaches 3 mutants, and kills none by a check of its own. It stays green with src/lib.rs:5:4: replace > with >= in check [ID].
          It reads as proof, and shows only that the code does not panic.
          Compare the result with a value that the code under test did not produce.
    "#]].assert_eq(&findings(&gate(&fake)));
}

#[test]
fn accepted_unjudged_and_suite_verdicts_say_nothing_of_a_test() {
    let mut fake = sums();
    let with_smoke = |it| Judgement { reached_by: vec!["smoke".into()], ..it };
    fake.script = vec![
        (":2:4", green("smoke")),
        (":5:4", with_smoke(untried(UntriedCause::Budget))),
        ("", Judgement { engine: Some(EngineKind::Command), ..panics("smoke") }),
    ];
    assert_eq!(rules(&gate(fake.accept(":2:4", None))), [""; 0]);
}

#[test]
fn a_test_is_subsumed_if_it_kills_nothing_alone() {
    let mut fake = sums();
    fake.script = vec![("in sum", red("t u")), ("in check", red("t u"))];
    expect![[r#"
        minor test-subsumed: u (tests/a.rs:6)
          Other tests also kill all that `u` kills (2 mutants).
          None in itself: it may say what is meant, or catch what no mutant models.
          None is needed. This is no reason to delete it.
    "#]]
    .assert_eq(&findings(&gate(&fake)));
}

#[test]
fn a_reached_function_whose_body_can_go_is_pseudo_tested() {
    let mut fake = sums();
    fake.script =
        vec![("sum with ()", green("t u")), ("check with ()", unreached()), ("", red("t u"))];
    let mut report = gate(&fake);
    report.findings.retain(|it| it.rule != "test-subsumed");
    expect![[r#"
        major pseudo-tested: sum (src/lib.rs:2)
          `sum` is reached by `t`, `u`, and its whole body can be replaced unnoticed: src/lib.rs:2:2: replace sum with () [ID].
          Coverage counts the function as tested, and its result is not checked.
          Add a case in which `()` is the wrong answer, and check it.
    "#]].assert_eq(&findings(&report));
    fake.script = vec![("with ()", green("")), (":2:4", green("t"))];
    assert_eq!(rules(&gate(&fake)), [""; 0]);
}

#[test]
fn each_test_is_placed_in_its_own_module_and_a_generated_one_at_its_function() {
    let mut fake = sums();
    fake.write("src/a.rs", "mod tests { #[test] fn it() {} }");
    fake.write("src/b.rs", "\nmod tests { #[test] fn it() {} }");
    fake.script = vec![("", panics("a::tests::it b::tests::it unknown"))];
    let places = Vec::from_iter(gate(&fake).findings.into_iter().map(|it| it.location));
    assert_eq!(places, ["src/a.rs:1", "src/b.rs:2", ""]);
}

fn guarded() -> FakeProject {
    let lib = "fn add(n: u8) {\n if n >\n 9 { return Long; }\n if full { return Full; }\n}\n\
               #[test]\nfn t() {}";
    let mut fake = FakeProject::new("body", lib);
    fake.script = vec![("delete guard", green("t"))];
    fake
}

#[test]
fn two_guards_that_only_fall_together_mask_each_other() {
    let fake = guarded();
    let report = gate(&fake);
    expect![[r#"
        major masked-guards: add (src/lib.rs:2)
          In `add`, the guards `n > 9` (src/lib.rs:2) and `full` (src/lib.rs:4) can each be deleted unnoticed, but not both.
          Either guard can be lost, and nothing will show it until the other goes too.
          For each guard, add a test that trips only it. If none can, accept one as defence-in-depth.
        major trips-two-guards: t (src/lib.rs:7)
          `t` stays green without the guard `n > 9` (src/lib.rs:2), because `full` (src/lib.rs:4) fires instead; and the other way round.
          It is badly isolated, or green for the wrong reason: it pins neither guard.
          Give it input that trips one guard alone, and check the exact error.
    "#]].assert_eq(&findings(&report));
    expect![[r#"
        Guards that mask each other: guard | guard | red only without both
          `n > 9` (src/lib.rs:2) | `full` (src/lib.rs:4) | t
        Pairs of guards deleted together, and counted apart from the score: 1.
    "#]]
    .assert_eq(&tables(&report));
    assert_eq!(report.summary.candidates, 3);
    let both = &fake.jobs.borrow()[1].mutants[0];
    assert_eq!((&*both.mutator, &*both.replacement), ("guard-pair", "\n "));
}

#[test]
fn a_test_trips_both_only_if_it_is_green_without_each_and_red_without_both() {
    let found = |script: Script| {
        let mut fake = guarded();
        fake.script.splice(..0, script);
        let report = gate(&fake);
        let mut found = rules(&report);
        found.retain(|it| !it.contains("test-"));
        (found, report.tables.len())
    };
    let trips = (vec!["major trips-two-guards t".to_owned()], 1);
    assert_eq!(found(vec![("guard full", red_but("u", "t"))]), trips);
    assert_eq!(found(vec![("guard n", red_but("u", "t"))]), trips);
    assert_eq!(found(vec![("guard-pair", green("t"))]), (Vec::new(), 0));
    assert_eq!(found(vec![("guard full", red_but("t", "u"))]), (Vec::new(), 0));
    assert_eq!(found(vec![("guard n", red_but("t", "u"))]), (Vec::new(), 0));
}

#[test]
fn an_invariant_on_either_guard_makes_blockers() {
    for marked in ["fn add", "fn check"] {
        let lib = "fn add() { if a { return A; } check() }\nfn check() { if b { return B; } }";
        let mut fake = FakeProject::new("delete-guard", "");
        fake.write("src/lib.rs", &lib.replace(marked, &format!("/// @invariant a: b\n{marked}")));
        fake.script = vec![("delete guard", green("t"))];
        let report = gate(&fake);
        assert!(rules(&report).contains(&"blocker masked-guards add".into()), "{marked}");
        assert_eq!(report.summary.candidates, 2);
    }
}

/// The lines of the pairs that are tried.
fn pairs(lib: &str, script: Script) -> Vec<(usize, usize)> {
    let mut fake = FakeProject::new("delete-guard", lib);
    fake.write("src/a.rs", "fn f() { if z { return Z; } }");
    fake.script = [script, vec![("delete guard", green("t"))]].concat();
    gate(&fake);
    let tried = fake.jobs.take().remove(1).mutants.into_iter();
    let mut lines =
        Vec::from_iter(tried.map(|it| (it.line, it.line + it.original.lines().count() - 1)));
    lines.sort();
    lines
}

#[test]
fn a_guard_is_paired_with_six_that_follow_and_share_a_test() {
    let guards = |count| format!("fn f() {{ {} }}", "if a { return A; }\n".repeat(count));
    let many = pairs(&guards(8), Vec::new());
    assert!(many.contains(&(1, 7)) && !many.contains(&(1, 8)));
    assert_eq!(pairs(&guards(3), vec![("lib.rs:2:", red("t"))]), [(1, 3)]);
    assert_eq!(pairs(&guards(3), vec![("lib.rs:1:", uncompiled())]), [(2, 3)]);
    assert_eq!(pairs("fn f() { if a {\n if b { return B; } return A; } }", Vec::new()), []);
}

#[test]
fn guards_of_two_functions_are_paired_if_one_calls_the_other_and_one_survives() {
    let lib = "fn a() { if a { return A; } }\nfn b() { if b { return B; } a(); S::c(); }\n\
               impl S { fn c() { if c { return C; } } }\nfn d() { if d { return D; } }";
    let killed = || red_but("u", "t");
    assert_eq!(pairs(lib, Vec::new()), [(1, 2), (2, 3)]);
    assert_eq!(pairs(lib, vec![("lib.rs:2:", killed()), ("lib.rs:3:", killed())]), [(1, 2)]);
    assert_eq!(
        pairs(lib, vec![("lib.rs:1:", killed()), ("lib.rs:3:", killed())]),
        [(1, 2), (2, 3)]
    );
    assert_eq!(pairs(lib, vec![("lib.rs:2:", killed()), ("lib.rs:1:", unreached())]), [(2, 3)]);
    assert_eq!(pairs(lib, vec![("lib.rs:1:", red("t"))]), [(2, 3)]);
}

#[test]
fn past_eight_pairs_across_functions_those_of_two_survivors_go_first() {
    let caller = "fn c() { if a { return A; } g(); }\n";
    let callers = (0..9).map(|at| caller.replace("fn c", &format!("fn c{at}")));
    let lib = callers.collect::<String>() + "fn g() { if g { return G; } }";
    let script = vec![("lib.rs:1:", red_but("u", "t"))];
    assert_eq!(pairs(&lib, script), Vec::from_iter((2..=9).map(|line| (line, 10))));
    let mut fake = FakeProject::new("delete-guard", &lib);
    fake.script = vec![("", green("t"))];
    expect![[r#"
        [
            "Pairs of guards deleted together, and counted apart from the score: 8.",
            "Pairs across two functions that were not tried: 1. Narrow the run with -f.",
        ]
    "#]]
    .assert_debug_eq(&gate(&fake).notes);
}

#[test]
fn filters_samples_interruptions_and_malformed_markers_hold_here_too() {
    let mut fake = guarded();
    fake.interrupts = Some(1);
    fake.edit("src/lib.rs", "fn add", "// redden: skip\n// @risk\nfn add");
    let report = gate(fake.set("exclude-names = ['guard full']\nsample = 1"));
    assert_eq!((report.summary.candidates, report.summary.untried, report.complete), (2, 1, false));
    assert!(rules(&report).contains(&"major marker-malformed src/lib.rs".into()));
    assert!(rules(&report).contains(&"major skip-malformed src/lib.rs".into()));
}

#[test]
fn a_test_function_s_instances_are_in_its_own_target_and_module() {
    let mut fake = sums();
    fake.write("src/a/mod.rs", "#[test] fn it() {}").write("src/b.rs", "#[test] fn it() {}");
    let tests = [
        ("a::it", "src/lib.rs"),
        ("a::it::case_1", "src/lib.rs"),
        ("a::its", "src/lib.rs"),
        ("b::it", "src/lib.rs"),
        ("a::it::far", "tests/a.rs"),
    ];
    let tests = tests.map(|(name, target)| Test {
        name: name.into(),
        target: target.into(),
        kind: redden_model::TestKind::Function,
    });
    fake.with(|audit| {
        let files = code::read(audit.project, |file, _| file == "src/a/mod.rs");
        let [file] = Vec::from_iter(files.values())[..] else { panic!("one file was asked for") };
        let found = code::instances(audit.project, file.path, &file.anatomy.items[0], &tests);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.as_str())), ["a::it", "a::it::case_1"]);
    });
}

#[test]
fn a_test_that_kills_anything_alone_is_not_subsumed_and_the_gate_concludes() {
    let mut fake = sums();
    fake.script = vec![("in check", red("u")), ("", red("t u"))];
    let report = gate(&fake);
    assert_eq!(
        (rules(&report), report.gate),
        (vec!["minor test-subsumed t".into()], Some(Gate::Pass))
    );
}

#[test]
fn each_pseudo_tested_function_is_named_by_its_first_survivor() {
    let mut fake = FakeProject::new("body", "fn a() -> bool { x }\nfn b() -> bool { x }");
    fake.script = vec![("", green("t"))];
    let found = gate(&fake).findings.into_iter().filter(|it| it.rule == "pseudo-tested");
    let remedy = "Add a case in which `true` is the wrong answer, and check it.";
    assert_eq!(Vec::from_iter(found.map(|it| it.remedy)), [remedy; 2]);
}

#[test]
fn every_pair_and_every_test_that_trips_it_is_named_in_every_file() {
    let code =
        "fn a() { if a { return A; } b() }\nfn b() { if b { return B; } if c { return C; } }";
    let mut fake = FakeProject::new("delete-guard", code);
    fake.write("src/a.rs", code).script =
        vec![("guard-pair", red("t u")), ("guard c", red_but("v u", "t")), ("", green("t u"))];
    expect![[r#"
        Guards that mask each other: guard | guard | red only without both
          `b` (src/a.rs:2) | `c` (src/a.rs:2) | t
          `a` (src/a.rs:1) | `b` (src/a.rs:2) | t, u
          `a` (src/a.rs:1) | `c` (src/a.rs:2) | t
          `b` (src/lib.rs:2) | `c` (src/lib.rs:2) | t
          `a` (src/lib.rs:1) | `b` (src/lib.rs:2) | t, u
          `a` (src/lib.rs:1) | `c` (src/lib.rs:2) | t
        Pairs of guards deleted together, and counted apart from the score: 6.
    "#]]
    .assert_eq(&tables(&gate(&fake)));
    let mut found = rules(&gate(&fake));
    found.retain(|it| it.contains("guards"));
    expect![[r#"
        [
            "major masked-guards a",
            "major masked-guards a",
            "major trips-two-guards t",
            "major trips-two-guards t",
            "major trips-two-guards t",
            "major trips-two-guards t",
            "major trips-two-guards u",
            "major trips-two-guards u",
        ]
    "#]]
    .assert_debug_eq(&found);
    assert!(
        gate(&fake).findings.iter().all(|it| !it.rule.contains("trips") || it.location.is_empty())
    );
}

#[test]
fn each_pair_is_deleted_in_its_own_file() {
    let code = "fn f() { if a { return A; } if b { return B; } }";
    let mut fake = FakeProject::new("delete-guard", code);
    fake.write("src/a.rs", code).script = vec![("", green("t"))];
    gate(&fake);
    let tried = fake.jobs.take().remove(1).mutants;
    assert_eq!(Vec::from_iter(tried.iter().map(|it| it.file.as_str())), ["src/a.rs", "src/lib.rs"]);
}
