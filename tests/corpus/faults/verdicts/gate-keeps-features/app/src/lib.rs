pub fn is_long(n: u32) -> bool {
    n > 100
}

#[test]
fn knows_a_long_one() {
    assert!(is_long(900) && !is_long(1));
}
