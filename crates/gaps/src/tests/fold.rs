//! Which survivors share a gap, and in what order the gaps come.

use expect_test::expect;
use redden_model::{Report, Settlement};

use super::report;
use crate::{Condition, Gap, Missing, gaps};

fn spell(report: &Report) -> String {
    let condition = |it: &Condition| format!("{} {:?}", it.subject, it.way).replace('"', "");
    let line = |gap: &Gap<'_>| {
        let missing = match &gap.missing {
            Missing::Branches(all) => Vec::from_iter(all.iter().map(condition)).join(" or "),
            Missing::Difference { original, edited } => format!("{original} against {edited}"),
            other => format!("{other:?}"),
        };
        let given =
            String::from_iter(gap.conditions.iter().map(|it| format!("{}, ", condition(it))));
        let members = Vec::from_iter(gap.entries.iter().map(|it| it.mutant.original.as_str()));
        format!("{}: {given}{missing} [{}]\n", gap.item, members.join(", "))
    };
    gaps(report).iter().map(line).collect()
}

#[test]
fn a_guard_goes_with_the_code_behind_it_and_what_only_that_uses() {
    let text = "pub fn run(n: u8) -> u8 { if n > 7 { return far(11) + TABLE; } 12 }
        fn far(n: u8) -> u8 { n + 13 }
        const TABLE: u8 = make();
        const fn make() -> u8 { 14 }
        pub fn open() -> u8 { 15 }";
    let verdicts = "killed 12 → 0\nuninfected 7 → 8\nuninfected n > 7 → false\nunreached 11 → 0
        unreached 13 → 0\nunreached 14 → 0\nunreached 15 → 0";
    expect![[r#"
        run: n > 7 True [n > 7, 7, 11, 13, 14]
        open: Use [15]
    "#]]
    .assert_eq(&spell(&report(text, verdicts)));
}

#[test]
fn the_outermost_branch_that_no_test_takes_is_the_gap_unless_it_was_not_all_tried() {
    let text = "pub fn f() { if a { 10; if b { 11; if c { 12 } else { 13 } } } }";
    assert_eq!(
        spell(&report(text, "killed 10 → 0\nunreached 13 → 0")),
        "f: a True, b True, c False [13]\n"
    );
    let spelt = |word| {
        spell(&report(
            text,
            &format!("killed 10 → 0\n{word} 11 → 0\nunreached 12 → 0\nunreached 13 → 0"),
        ))
    };
    expect![[r#"
        f: a True, b True [11, 12, 13]
    "#]]
    .assert_eq(&spelt("unreached"));
    expect![[r#"
        f: a True, b True, c True [12]
        f: a True, b True, c False [13]
    "#]]
    .assert_eq(&spelt("untried"));
}

#[test]
fn code_after_a_guard_that_always_leaves_needs_the_other_side() {
    let text = "pub fn f() { 10; if a { return 11; } let Some(b) = c else { return }; 12 }";
    expect![[r#"
        f: a False, c Matches(Some(b)) [12]
    "#]]
    .assert_eq(&spell(&report(text, "killed 11 → 0\nunreached 12 → 0")));
}

#[test]
fn short_arms_of_one_match_are_one_table_of_cases() {
    let text = "pub fn f() { match a { 1 | 2 => 10, 3 => 11, 4 => 12, 5 => {\n 13 } _ => 14 } }";
    let verdicts =
        "killed 10 → 0\nunreached  | 2 →\nunreached 11 → 0\nunreached 12 → 0\nunreached 13 → 0";
    expect![[r#"
        f: a Matches(3) or a Matches(4) or a Matches(2) [11,  | 2, 12]
        f: a Matches(5) [13]
    "#]]
    .assert_eq(&spell(&report(text, verdicts)));
}

#[test]
fn one_flag_that_no_test_sets_is_one_gap_in_all_its_functions() {
    let text = "pub struct S; impl S { pub fn f(&self) { 10; if self.on { 11 } }
        pub fn g(&self) { 12; if self.on { 13 } } pub fn h(&self) { 14; if self.on { 15 } } }";
    let spelt = |word| {
        let verdicts = "killed 10 → 0\nunreached 11 → 0\nkilled 12 → 0\nunreached 13 → 0";
        spell(&report(text, &format!("{verdicts}\n{word} 15 → 0")))
    };
    expect![[r#"
        S::f: self.on True [11, 13, 15]
    "#]]
    .assert_eq(&spelt("unreached"));
    expect![[r#"
        S::f: self.on True [11]
        S::g: self.on True [13]
    "#]]
    .assert_eq(&spelt("killed"));
}

#[test]
fn ignored_errors_are_one_gap_for_a_function_or_for_calls_on_self() {
    let text = "pub struct S; impl S { pub fn f(&self) { self.out.a()?; b()?; }
        pub fn g(&self) { self.out.c()?; } pub fn h(&self) { d()?; } }";
    expect![[r#"
        S::f: Failure [?, ?, ?]
        S::h: Failure [?]
    "#]]
    .assert_eq(&spell(&report(text, &"uninfected ? →\n".repeat(4))));
}

#[test]
fn edits_that_one_check_would_notice_share_a_gap_and_those_that_lack_an_input_do_not() {
    let text = "pub fn f() {\n let mut n = if a { 10 } else { 11 };\n n += 12;\n let m = 13;\n\n\n\n\n\n\n\n\n\n }";
    let spelt = |word| {
        spell(&report(text, &String::from_iter((10..14).map(|it| format!("{word} {it} → 0\n")))))
    };
    expect![[r#"
        f: a True, 10 against 0 [10, 11, 12]
        f: let m = 13; against let m = 0; [13]
    "#]]
    .assert_eq(&spelt("unnoticed"));
    assert_eq!(spelt("uninfected").lines().count(), 4);
    let short = report("pub fn f() { g(10); h(11); }", "reached 10 → 0\nunnoticed 11 → 0");
    assert_eq!(gaps(&short).len(), 1);
}

#[test]
fn a_killed_else_does_not_show_that_the_other_side_is_taken() {
    let text = "pub fn f() { if a { g(10); g(11); } }";
    let report =
        report(text, "killed a → true\nuninfected a → false\nunreached 10 → 0\nunreached 11 → 0");
    assert_eq!(spell(&report), "f: a True [a, 10, 11]\n");
}

#[test]
fn a_branch_with_no_mutant_of_its_own_is_not_said_to_be_untaken() {
    let text = "pub fn f() { 10; match a { A => { if b { skip(11) } } _ => () } } fn skip() { 12 }";
    let report = report(text, "killed 10 → 0\nunreached 11 → 0\nunreached 12 → 0");
    assert_eq!(spell(&report), "f: a Matches(A), b True [11, 12]\n");
}

#[test]
fn an_edit_beside_an_untaken_branch_that_reads_the_same_variable_lacks_the_same_input() {
    let text = "pub fn f() { if a { sum += n; all += m; if n == 0 { return 10; } 11 } }";
    let verdicts =
        "uninfected sum += n; →\nuninfected all += m; →\nkilled 10 → 0\nunreached 11 → 0";
    expect![[r#"
        f: a True, n == 0 False [11, sum += n;]
        f: a True, all += m; against  [all += m;]
    "#]]
    .assert_eq(&spell(&report(text, verdicts)));
}

#[test]
fn a_setter_that_never_changes_its_flag_goes_with_the_condition_on_it() {
    let text = "impl S { pub fn set(&mut self) { self.on = b; } pub fn f(&self) { if self.on { 10 } else { 11 } } }";
    let report = report(text, "uninfected self.on = b; →\nkilled 10 → 0\nunreached 11 → 0");
    assert_eq!(spell(&report), "S::f: self.on False [11, self.on = b;]\n");
}

#[test]
fn refusals_come_first_and_a_destructor_and_dead_code_last() {
    let text = "pub struct S; impl Drop for S { fn drop(&mut self) { free(10) } }
        fn dead() { 11 }
        pub fn f() { g(12); if n < 13 { 14 } if bad { return Err(15) } 16 }";
    let verdicts = "reached free(10) → body\nunreached 11 → 0\nunnoticed 12 → 0\nuninfected 13 → 14
        killed 14 → 0\nunreached 15 → 0\nkilled 16 → 0";
    expect![[r#"
        f: bad True [15]
        f: n < 13 against n < 14 [13]
        f: g(12); against g(0); [12]
        S::drop: Check [free(10)]
        dead: Use [11]
    "#]]
    .assert_eq(&spell(&report(text, verdicts)));
}

#[test]
fn survivors_that_share_a_witness_are_one_gap_and_old_ones_are_apart() {
    let text = "pub fn f() { 10; 11; 12 + 13 }";
    let mut report = report(text, "reached 10 → 0\nreached 11 → 0\nreached 12 → 0\nreached 13 → 0");
    let [code, original, mutant] = Default::default();
    let witness = Settlement::Witness { test: "t".into(), code, original, mutant };
    report.mutants[2].old = true;
    report.settled =
        [1, 3].map(|at| (report.mutants[at].mutant.id.clone(), witness.clone())).into();
    expect![[r#"
        f: 11; against 0; [11, 13]
        f: 10; against 0; [10]
        f: 12 + 13 against 0 + 13 [12]
    "#]]
    .assert_eq(&spell(&report));
}

#[test]
fn code_that_does_not_parse_is_folded_by_line() {
    let report = report(
        "def f():\n  é = 10 + 11\n  return 12",
        "reached 10 → 0\nreached 11 → 0\nreached 12 → 0",
    );
    expect![[r#"
        : é = 10 + 11 against é = 0 + 11 [10, 11]
        : return 12 against return 0 [12]
    "#]]
    .assert_eq(&spell(&report));
}
