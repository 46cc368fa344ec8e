//! The probes that tell why a mutant survives.

use expect_test::expect;

use super::{Marked, table};
use crate::Infection;

/// Each probe with its node, and the marks that prove or allow an infection.
fn probes(code: &str) -> String {
    let marked = Marked::new(&format!("fn f(p: u8) {{ {code} }}"));
    let weave = marked.weave();
    let plan = &weave.plans[0];
    let Some(found) = plan.cause_probes.get(&0) else { return "none".into() };
    syn::parse_file(&weave.woven[0].text).expect("the woven text parses");
    let spell = |(node, probe, reading): &(usize, _, crate::cause_rule::Reading)| {
        let names = ["<", "==", ">", "?", "-1", "+1", "yes", "no"];
        let marks =
            |marks: u16| (0..8).filter(move |bit| marks >> bit & 1 == 1).map(|bit| names[bit]);
        let proves = marks(reading.proves).map(String::from);
        let all =
            Vec::from_iter(proves.chain(marks(reading.allows).map(|it| format!("maybe {it}"))));
        let probe = format!("{probe:?}");
        let probe = probe.split("(Span").next().unwrap();
        format!(
            "{probe} of `{}`: {}",
            &marked.text[plan.tree.nodes[*node].span.range()],
            all.join(" ")
        )
    };
    match &found.probes[..] {
        [] => "certain".into(),
        all => Vec::from_iter(all.iter().map(spell)).join("; "),
    }
}

