use std::cmp::min as pick;

/// @invariant capped: the result is never above the cap
pub fn capped(amount: i32, cap: i32) -> i32 {
    pick(amount, cap)
}

#[test]
fn caps() { assert_eq!(capped(9, 7), 7); }
