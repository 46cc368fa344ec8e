//! The piece of code that each edit is copied with.

use expect_test::expect;

use super::{Marked, states, table};
use crate::file_plan::State;
use crate::{Infection, Obstacle, Placement, Weave};

pub(super) fn in_file(code: &str) -> String {
    place(&Marked::new(code).weave())
}

/// The code that the first mutant is copied with, and how its infection is told.
pub(super) fn place(weave: &Weave<'_>) -> String {
    let plan = &weave.plans[0];
    let Some((_, Placement::Switch(switch))) = weave.placements().next() else {
        return states(weave);
    };
    let copy = match plan.states[0] {
        State::Switched { host } => {
            format!("`{}`", plan.edit(0).applied(plan.tree.nodes[host].span))
        }
        _ if plan.sites[&0].is_only_effect => "twin, by its site".into(),
        _ => "twin".into(),
    };
    let infection = match switch.infection {
        Infection::Unmeasured => "",
        Infection::Certain => ", certain",
        Infection::Comparison(_) => ", compared",
        Infection::Arithmetic(_) => ", computed",
        Infection::Value => ", varied",
    };
    format!("{copy}{infection}")
}

pub(super) fn in_body(code: &str) -> String {
    in_file(&format!("fn f() {{ before(); {code} }}"))
}