#[test]
fn conditions_are_probed_where_their_value_decides() {
    let expected = expect![[r#"
        if «a→true» { g() } ⇒ Truth of `a`: no
        while «a→false» { g() } ⇒ Truth of `a`: yes
        if «let A = a→true» { g() } ⇒ none
        g(«a && →»b); ⇒ Truth of `a`: maybe no
        g(a« || b→»); ⇒ Truth of `b`: yes
        g(a «&&→||» b); ⇒ Truth of `a`: maybe no; Truth of `b`: no
        g(a «&&→||» b && c); ⇒ none
        g(a || b «||→&&» c); ⇒ none
        g(a < «10→11»); ⇒ Comparison of `a < 10`: ==
        g(a < «10→9»); ⇒ Comparison of `a < 10`: -1
        g(«10→11» <= a); ⇒ Comparison of `10 <= a`: ==
        g(a == «b'x'→b'y'»); ⇒ Comparison of `a == b'x'`: == +1
        g(a > «MAX→(MAX + 1)»); ⇒ Comparison of `a > MAX`: +1
        g(a == «"x"→""»); ⇒ none
    "#]];
    table(expected, probes);
}

#[test]
fn a_value_is_certain_to_differ_only_where_nothing_can_hide_it() {
    let expected = expect![[r#"
        g(a + «1→2»); ⇒ certain
        g(a * «1→2»); ⇒ none
        g([«0→1»; 4]); ⇒ certain
        g(«Some(a)→None»); ⇒ certain
        g(«Some(a).or(b)→None»); ⇒ none
        «a += 1;→» g(); ⇒ certain
        «a += b;→» g(); ⇒ DiffersFrom(0) of `b`: yes
        «a += &b;→» g(); ⇒ none
        «self.a = None;→» g(); ⇒ Changes { place: "match self{Self{a:ref __f,..}=>__f}", value: "None", is_variant: Some(true) } of `self.a = None;`: yes
        «self.a = p;→» g(); ⇒ Changes { place: "match self{Self{a:ref __f,..}=>__f}", value: "p", is_variant: None } of `self.a = p;`: yes
        «self.a = b;→» g(); ⇒ none
        «a.b = 1;→» g(); ⇒ none
        g()«?→»; g(); ⇒ Failure of `g()`: yes
        g(a«.trim_end()→»); ⇒ FindsText { text: "&a", needle: "", places: [2, 0] } of `a.trim_end()`: yes
        g(a.«starts_with→contains»('x')); ⇒ FindsText { text: "&a", needle: "x", places: [1, 4] } of `a.starts_with('x')`: yes
        g(|| a.«starts_with→contains»('x')); ⇒ none
        g(a().«starts_with→contains»('x')); ⇒ none
    "#]];
    table(expected, probes);
}

#[test]
fn a_statement_or_an_arm_is_probed_for_being_taken() {
    let expected = expect![[r#"
        «if let A = a { return }→» g(); ⇒ Entered(28) of `if let A = a { return }`: yes
        «if a { return } else { h() }→» g(); ⇒ none
        «if a { return } if b { h() }→if b { h() } if a { return }» g(); ⇒ Entered(20) of `if a { return }`: maybe yes
        «assert!(a);→» g(); ⇒ LeftEarly of `assert!(a);`: yes
        «h();→» g(); ⇒ none
        for a in b { g(); «}→break; }» ⇒ SecondTurn(26) of `for a in b { g(); }`: yes
        loop { if a { continue } g(); «}→break; }» ⇒ SecondTurn(20) of `loop { if a { continue } g(); }`: maybe yes
        match a { «A | B => g(),→» _ => h() } ⇒ Matches("A | B") of `A | B => g(),`: yes
        match a { Some(«A | →»B) | None => g(), _ => h() } ⇒ Matches("Some(A)") of `Some(A | B) | None => g(),`: yes
        match a { A« | B→» if c => g(), _ => h() } ⇒ Matches("B") of `A | B if c => g(),`: maybe yes
        match a { 0 | 3«..=→..»9 => g(), _ => h() } ⇒ Matches("9") of `0 | 3..=9 => g(),`: yes
    "#]];
    table(expected, probes);
}

#[test]
fn an_edit_among_a_macro_s_arguments_is_marked_where_it_runs() {
    let expected = expect![[r#"
        select! { a = f() => { g(); h(a «+→-» 1); } } ⇒ before `h(a + 1);`
        select! { a = f() => { if a { b «+→-» 1 } else { 0 } } } ⇒ before `b + 1`
        select! { a = f() => return a «+→-» 1, } ⇒ round `a + 1`
        debug!("{}", a «+→-» 1); ⇒ round `a + 1`
        stream! { g(); debug!("{}", a «+→-» 1); } ⇒ round `a + 1`
        ensure!(a «>→<» 1, "small"); ⇒ none
        check!("age", a «>→<» 1); ⇒ none
        rule!("adult" => { g(); a «>→<» 1 }); ⇒ none
        json!({ "a": «1→2» }) ⇒ none
        assert!(if a { b «>→<» 1 } else { c }); ⇒ none
        stream! { const A: u8 = 1 «+→-» 1; g(); } ⇒ none
    "#]];
    table(expected, |code| {
        let quoting = "macro_rules! rule { ($l:literal => $c:expr) => { check!($l, $c) } }
            macro_rules! check { ($l:literal, $c:expr) => { note($c, stringify!($c)) } }";
        let marked = Marked::new(&format!("{quoting} fn f() {{ {code} }}"));
        let weave = marked.weave();
        syn::parse_file(&weave.woven[0].text).expect("the woven text parses");
        let Some(mark) = weave.plans[0].argument_marks.get(&0) else { return "none".into() };
        let place = if mark.is_statement { "before" } else { "round" };
        format!("{place} `{}`", &marked.text[mark.code.range()])
    });
}

#[test]
fn reach_is_not_measured_where_a_macro_may_leave_an_unmarked_edit_unrun() {
    let expected = expect![[r#"
        g(a «+→-» 1) ⇒ measured
        g(other!(a), !(a «>→<» 1)) ⇒ measured
        assert!(if !(a «>→<» 1) { b } else { c }); ⇒ measured
        select! { a = f() => a «+→-» 1, } ⇒ measured until its mark is dropped
        stream! { g(); debug!("{}", a «+→-» 1); } ⇒ measured until its mark is dropped
        stream! { g(); ensure!(a «>→<» 1); } ⇒ not measured
        rule!(a => b «+→-» 1) ⇒ not measured
        choose! { a => «1→2» } ⇒ not measured
        choose! { a => «!→»b.c } ⇒ measured until its mark is dropped
        vec![choose! { a => b «+→-» 1 }] ⇒ not measured
    "#]];
    table(expected, |code| {
        let quoting = "macro_rules! rule { ($a:expr => $b:expr) => { stringify!($b) } }";
        let marked = Marked::new(&format!("{quoting} fn f() {{ {code} }}"));
        let mut weave = marked.weave();
        let switch = weave.woven[0].switches[&0];
        let with_marks = weave.measures_reach(switch);
        weave.drop_argument_marks(&[&marked.mutants[0].id].into());
        if weave.measures_reach(switch) {
            return "measured".into();
        }
        // No other cause than `reached` can come of the call's having run.
        assert_eq!((switch.infection, weave.cause_rule(switch)), (Infection::Unmeasured, None));
        if with_marks { "measured until its mark is dropped" } else { "not measured" }.into()
    });
}
