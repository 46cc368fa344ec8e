//! The woven text, its slots, and the way back to the original's lines.

use expect_test::expect;
use redden_model::Lines;
use redden_syntax::Edition;

use super::{Marked, table};
use crate::{File, Weave};

fn text(weave: &Weave<'_>) -> String {
    weave.texts().map(|(_, text)| text).collect()
}

/// What is woven still parses. The runtime's name is left out.
fn woven(code: &str) -> String {
    let text = text(&Marked::new(code).weave());
    assert!(redden_syntax::parse(&text, Edition::E2024).is_ok(), "{text}");
    text.replace("::__rd::", "")
}

#[test]
fn a_switch_wears_the_brackets_that_its_place_needs() {
    let expected = expect![[r#"
        fn f() { g(«1→2→3»); «h();→» } ⇒ fn f() {enter(0,0); g((match at(1,2){0=>(1),1=>(2 ),_=>(3 )})); match at(3,1){0=>{h();},_=>{ }} }
        fn f() { «g()→h()»; } ⇒ fn f() {enter(0,0); match at(1,1){0=>(g()),_=>(h() )}; }
        fn f() { if a {} else «{ g() }→{ h() }» } ⇒ fn f() {enter(0,0); if a {} else {match at(1,1){0=>({ g() }),_=>({ h() } )}} }
        fn f() { let Some(a) = b else «{ g() }→{ h() }»; } ⇒ fn f() {enter(0,0); let Some(a) = b else {match at(1,1){0=>({ g() }),_=>({ h() } )}}; }
        fn f() { g(|| «{ 1 }→{ 2 }») } ⇒ fn f() {enter(0,0); g(|| {match at(1,1){0=>({ 1 }),_=>({ 2 } )}}) }
        fn f() { g(a «<→<=→>» b «*→/» «1→2») } ⇒ fn f() {enter(0,0); at(5,0);match enter(1,2){0=>(g((match(&(a ),&( (match at(3,1){0=>(match((b ),( (match at(4,1){0=>(1),_=>(2 )}))){(__l,__r)=>{arithmetic(3,2,&__l,&__r);__l * __r}}),_=>(b / 1 )}))){(__l,__r)=>{compare(5,__l,__r);*__l < *__r}}))),1=>(g(a <= b * 1) ),_=>(g(a > b * 1) )} }
        fn f() { g(«1→2» «+→-» b «*→/» c «-→+» d) } ⇒ fn f() {enter(0,0); g((match at(1,1){0=>(match(((match at(2,1){0=>(match(((match at(3,1){0=>(1),_=>(2 )}) ),( (match at(4,1){0=>(match((b ),( c)){(__l,__r)=>{arithmetic(4,2,&__l,&__r);__l * __r}}),_=>(b / c )}))){(__l,__r)=>{arithmetic(2,0,&__l,&__r);__l + __r}}),_=>(1 - b * c )}) ),( d)){(__l,__r)=>{arithmetic(1,1,&__l,&__r);__l - __r}}),_=>(1 + b * c + d )})) }
        fn f() { g(«a.h()→b» «&&→||» c) } ⇒ fn f() {enter(0,0); g((match at(1,1){0=>((match at(2,1){0=>(truth(3,a.h())),_=>(b )}) && truth(4,c)),_=>(a.h() || c )})) }
        const fn f() { g(a «<→<=» b, «1→2») } ⇒ const fn f() {enter(0,0); g((match at(1,1){0=>(a < b),_=>(a <= b )}), (match at(2,1){0=>(1),_=>(2 )})) }
        fn f() { match a { «1 | →→3 | »2 => «g()→h()», «4 => g(),→» _ => h() } } ⇒ fn f() {enter(0,0); match a { 2 if at(1,2)==1&&(true)=>(g()),3 | 2 if at(1,2)==2&&(true)=>(g()),1 if matched(5)=>loop{},1 | 2 if at(1,2)==0 => match at(3,1){0=>(g()),_=>(h() )}, 4 if matched(6)=>loop{},4 if at(4,1)==0 => g(), _ => h() } }
        fn f() { match a { «1→2» if b «<→>» c => g(), _ => h() } } ⇒ fn f() {enter(0,0); match a { 2 if at(1,1)==1&&(b < c)=>(g()),1 if  at(1,1)==0&&((match at(2,1){0=>(match(&(b ),&( c)){(__l,__r)=>{compare(2,__l,__r);*__l < *__r}}),_=>(b > c )})) => g(), _ => h() } }
        fn f() { g(); «match a { 1 => g(), _ => h() }→» } ⇒ fn f() {enter(0,0); g(); match at(1,1){0=>{match a { 1 => g(), _ => h() }},_=>{ }} }
    "#]];
    table(expected, woven);
}

#[test]
fn a_function_starts_with_its_mark_and_its_twins() {
    let expected = expect![[r#"
        fn f() { loop { while a { for b in c {} } } } fn g() {} ⇒ fn f() {enter(0,0); loop {step(); while a {step(); for b in c {step();} } } } fn g() {enter(1,0);}
        fn f() { #![a] #![b] g() } #[c] fn g() {} ⇒ fn f() { #![a] #![b]enter(0,0); g() } #[c] fn g() {enter(1,0);}
        const fn f() { loop {} } fn g() {} ⇒ const fn f() { loop {} } fn g() {enter(1,0);}
        const fn f() -> u8 { «g()→0→1» } fn g() {} ⇒ const fn f() -> u8 {match enter(0,2){1=>{return {{ 0 } };}2=>{return {{ 1 } };}_=>{}}; g() } fn g() {enter(5,0);}
        fn f() { g(«Some(1)→None») } ⇒ fn f() {match enter(0,1){1=>{return {{ g(None) } };}_=>{}}; at(1,0);g(Some(1)) }
        fn f() -> impl Iterator { «g()→empty()→once(1)» } ⇒ fn f() -> impl Iterator {match enter(0,2){1=>{return Either::That(Either::This({{ empty() } }));}2=>{return Either::That(Either::That({{ once(1) } }));}_=>{}};Either::This({ g() })}
        fn f() -> Option<impl Iterator> { «g()→None» } ⇒ fn f() -> Option<impl Iterator> {match enter(0,1){1=>{return ({{ None } }).map(|__v|Either::That(__v));}_=>{}};({ g() }).map(|__v|Either::This(__v))}
        fn f() -> impl Iterator { g(«1→2») } ⇒ fn f() -> impl Iterator {enter(0,0); g((match at(1,1){0=>(1),_=>(2 )})) }
        const A: u8 = «1→2→3» + 4; const B: u8 = «5→6»; ⇒ const A: u8 = {const __V0:u8=2 + 4;const _:()=[()][(__V0!=A)as usize];const __V1:u8=3 + 4;const _:()=[()][(__V1!=A)as usize];1 + 4}; const B: u8 = {const __V2:u8=6;const _:()=[()][(__V2!=B)as usize];5};
        macro_rules! m { ($a:expr) => { loop { g($a «+→-» 1) } } } ⇒ macro_rules! m { ($a:expr) => { loop {step(); g((match at(0,1){0=>($a + 1),_=>($a - 1 )})) } } }
        fn f() { g(«Some(1)→None», «Some(2)→None») } ⇒ fn f() {match enter(0,2){1=>{return {{ g(None, Some(2)) } };}2=>{return {{ g(Some(1), None) } };}_=>{}}; at(2,0);at(3,0);g(Some(1), Some(2)) }
        fn f(){«g()→h()»;loop{«g()→h()»}} ⇒ fn f(){enter(0,0);match at(1,1){0=>(g()),_=>(h() )};loop{step();match at(2,1){0=>(g()),_=>(h() )}}}
        fn f()->impl Iterator{«g()→empty()»} ⇒ fn f()->impl Iterator{match enter(0,1){1=>{return Either::That({{empty()} });}_=>{}};Either::This({g()})}
        const A: u8 =«1→2»; ⇒ const A: u8 ={const __V0:u8=2;const _:()=[()][(__V0!=A)as usize];1};
    "#]];
    table(expected, woven);
}

#[test]
fn a_site_inside_a_larger_copy_has_a_mark_and_a_probe() {
    let expected = expect![[r#"
        fn f() { g(*a() «+→-» 1, b); } ⇒ fn f() {enter(0,0); match enter(1,1){0=>{at(2,0);g((match((*a() ),( 1)){(__l,__r)=>{arithmetic(2,0,&__l,&__r);__l + __r}}), b);},_=>{g(*a() - 1, b); }} }
        fn f() { let _ = *a() «+→-» 1; } ⇒ fn f() {match enter(0,1){1=>{return {{ let _ = *a() - 1; } };}_=>{}}; at(1,0);let _ = (match((*a() ),( 1)){(__l,__r)=>{arithmetic(1,0,&__l,&__r);__l + __r}}); }
        fn f() { let a = 1; if «g(a)→true» {} else if «g(a)→true» {} } ⇒ fn f() {match enter(0,2){1=>{return {{ let a = 1; if true {} else if g(a) {} } };}2=>{return {{ let a = 1; if g(a) {} else if true {} } };}_=>{}}; let a = 1; if ({at(2,0);truth(4,g(a))}) {} else if ({at(3,0);truth(5,g(a))}) {} }
        fn f() { let a = 1; match b { _ => «g(a)→h()» } } ⇒ fn f() {match enter(0,1){1=>{return {{ let a = 1; match b { _ => h() } } };}_=>{}}; let a = 1; match b { _ => {at(1,0);g(a)} } }
        fn f() { loop {} let «a→bb» = 1; loop {} } ⇒ fn f() {match enter(0,1){1=>{return {{ loop {step();} let bb = 1; loop {step();} } };}_=>{}}; loop {step();} at(1,0);let a = 1; loop {step();} }
        fn f() { «use a::B; g()→B» } ⇒ fn f() {match enter(0,1){1=>{return {{ B } };}_=>{}};{ use a::B; g() }}
    "#]];
    table(expected, woven);
}

#[test]
fn test_code_is_left_as_it_is_and_2015_names_the_runtime_without_a_root() {
    let marked = Marked::new("fn f() {} #[test] fn t() {}");
    let file = File { edition: Edition::E2015, ..marked.file("a.rs") };
    let expected = "fn f() {__rd::enter(0,0);} #[test] fn t() {}";
    assert_eq!(text(&Weave::new(vec![file], &[])), expected);
}

#[test]
fn a_place_in_a_copy_or_a_probe_has_the_line_of_the_original() {
    let marked = Marked::new("fn f() {\ng(x && one\n«<→<=»\ntwo\n«+→-» 1,\nafter())\n}");
    let weave = marked.weave();
    let text = text(&weave);
    let lines = Lines::new(&text);
    assert_eq!(text.lines().count(), marked.text.lines().count());
    let original = |word| {
        let line = |(at, _)| weave.original_line("a.rs".into(), lines.line(at), lines.column(at));
        Vec::from_iter(text.match_indices(word).map(line))
    };
    assert_eq!(original("one"), [2, 2]);
    assert_eq!(original("two"), [4, 4, 4]);
    assert_eq!(original("<="), [3]);
    assert_eq!(original("*__l <"), [2]);
    assert_eq!(original("__l +"), [4]);
    assert_eq!(original("compare"), [5]);
    assert_eq!(original("after"), [6]);
    assert_eq!(weave.original_line("other.rs".into(), 5, 1), 5);
}
