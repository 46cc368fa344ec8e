//! A survivor's cause is measured, for edits of many kinds.

use crate::project::Project;

/// Each function is called twice: `low` brings no input that its edits change, and `high` does.
const CODE: &str = r#"
#[derive(PartialEq, Clone, Copy)] pub enum Mode { Off, On }
pub struct State { pub mode: Mode, pub count: u32 }
pub fn forced(is_on: bool) -> u8 { let _ = if is_on { "on" } else { "off" }; 0 }
pub fn guarded(n: u8) { if n == 9 { return; } std::hint::black_box(n); }
pub fn bounded(n: u8) { std::hint::black_box(n < 10); }
pub fn joined(a: bool, b: bool) { std::hint::black_box(a && b); }
pub fn passed_on(given: Option<u8>) -> Option<()> { given?; Some(()) }
pub fn summed(a: u8) { std::hint::black_box(a.checked_add(a)); }
pub fn trimmed(text: &str) { std::hint::black_box(text.trim()); }
pub fn searched(text: &str) { std::hint::black_box(text.starts_with('a')); }
pub fn looped(n: u8) { for it in 0..n { std::hint::black_box(it); } }
pub fn chosen(n: u8) { match n { 1 | 2 => (), 4..=6 => (), _ => () } }
pub fn checked(n: u8) { assert!(n != 9); }
pub fn answer(n: u8) -> bool { n == 9 }
impl State {
    pub fn reset(&mut self) { self.mode = Mode::Off; }
    pub fn add(&mut self, n: u32) { self.count += n; }
}
#[test]
fn low() {
    let mut state = State { mode: Mode::Off, count: 5 };
    (forced(false), guarded(1), bounded(3), joined(true, true), passed_on(Some(1)), summed(1));
    (trimmed("a"), searched("ab"), looped(1), chosen(1), chosen(4), checked(1), answer(1));
    (state.reset(), state.add(0));
}
"#;
const HIGH: &str = r#"
#[test]
fn high() {
    let mut state = State { mode: Mode::On, count: 5 };
    (forced(true), guarded(9), bounded(10), joined(true, false), passed_on(None), summed(200));
    (trimmed(" a"), searched("ba"), looped(2), chosen(2), chosen(6), answer(9));
    (state.reset(), state.add(1), std::panic::catch_unwind(|| checked(9)).is_ok());
}
"#;
const EDITS: [(&str, &str); 16] = [
    ("is_on with false in forced", "uninfected"),
    ("delete guard n == 9 in guarded", "uninfected"),
    ("10 with 11 in bounded", "uninfected"),
    ("drop operand b in joined", "uninfected"),
    ("&& with || in joined", "uninfected"),
    ("ignore the error of given", "uninfected"),
    ("checked_add with wrapping_add", "uninfected"),
    ("delete .trim()", "uninfected"),
    ("starts_with with contains", "uninfected"),
    ("at most once in looped", "uninfected"),
    ("drop alternative 2", "unreached"),
    ("..= with .. in chosen", "uninfected"),
    ("delete guard n != 9", "uninfected"),
    ("answer -> bool with false", "uninfected"),
    ("delete self.mode = Mode::Off", "uninfected"),
    ("+= with -=", "uninfected"),
];

#[test]
fn an_edit_is_uninfected_until_a_test_brings_an_input_that_it_changes() {
    let project = Project::with_lib(CODE);
    let causes = || EDITS.map(|(name, _)| (name, project.verdict(name)));
    project.redden("--recheck 0").exits(2);
    assert_eq!(causes(), EDITS.map(|(name, cause)| (name, format!("survived/{cause}"))));
    project.write("src/lib.rs", &format!("{CODE}{HIGH}")).redden("--recheck 0").exits(2);
    assert_eq!(causes(), EDITS.map(|(name, _)| (name, "survived/unnoticed".into())));
    assert_eq!(project.verdict("drop operand a in joined"), "survived/uninfected");
}

#[test]
fn tests_are_run_for_an_edit_that_keeps_the_value_and_drops_an_effect() {
    let project = Project::with_lib(
        "pub fn add(all: &mut std::collections::BTreeSet<u8>) -> u8 { if all.insert(1) { 2 } else { 3 } }
         #[test] fn t() { let mut all = Default::default(); add(&mut all); assert!(!all.is_empty()); }",
    );
    project.redden("--mutators condition --recheck 0");
    assert_eq!(project.verdict("with true"), "killed-by-test/assertion");
}

#[test]
fn a_probe_that_does_not_compile_costs_only_the_cause() {
    let project = Project::with_lib(
        "pub fn f(a: bool) -> u8 { let n; if a && { n = 4; true } { return n; } 0 }
         #[repr(packed)] pub struct Tight { pub a: u8, pub b: u32 }
         impl Tight { pub fn clear(&mut self) { self.b = 0; } }
         #[test] fn t() { f(true); Tight { a: 0, b: 0 }.clear(); }",
    );
    project.redden("--mutators condition,delete-assignment").exits(2);
    assert_eq!(project.verdict("self.b = 0"), "survived/reached");
    assert_eq!(project.handed_over(), [""; 0]);
}

#[test]
fn a_probe_runs_no_code_of_the_user_and_hides_no_binding() {
    let project = Project::with_lib(
        "pub struct Frame { pub depth: u32 }
         pub struct Stack(Vec<Frame>);
         impl std::ops::Deref for Stack { type Target = Frame; fn deref(&self) -> &Frame { &self.0[self.0.len() - 1] } }
         impl std::ops::DerefMut for Stack { fn deref_mut(&mut self) -> &mut Frame { self.0.last_mut().unwrap() } }
         impl Stack { pub fn reset(&mut self) { self.depth = 0; } }
         macro_rules! ensure { ($n:ident) => { let $n = match $n { 0 => return 0, v => v.min(10) }; } }
         pub fn f(n: u32) -> u32 {\nensure!(n);\nn + 1 }
         #[test] fn t() { Stack(vec![Frame { depth: 1 }]).reset(); assert_eq!(f(3), 4); }",
    );
    project.redden("--recheck 0").exits(2);
    assert_eq!(project.verdict("replace - with + in"), "survived/unreached");
    assert_eq!(project.verdict("replace min with max"), "killed-by-test/assertion");
}

#[test]
fn no_cause_is_given_that_was_not_measured() {
    let project = Project::with_lib(
        "pub fn add(all: &mut Vec<u8>) -> bool { all.push(1); true }
         pub fn is_warm(x: i32) -> bool { x > -5 }
         const MAGIC: u8 = 7 * 9;
         pub fn is_magic(n: u8) -> bool { matches!(n, MAGIC) }
         #[test] fn t() { assert!(add(&mut vec![]) && is_warm(100) && !is_warm(-100)); }",
    );
    project.redden("--recheck 0 --mutators body,integer,operator").exits(2);
    assert_eq!(project.verdict("add -> bool with true"), "survived/reached");
    assert_eq!(project.verdict("replace 5 with 6"), "survived/uninfected");
    assert_eq!(project.verdict("replace * with +"), "survived/reached");
}
