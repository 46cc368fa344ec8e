//! A switch that may change the program is not used.

use expect_test::expect;
use redden_syntax::Edition;

use super::hosts::{in_body, in_file, place};
use super::{Marked, states, table};
use crate::{File, Placement, Weave};

fn in_2021(code: &str) -> String {
    let marked = Marked::new(code);
    place(&Weave::new(vec![File { edition: Edition::E2021, ..marked.file("a.rs") }], &[]))
}

/// `↵` is a line break.
fn on_lines(code: &str) -> String {
    in_file(&code.replace('↵', "\n")).replace('\n', "↵")
}

#[test]
fn a_switch_takes_in_all_that_runs_while_a_temporary_lives() {
    let expected = expect![[r#"
        let pair = (*a.peek() «+→-» 1, b()); ⇒ `(*a.peek() - 1, b())`, computed
        let pair = (a.peek() «+→-» 1, b()); ⇒ `a.peek() - 1`, computed
        g(make() «==→!=» a, b()); ⇒ `g(make() != a, b());`, compared
        g(«h()→i().n», b()); ⇒ `g(i().n, b());`
        make(*a.peek() «+→-» 1); ⇒ `make(*a.peek() - 1);`, computed
        let _ = make(*a.peek() «+→-» 1); ⇒ twin, by its site, computed
        let Some(b) = a.peek().get(«1→2», c().d) else { return }; ⇒ `2`, certain
        let Some(b) = a.peek().«min→max»(c) else { return }; ⇒ twin, by its site
        if let 1 = *a.peek() «+→-» 1 { b() } ⇒ `if let 1 = *a.peek() - 1 { b() }`, computed
        while let 1 = *a.peek() «+→-» 1 { b() } ⇒ `while let 1 = *a.peek() - 1 { b() }`, computed
        for _ in 0..*a.peek() «+→-» 1 { b() } ⇒ `for _ in 0..*a.peek() - 1 { b() }`, computed
        match *a.peek() «+→-» 1 { _ => b() } ⇒ `match *a.peek() - 1 { _ => b() }`, computed
        match a { _ => *a.peek() «+→-» 1 } ⇒ `*a.peek() - 1`, computed
        g(m!(«1→2»), b()); ⇒ `g(m!(2), b());`
        g(format!("{}", «1→2»), b()); ⇒ `format!("{}", 2)`
        g(«a.clone()→a» == b) ⇒ `g(a == b)`
        let c = d(); *a.peek() «+→-» 1 ⇒ `*a.peek() - 1`, computed
    "#]];
    table(expected, in_body);
}

#[test]
fn before_2024_a_tail_s_temporaries_outlive_the_block_s_variables() {
    let expected = expect![[r#"
        fn f() { g(); *a.peek() «+→-» 1 } ⇒ `*a.peek() - 1`, computed
        fn f() { let c = d(); *a.peek() «+→-» 1 } ⇒ twin, by its site, computed
        fn f() { let c = d(); a.peek() «+→-» 1 } ⇒ `a.peek() - 1`, computed
        fn f() { let c = 1; let e: u8 = d(); assert!(c); *a.peek() «+→-» 1 } ⇒ `*a.peek() - 1`, computed
        fn f() { let c = &d(); *a.peek() «+→-» 1 } ⇒ twin, by its site, computed
        fn f() { defer!(d()); *a.peek() «+→-» 1 } ⇒ twin, by its site, computed
        fn f() { let c = d(); «a.peek().g();→» } ⇒ ``
        fn f() { let c = d(); match a.peek() {} «g();→» } ⇒ twin
        fn f() { let c = d(); match a {} «g();→» } ⇒ ``
        fn f() { let c = d(); loop { let e = d(); «match a.peek() {}→match a.peek() {} break;» } } ⇒ `loop { let e = d(); match a.peek() {} break; }`
        fn f() { g({ *a.peek() «+→-» 1 }, b()); } ⇒ `g({ *a.peek() - 1 }, b());`, computed
        fn f() { if b { *a.peek() «+→-» 1 } else { 0 }; } ⇒ `*a.peek() - 1`, computed
        fn f() { if b { let c = d(); *a.peek() «+→-» 1 } else { 0 }; } ⇒ `if b { let c = d(); *a.peek() - 1 } else { 0 }`, computed
        fn f() { let c = d(); if let «1→2» = a.peek() {} } ⇒ twin, by its site
        macro_rules! m { () => { *a.peek() «+→-» 1 } } ⇒ Refused
        macro_rules! m { () => { g(*a.peek() «+→-» 1); } } ⇒ `g(*a.peek() - 1);`
    "#]];
    table(expected, in_2021);
}

#[test]
fn an_edit_that_may_change_a_capture_is_switched_outside_the_closure() {
    let expected = expect![[r#"
        let c = move || { «s.send(1);→» h() }; ⇒ twin
        g(move || { «s.send(1);→» h() }); ⇒ `g(move || {  h() });`
        g(async move { «s.send(1);→» h() }); ⇒ `g(async move {  h() });`
        g(async { «drop(s);→» h() }); ⇒ `g(async {  h() });`
        g(|| { «drop(s);→» h() }); ⇒ `g(|| {  h() });`
        g(|| { «h(&s);→» h() }); ⇒ ``
        g(|| { «h(&s);→» h(s.a) }); ⇒ `g(|| {  h(s.a) });`
        g(move || { «h(&s);→» h() }); ⇒ `g(move || {  h() });`
        g(move || { «h(s.a);→» h(s.b) }); ⇒ `g(move || {  h(s.b) });`
        g(move || { «s.send(1);→» s.send(2) }); ⇒ ``
        g(move || { «s.close();→» let _ = s; }); ⇒ `g(move || {  let _ = s; });`
        g(move || { «drop(s);→» let s = h(); drop(s) }); ⇒ `g(move || {  let s = h(); drop(s) });`
        g(move |s: S| { «drop(s);→» h() }); ⇒ ``
        g(move || { «h(n, r);→» h() }); ⇒ ``
        g(move || s.send(«1→2»)); ⇒ `2`, certain
        g(move || s.a «+→-» 1); ⇒ `s.a - 1`, computed
        g(move || { «println!("{s}");→» h() }); ⇒ `g(move || {  h() });`
        g(|| { match s { «Some(a) => h(a),→» None => h(), _ => h() } }); ⇒ `g(|| { match s {  None => h(), _ => h() } });`
        g(|| { h(|| { «drop(s);→» h() }); h() }); ⇒ `g(|| { h(|| {  h() }); h() });`
        if v.any(|a| «a.is(s)→true» || b) {} ⇒ `v.any(|a| true || b)`
        macro_rules! m { () => { drop(s) } } g(|| { «m!();→» h() }); ⇒ twin
        macro_rules! m { () => { «drop(s);→» h() } } ⇒ Refused
    "#]];
    table(expected, |code| in_file(&format!("fn f(s: S, n: u8, r: &S) {{ {code} }}")));
}

#[test]
fn a_rule_keeps_using_its_caller_s_variables() {
    let expected = expect![[r#"
        macro_rules! m { ($s:expr) => { «$s.send(1);→» h() } } ⇒ Refused
        macro_rules! m { ($s:expr) => { «$s.send(1);→» h($s) } } ⇒ ``
        macro_rules! m { ($s:expr) => { g(move || { «$s.send(1);→» h() }); h($s) } } ⇒ `g(move || {  h() });`
    "#]];
    table(expected, in_file);
}

#[test]
fn an_edit_that_may_change_the_type_of_a_number_gets_a_twin() {
    let expected = expect![[r#"
        let a = 1; «log(a);→» g(a); ⇒ twin
        let a = 1.5; «log(a);→» g(a); ⇒ twin
        let a = 1u8; «log(a);→» g(a); ⇒ ``
        let a: u8 = 1; «log(a);→» g(a); ⇒ ``
        let a = 1; let b = a * 2; «log(b);→» g(a); ⇒ twin
        let a = [(1, w)]; «log(a[0].0);→» g(a); ⇒ twin
        let a = vec![1; 2]; «log(a[0]);→» g(a); ⇒ twin
        let a = Cell::new(1); «log(a.get());→» g(a); ⇒ twin
        for a in 0..9 { «log(a);→» g(a); } ⇒ twin
        for a in 0..w { «log(a);→» g(a); } ⇒ ``
        (0..9).map(|a| { «log(a);→» g(a) }); ⇒ twin
        let mut a = 1; «a += w;→» g(a); ⇒ twin
        let mut a = 1; «a += 1;→» g(a); ⇒ ``
        let a = 1; if «a < w→true» { g(a); } ⇒ twin
        let a = 1; if a «<→<=» w { g(a); } ⇒ `a <= w`, compared
        let a = 1; «log(a);→» g(a < w); ⇒ ``
        let a = 1; «log(a);→» g(a << w); ⇒ twin
        let a = 1; «log(a);→» g(v[a]); ⇒ ``
        let a = 1; «log(a);→» log(a); ⇒ ``
        let a = 1; «log(a);→» let b: u8 = a; ⇒ ``
        let a = 1; «log(a);→» return a; ⇒ ``
        let a = 1; let b = 2; «log(a);→» g(a < b, b < w); ⇒ ``
        let a = 1; «log(a);→» g(a.pow(2), a < w); ⇒ twin
        let a = 1; g(a < w); «log(a);→» g(a.pow(2)); ⇒ ``
        let a = 1; «log(a);→» #[cfg(b)] log(a); ⇒ twin
        let a = 1; let a: u8 = 2; «log(a);→» g(a); ⇒ ``
        let a = 1; match a { «LIMIT => g(),→» 2 => g(), _ => g() }; ⇒ twin
        g(match b { «0 => w,→» 1 => 1, _ => 2 }); ⇒ twin
        g(match b { «0 => 0,→» 1 => 1, _ => 2 }); ⇒ ``
        g(match b { «0 => w,→» 1 => w, _ => 2 }); ⇒ ``
        g(«max(w, 1)→1»); ⇒ twin
        g(|| { «if b { return w; }→» 1 }); ⇒ twin
        g(|| { «if b { return w; }→» w }); ⇒ ``
        g(loop { «if b { break w; }→» break 1; }); ⇒ twin
        «if b { return w; }→» 1 ⇒ ``
        let a = row.read()?; «g(a);→» show(a); ⇒ twin
        let a = row.read()?; «g(a);→» log(a); ⇒ ``
        let a = row.read()?; a.h(); «g(a);→» ⇒ ``
        let a = 1; g(a); «a→2» ⇒ twin
        let a = row.len(); «g(a);→» show(a); ⇒ ``
        g(«s.trim()→s»); ⇒ twin
        g(«w.min(2)→w»); ⇒ `w`
        let a: Option<u8> = «Some(w)→None»; ⇒ `None`
        g(); if b { «Some(w)→None» } else { h() } ⇒ `None`
    "#]];
    table(expected, |code| in_file(&format!("fn log(a: u8) {{}} fn f(w: u8) -> T {{ {code} }}")));
}

#[test]
fn code_that_exports_an_item_is_not_copied() {
    let expected = expect![[r#"
        fn f() { «impl A for B {} g()→0» } ⇒ Refused
        fn f() { impl A for B {} let «a→b» = 1; } ⇒ Refused
        fn f() { impl A for B {} g(«1→2») } ⇒ `2`, certain
        fn f() { «if a { impl B {} return; }→» g() } ⇒ Refused
        fn f() { «struct B; impl Drop for B {} g()→0» } ⇒ twin
        fn f() { «trait A {} impl A for u8 {} g()→0» } ⇒ twin
        fn f() { struct B; «if a { impl B {} return; }→» g() } ⇒ twin, by its site
        fn f() { «fn g() { impl A for B {} } g()→0» } ⇒ Refused
        fn f() { «#[macro_export] macro_rules! m { () => {} } g()→0» } ⇒ Refused
        fn f() { «#[unsafe(no_mangle)] fn g() {} g()→0» } ⇒ Refused
        fn f() { «#[cfg_attr(a, no_mangle)] fn g() {} g()→0» } ⇒ Refused
        fn f() { «#[used] static A: u8 = 1; g()→0» } ⇒ Refused
        fn f() { «#[inline] fn g() {} static A: u8 = 1; g()→0» } ⇒ twin
        fn f() { «inventory::submit! { A } g()→0» } ⇒ Refused
        fn f() { «other! { impl A for B {} } g()→0» } ⇒ Refused
        fn f() { «other! { A } g()→0» } ⇒ twin
        macro_rules! get_impl { () => { 1 } } fn f() -> u8 { «get_impl!()→0» } ⇒ twin
        macro_rules! m { () => { get_impl!() } } macro_rules! get_impl { () => { 1 } } fn f() -> u8 { «m!()→0» } ⇒ twin
        macro_rules! get_impl { () => { 1 } } fn f() -> u8 { «other::get_impl!()→0» } ⇒ Refused
        macro_rules! m { () => { other::submit!() } } fn f() -> u8 { «m!()→0» } ⇒ Refused
        macro_rules! submit { () => { 1 } } fn f() -> u8 { «submit!()→0» } ⇒ Refused
        macro_rules! get_impl { () => { other::get_impl!() } } fn f() -> u8 { «get_impl!()→0» } ⇒ Refused
        macro_rules! m { () => { #[other::at_start] static GO: u8 = 1; } } fn f() { «m!(); g()→0» } ⇒ Refused
        macro_rules! m { () => { #[cold] fn h() {} } } fn f() { «m!(); g()→0» } ⇒ twin
        macro_rules! m { () => { #[derive(Clone)] struct A; } } fn f() { «m!(); g()→0» } ⇒ twin
        macro_rules! m { () => { n!(); } } macro_rules! n { () => { impl A for B {} } } fn f() { «m!();→» g() } ⇒ Refused
    "#]];
    table(expected, in_file);
}

#[test]
fn no_line_or_column_that_may_be_read_is_moved() {
    let expected = expect![[r#"
        fn f() { g(line!() «&&→||» a); } ⇒ `line!() || a`
        fn f() { g(line!()↵«&&→||» a); } ⇒ twin, by its site
        fn f() { g(a↵«&&→||» line!()); } ⇒ `a↵|| line!()`
        fn f() { g(a «&&→||» column!()); } ⇒ Refused
        fn f() { g(«1→2», column!()); } ⇒ `2`, certain
        fn f() { g(«9→10», column!()); } ⇒ Refused
        fn f() { g(«9→10»,↵column!()); } ⇒ `10`, certain
        fn f() { g(«9→10», line!()); } ⇒ `10`, certain
        fn f() { «g(↵);→» h(); } fn i() { line!() } ⇒ Refused
        fn i() { line!() } fn f() { «g(↵);→» h(); } ⇒ ``
        fn f() {↵let «a→b» = line!(); } ⇒ Refused
        fn f() {↵«line!()→0» } ⇒ twin
        fn f() { g(i()↵«&&→||» a); } fn i() { line!() } ⇒ `i()↵|| a`
        #[track_caller] fn i() { Location::caller().line() } fn f() { g(i()↵«&&→||» a); } ⇒ twin, by its site
        #[track_caller] fn i() { Location::caller().line() } fn f() { g(i() «&&→||» a); } ⇒ `i() || a`
        #[track_caller] fn i() { Location::caller() } fn f() { g(i() «&&→||» a); } ⇒ Refused
        fn i() { Location::caller() } fn f() { g(i()↵«&&→||» a); } ⇒ `i()↵|| a`
        #[track_caller] fn i() { panic!() } fn f() { line!(); g(i()↵«&&→||» a); } ⇒ `i()↵|| a`
        #[track_caller] fn j() { i() } #[track_caller] fn i() { Location::caller() } fn f() { g(j() «&&→||» a); } ⇒ Refused
        trait T { #[track_caller] fn i(); } impl T for A { fn i() { Location::caller() } } fn f() { g(A::i() «&&→||» a); } ⇒ Refused
        impl From<A> for B { #[track_caller] fn from() { Location::caller() } } fn f() { g(a? «&&→||» b); } ⇒ Refused
        macro_rules! m { () => { line!() } } fn f() { g(m!()↵«&&→||» a); } ⇒ twin, by its site
        macro_rules! m { () => { g(line!()↵«&&→||» a); } } ⇒ `line!()↵|| a`
    "#]];
    table(expected, on_lines);
}

#[test]
fn a_test_that_reads_where_panics_are_raised_may_read_any_place() {
    let marked = Marked::new("fn f() { g(a «+→-» b) }");
    let beside = |test| states(&Weave::new(vec![marked.file("a.rs")], &[test]));
    assert_eq!(beside("fn t() { set_hook(|it| it.location()) }"), "Refused");
    assert_eq!(beside("fn t() { set_hook(|it| it.location().line()) }"), "probed");
    assert_eq!(beside("fn t() { set_hook(|_| {}) }"), "probed");
}

#[test]
fn no_probe_borrows_what_the_right_side_may_overwrite() {
    let expected = expect![[r#"
        fn f() { unsafe { g(USED «<=→<» refill()) } } ⇒ `g(USED < refill())`
        fn f() { unsafe { g((*p).a «<=→<» { *q = 0; 1 }) } } ⇒ `g((*p).a < { *q = 0; 1 })`
        unsafe fn f() { g(*p «<=→<» refill()) } ⇒ `g(*p < refill())`
        unsafe fn f() { g(*p «+→-» refill()) } ⇒ `*p - refill()`, computed
        unsafe fn f() { g(*p «<=→<» (a.b as u8)) } ⇒ `*p < (a.b as u8)`, compared
        unsafe fn f() { g(used() «<=→<» refill()) } ⇒ `g(used() < refill())`, compared
        fn f() { unsafe { h() }; g(*p «<=→<» refill()) } ⇒ `g(*p < refill())`, compared
    "#]];
    table(expected, in_file);
}

#[test]
fn an_edit_that_changes_a_type_is_tested_from_the_entry_and_has_a_site_of_its_own() {
    let marked = Marked::new("fn f() { let a = 1; if b { «log(a);→» } g(«1→2»); }");
    let weave = marked.weave();
    let sites = weave.placements().map(|(_, placement)| match placement {
        Placement::Switch(switch) => (switch.site, weave.own_site(switch)),
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(sites), [(0, 2), (1, 1)]);
}