#[test]
fn an_edit_that_regroups_its_parent_takes_the_parent_along() {
    let expected = expect![[r#"
        g(a «+→-» b) ⇒ `a - b`, computed
        g(a «*→+» b) ⇒ `a + b`, computed
        g(x + a «*→/» b) ⇒ `a / b`, computed
        g(x + a «*→+» b) ⇒ `x + a + b`
        g(x + a «/→-» b) ⇒ `x + a - b`
        g(x + a «%→*» b) ⇒ `a * b`, computed
        g(a «+→*» b - x) ⇒ `a * b`, computed
        g(a «+→-» b << x) ⇒ `a - b`, computed
        g(a «+→<<» b == x) ⇒ `g(a << b == x)`
        g(a «-→>>» b == x) ⇒ `g(a >> b == x)`
        g(a «<<→>>» b == x) ⇒ `a >> b`, computed
        g(a «>>→&» b == x) ⇒ `g(a & b == x)`
        g(a «&→^» b == x) ⇒ `g(a ^ b == x)`
        g(a «^→|» b == x) ⇒ `g(a | b == x)`
        g(a «|→^» b == x) ⇒ `a ^ b`, computed
        g(a «|→==» b && x) ⇒ `a == b && x`
        g(x && a «==→!=» b) ⇒ `a != b`, compared
        g(x && a «<→<=» b) ⇒ `a <= b`, compared
        g(x && a «>=→>» b) ⇒ `a > b`, compared
        g(x || a «==→&&» b) ⇒ `x || a && b`
        g(x || a «!=→&&» b) ⇒ `x || a && b`
        g(x || a «<→&&» b) ⇒ `x || a && b`
        g(x || a «<=→&&» b) ⇒ `x || a && b`
        g(x || a «>→&&» b) ⇒ `x || a && b`
        g(x || a «>=→&&» b) ⇒ `x || a && b`
        g(x || a «&&→||» b) ⇒ `x || a || b`
        g(a «||→&&» b || x) ⇒ `a && b`
        g(a «||→+=» b .. x) ⇒ `a += b .. x`
        g(x + «a as u8→a * b») ⇒ `x + a * b`
        g(x + «a * b→a as u8») ⇒ `a as u8`
        g(x + «-a→a as u8») ⇒ `x + a as u8`
        g(x + «a as u8→&a») ⇒ `&a`
        g(x + «h()→-a») ⇒ `x + -a`
        g(x + «h()→&raw const a») ⇒ `x + &raw const a`
        g(x + «h()→return») ⇒ `x + return`
        g(x + «h()→break») ⇒ `x + break`
        g(x + «h()→|| 1») ⇒ `x + || 1`
        g(x + «h()→a..b») ⇒ `x + a..b`
        g(x + «h()→a = b») ⇒ `x + a = b`
        x += a «*→+» b; ⇒ `a + b`, computed
        x = a «*→+» b; ⇒ `a + b`, computed
        «h()→*a» += b; ⇒ `*a += b`
        g(«h()→a + b».len()) ⇒ `g(a + b.len())`
        g(«h()→a + b».field) ⇒ `g(a + b.field)`
        g(«h()→a + b»[0]) ⇒ `g(a + b[0])`
        g(x[«h()→a + b»]) ⇒ `a + b`
        g(«h()→a + b»?) ⇒ `a + b?`
        g(«h()→a + b».await) ⇒ `a + b.await`
        g(«h()→a + b» as u8) ⇒ `a + b as u8`
        g(&«h()→a + b») ⇒ `g(&a + b)`
        g(&raw const «h()→a + b») ⇒ twin
        g(-«h()→a + b») ⇒ `-a + b`
        g(«h()→a + b»..x) ⇒ `a + b..x`
        x.g(«h()→a + b»); ⇒ `a + b`
        if let Some(x) = «h()→a + b» {} ⇒ `if let Some(x) = a + b {}`
        g(a «<<→&» b == x) ⇒ `g(a & b == x)`
        g(x + a «%→+» b) ⇒ `x + a + b`
        g(x + «&a→a as u8») ⇒ `x + a as u8`
        g(«a || b→a..b» || x) ⇒ `a..b || x`
        g(x + «h()→yield») ⇒ `x + yield`
        g(«h()→i()» as u8) ⇒ `i()`
        g(-«h()→i()») ⇒ `i()`
        g(&«h()→i()») ⇒ `i()`
    "#]];
    table(expected, in_body);
}

#[test]
fn no_switch_goes_round_a_place_or_a_value_that_must_stay_constant() {
    let expected = expect![[r#"
        g(&mut «a→b») ⇒ `&mut b`
        g(«A→B») ⇒ `B`
        g(a.«b→c») ⇒ `g(a.c)`
        g(«a[0]→a[1]») ⇒ `g(a[1])`
        g(«*a→*b») ⇒ `g(*b)`
        g(«(a)→(b)») ⇒ `g((b))`
        g(«(h())→(b)») ⇒ `(b)`
        g(«h→i»(1)) ⇒ twin
        g(«H→I»(1)) ⇒ twin
        «h()→i()» = 1; ⇒ `i() = 1`
        g(«1→2» as u8) ⇒ `2 as u8`
        g(«-1→2» as u8) ⇒ `2 as u8`
        g(«(1)→2» as u8) ⇒ `2 as u8`
        g(-«128→129») ⇒ `-129`, certain
        g(&«1→2») ⇒ `&2`
        g(&[1, «2→3»]) ⇒ `&[1, 3]`
        g(&[a, «2→3»]) ⇒ `3`, certain
        g(&(1, «2→3»)) ⇒ `&(1, 3)`
        g(&(a, «2→3»)) ⇒ `3`, certain
        g(&(A «+→-» 1)) ⇒ `g(&(A - 1))`
        g(&(a «+→-» 1)) ⇒ `a - 1`, computed
        g(&(1 «+→-» a)) ⇒ `1 - a`, computed
        g(&Some(«1→2»)) ⇒ `g(&Some(2))`
        g(&h(«1→2»)) ⇒ `2`, certain
        g(&Pair(a, «1→2»)) ⇒ `2`, certain
        g(&[A as u8, «2→3»]) ⇒ `g(&[A as u8, 3])`
        g(&[&A, «2→3»]) ⇒ `g(&[&A, 3])`
        g(&[-A, «2→3»]) ⇒ `g(&[-A, 3])`
        g(&[[A; 1], «2→3»]) ⇒ `g(&[[A; 1], 3])`
        g(&S { a: 1, b: «2→3» }) ⇒ `g(&S { a: 1, b: 3 })`
        g(&S { a, b: «2→3» }) ⇒ `3`, certain
        g([1, «2→3»]) ⇒ `3`, certain
        g([«0→1»; 2]) ⇒ `1`, certain
        g([0; «2→3»]) ⇒ `[0; 3]`
        g([0; h() «+→-» 1]) ⇒ OutsideFunction
        g(const { «1→2» }) ⇒ OutsideFunction
        g(#[cfg(a)] «1→2») ⇒ `g(#[cfg(a)] 2)`
        g::<{ «1→2» }>() ⇒ `g::<{ 2 }>()`
        g(a as [u8; «1→2»]) ⇒ `a as [u8; 2]`
        g(|«1→2»| a) ⇒ `|2| a`
        g(«a::B→a::C») ⇒ `a::C`
        g(«1→2 + 3».h([#[cfg(a)] 1])) ⇒ `2 + 3.h([#[cfg(a)] 1])`
        g([#[cfg(a)] 1, «a→b»]) ⇒ `[#[cfg(a)] 1, b]`
        g(&[«2→3», a]) ⇒ `3`, certain
        g(&Pair(«1→2», a)) ⇒ `2`, certain
        g(&S { b: «2→3», a }) ⇒ `3`, certain
        g(&(«2→3», a)) ⇒ `3`, certain
    "#]];
    table(expected, in_body);
}

#[test]
fn a_switch_ends_no_temporary_early_and_changes_no_type_on_the_way() {
    let expected = expect![[r#"
        g(a.lock().n «+→-» 1); ⇒ `g(a.lock().n - 1);`, computed
        g(a.n «+→-» 1); ⇒ `a.n - 1`, computed
        let x = a.lock().n «+→-» 1; ⇒ `a.lock().n - 1`, computed
        if a.lock().n «>→<» 1 {} ⇒ `a.lock().n < 1`, compared
        while a.borrow().n «>→<» 1 {} ⇒ `a.borrow().n < 1`, compared
        g(x && a.lock().n «>→<» 1); ⇒ `a.lock().n < 1`, compared
        a.lock().n «+=→-=» 1; ⇒ `a.lock().n -= 1;`
        if x {} else if «a→b».lock() {} ⇒ `b.lock()`
        g(|| «{ a.lock() }→{ b }»); ⇒ `{ b }`
        g(|| a.lock().n «+→-» 1); ⇒ `a.lock().n - 1`, computed
        match a.lock().n «+→-» 1 { _ => {} } ⇒ `match a.lock().n - 1 { _ => {} }`, computed
        g(a.«min→max»(b)) ⇒ `a.max(b)`
        g(a.«rev→fuse»().sum()) ⇒ twin
        g(a.take(«n→m»).sum()) ⇒ `a.take(m)`
        g(a.take«(n→(m»).sum()) ⇒ twin
        g(a.take(«n)→m)».sum()) ⇒ twin
        for x in a.«rev→fuse»() {} ⇒ `for x in a.fuse() {}`
        for x in a«..→..=»b {} ⇒ `for x in a..=b {}`
        for x in a«..=→..»b {} ⇒ `for x in a..b {}`
        for x in «a→c»..b {} ⇒ `c..b`
        g(a«..→..=»b) ⇒ `a..=b`
        if let Some(x) = a «&&→||» b {} ⇒ `if let Some(x) = a || b {}`
        if b && let Some(x) = «a→c» {} ⇒ `if b && let Some(x) = c {}`
        if let Some(x) = «a→c» && b {} ⇒ `if let Some(x) = c && b {}`
        if «h()→let Some(x) = a» {} ⇒ `if let Some(x) = a {}`
        if «a && b→true» {} ⇒ `true`
        g(a.lock().n «>→<» 1 || x); ⇒ `a.lock().n < 1`, compared
        g(x || a.lock().n «>→<» 1); ⇒ `a.lock().n < 1`, compared
        match «h()→i()» { _ => {} } ⇒ `i()`
    "#]];
    table(expected, in_body);
}

#[test]
fn infection_is_certain_only_where_the_value_must_differ() {
    let expected = expect![[r#"
        g(«!→»a) ⇒ `a`, certain
        g(«-→»a) ⇒ `a`
        g(«!→-»a) ⇒ `-a`
        g(a.h(«!→»b)) ⇒ `b`, certain
        g(a + «!→»!b) ⇒ `!b`, certain
        g(«1→2») ⇒ `2`, certain
        g(«1→-1») ⇒ `-1`, certain
        g(«1→h()») ⇒ twin
        g(«h()→1») ⇒ twin
        g(n < «10→11») ⇒ `11`
        g(a «+→- c +» b) ⇒ `a - c + b`
        g(«a +→a -» b) ⇒ `a - b`
        g(a «+→- c -» b) ⇒ `a - c - b`
        g(a «!→»= b) ⇒ `a = b`
    "#]];
    table(expected, in_body);
}

#[test]
fn statements_and_arms_are_switched_if_they_bind_nothing() {
    let expected = expect![[r#"
        «g();→» h(); ⇒ ``
        «g!();→» h(); ⇒ ``
        «g();→g!(); h();» ⇒ `g!(); h();`
        «g();→let a = 1;» ⇒ twin
        «g();→g(;» ⇒ twin
        «let a = 1;→» ⇒ twin
        let Some(a) = b else { «g();→» return }; ⇒ ``
        match a { «1 => g(),→» 2 => g(), _ => h() } ⇒ ``
        match a { «1 => g()→», 2 => g(), _ => h() } ⇒ `,`
        match a { «1 => g(),→» _ => return } ⇒ ``
        match a { «1 | →»2 => g(), _ => h() } ⇒ `2 => g(),`
        match a { 1 if «b→true» => g(), _ => h() } ⇒ `1 if true => g(),`
        match a { 1 if b «>→<» c => g(), 2 => h() } ⇒ `b < c`, compared
        match a { 1 if «b→let Some(c) = d» => g(), _ => h() } ⇒ `match a { 1 if let Some(c) = d => g(), _ => h() }`
        match a { «1→2» if let Some(c) = d => g(), _ => h() } ⇒ `match a { 2 if let Some(c) = d => g(), _ => h() }`
        match a { «1 => g(),→» b => h() } ⇒ `match a {  b => h() }`
        match a { «1 => g(),→» _ if b => h() } ⇒ `match a {  _ if b => h() }`
        match a { «1 => g(),→» #[cfg(b)] _ => h() } ⇒ `match a {  #[cfg(b)] _ => h() }`
        match a { #[cfg(b)] «1→2» => g(), _ => h() } ⇒ `match a { #[cfg(b)] 2 => g(), _ => h() }`
        match a { 1 => g(), «_→2» => h() } ⇒ `match a { 1 => g(), 2 => h() }`
        match a { _ => g(), «1→2» => h(), _ => h() } ⇒ `2 => h(),`
        «g();→h(); let a = 1;» ⇒ twin
        match a { 1 if let A = b «&& c→&& d» => g(), _ => h() } ⇒ `match a { 1 if let A = b && d => g(), _ => h() }`
        match a { «1 if let A = b => g(),→» _ => h() } ⇒ `match a {  _ => h() }`
    "#]];
    table(expected, in_body);
}

#[test]
fn an_edit_that_may_lose_a_type_gets_a_twin() {
    let expected = expect![[r#"
        let mut v = Vec::new(); «v.push(1);→» ⇒ twin
        let mut v = Vec::new(); «v.push(1)→v.pop()»; ⇒ twin
        let mut v_1 = Vec::new(); «v_1.push(1);→» ⇒ twin
        let mut v = Vec::new(); «v_1.push(1);→» ⇒ ``
        let mut v = vec![1]; «v.push(1);→» ⇒ twin
        let v = { return; }; «g(v);→» ⇒ twin
        let v = { 1; 2 }; «g(v);→» ⇒ twin
        let v = unsafe { h() }; «g(v);→» ⇒ ``
        let v = a.parse().expect(b); «g(v);→» ⇒ twin
        let v = A::new(1); «g(v);→» ⇒ twin
        let v = a::b::None; «g(v);→» ⇒ twin
        g(«Some(1)→None») ⇒ twin
        g(«h(None)→i(None)») ⇒ twin
        g(«h()→i(None)») ⇒ twin
        let v = None; let w = None; «g(v)→g(1)»; «g(w);→» ⇒ twin
    "#]];
    table(expected, in_body);
}

#[test]
fn code_belongs_to_a_function_a_macro_s_rule_or_a_closure_in_a_constant() {
    let expected = expect![[r#"
        fn f() -> u8 { «g()→0» } ⇒ twin
        fn f() -> u8 { «g()→0».h() } ⇒ twin
        fn f() -> impl Display { «g()→0» } ⇒ OpaqueType
        fn f() -> impl Iterator { «g()→empty()» } ⇒ twin
        fn f() -> impl Iterator { g(«Some(1)→None») } ⇒ twin
        fn f() -> impl Display { g(«Some(1)→None») } ⇒ OpaqueType
        fn f(a: [u8; «1→2»]) {} ⇒ OutsideFunction
        impl A { fn f() { g(«1→2») } } ⇒ `2`, certain
        trait A { fn f() { g(«1→2») } } ⇒ `2`, certain
        fn f() { fn g() { h(«1→2») } } ⇒ `2`, certain
        fn f() { g(|| «1→2») } ⇒ `2`, certain
        fn f() { #[a = «1→2»] g(); } ⇒ `#[a = 2] g();`
        const A: u8 = 1 «+→-» 1; ⇒ compared
        const A: u8 = 1; const B: u8 = «1→2»; const C: u8 = 1; ⇒ compared
        const A: u8 = 1; static B: u8 = «1→2»; ⇒ OutsideFunction
        fn f() { const A: u8 = «1→2»; } ⇒ twin
        fn f() { const A: u8 = g() «+→-» 1; } ⇒ compared
        fn f() { const A: u8 = g(1) «+→-» 1; } ⇒ OutsideFunction
        const A: F = |a| a «+→-» 1; ⇒ `a - 1`, computed
        const A: F = g(|a| «a→b»); ⇒ Refused
        static A: u8 = { fn g() { h(«1→2») } g(«1→2») }; ⇒ `2`, certain
        macro_rules! m { () => { g(); h(«1→2») } } ⇒ `2`, certain
        macro_rules! m { () => { «let a = 1;→» g() } } ⇒ Refused
        macro_rules! m { () => { const A: u8 = g() «+→-» 1; } } ⇒ OutsideFunction
        cfg_if! { if #[cfg(a)] { fn f() { g(«1→2») } } } ⇒ `2`, certain
        fn f( { «1→2» } ⇒ Unparsed
        fn f() «{ g() }→{ 0 }» ⇒ twin
        fn f() {« g() }→ 0 }» ⇒ twin
        fn f() «{ g()→{ 0» } ⇒ twin
        macro_rules! m { () => { g(«Some(1)→None») } } ⇒ Refused
        macro_rules! m { () => { g() }; (a) => { g(); h(«1→2») } } ⇒ `2`, certain
        cfg_if! { if #[cfg(a)] { fn e() {} } else { fn f() { g(«1→2») } } } ⇒ `2`, certain
        fn f() { g(); const A: F = |a| «a→b»; } ⇒ Refused
    "#]];
    table(expected, in_file);
}

#[test]
fn a_function_holds_only_so_many_bytes_of_copies() {
    let filler = "x".repeat((1 << 20) - r#"f() { let a = ; "" }"#.len());
    for (edit, fitting) in [("«a→b→c→d→e→f»", 4), ("«Some(1)→None→None→None→None→None»", 4)]
    {
        let marked = Marked::new(&format!(r#"fn f() {{ let a = {edit}; "{filler}" }}"#));
        let weave = marked.weave();
        let fits = |(_, it): &(_, _)| *it != Placement::Plain(Obstacle::TooLarge);
        assert_eq!(weave.placements().take_while(fits).count(), fitting, "{edit}");
    }
}

#[test]
fn an_obstacle_says_why() {
    use Obstacle::*;
    let all = [Unparsed, OutsideFunction, Evaluated, OpaqueType, TooLarge, Refused];
    expect![[r#"
        its file does not parse
        it is in a constant or a type
        its code runs while compiling
        it may change the type behind an `impl Trait`
        its function is too large to copy
        a switch there does not compile, or may change the program
    "#]]
    .assert_eq(&String::from_iter(all.map(|it| format!("{it}\n"))));
}
