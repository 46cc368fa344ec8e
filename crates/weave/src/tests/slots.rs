//! An edit moves no other function's slots.

use super::Marked;
use crate::{Placement, Slots, Weave};

const FIRST: &str = "fn f() { g(«1→2») }";
const OTHERS: &str = "fn g() { «h()→» } fn h() {}";

/// The slot of each function's entry, and what a later weave can keep.
fn entries(code: &str, earlier: &Slots) -> (Vec<u32>, Slots) {
    let marked = Marked::new(code);
    let mut weave = marked.weave();
    weave.keep_slots(earlier);
    let entries = Vec::from_iter(weave.entries().map(|(.., slot)| slot));
    let (_, text) = weave.texts().next().unwrap();
    assert!(entries.iter().all(|slot| text.contains(&format!("enter({slot},"))), "{text}");
    (entries, weave.lasting_slots())
}

#[test]
fn the_slots_of_a_first_weave_follow_its_files() {
    let marked = Marked::new("fn f() { g(«1→2→3») } fn g() {}");
    let weave = Weave::new(vec![marked.file("b.rs"), marked.file("a.rs")], &[]);
    assert_eq!(weave.slots(), 12);
    let entries = weave.entries().map(|(file, _, slot)| format!("{file} {slot}"));
    assert_eq!(Vec::from_iter(entries), ["a.rs 0", "a.rs 5", "b.rs 6", "b.rs 11"]);
    let switches = weave.placements().map(|(_, placement)| match placement {
        Placement::Switch(switch) => (switch.site, switch.slot),
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(switches), [(1, 1), (1, 2), (7, 7), (7, 8)]);
}

#[test]
fn only_a_function_that_has_outgrown_its_slots_moves() {
    let (before, slots) = entries(&format!("{FIRST} {OTHERS}"), &Slots::default());
    assert_eq!(entries(&format!("fn f() {{}} {OTHERS}"), &slots).0, before);
    let (grown, _) = entries(&format!("fn f() {{ g(«1→2→3») }} {OTHERS}"), &slots);
    assert_eq!(grown, [before[2] + 1, before[1], before[2]]);
}

#[test]
fn a_new_function_takes_the_slots_of_one_that_is_gone() {
    let (before, slots) = entries(&format!("{FIRST} {OTHERS}"), &Slots::default());
    let (after, _) = entries(&format!("{OTHERS} fn new() {{}}"), &slots);
    assert_eq!(after, [before[1], before[2], 0]);
}

#[test]
fn equal_functions_are_told_apart_by_their_slots() {
    let marked = Marked::new("impl A { fn f() {} } impl B { fn f() {} }");
    let weave = marked.weave();
    let functions = weave.code_by_slot().functions;
    assert_ne!(functions[0].0, functions[1].0);
    assert_ne!(functions[0].1[0], functions[1].1[0]);
}

#[test]
fn code_that_leaves_no_trace_until_it_has_a_mutant_is_shared() {
    let shared = |code| Marked::new(code).weave().code_by_slot().shared.concat();
    assert_ne!(shared("const fn f() -> u8 { g(1) }"), shared("const fn f() -> u8 { g(«1→2») }"));
    assert_ne!(shared("static F: A = || g(1);"), shared("static F: A = || g(«1→2»);"));
    assert_eq!(shared("fn f() { g(1) }"), shared("fn f() { g(«1→2») }"));
}
