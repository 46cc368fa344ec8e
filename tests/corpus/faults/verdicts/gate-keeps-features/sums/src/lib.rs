pub fn is_small(n: u32) -> bool {
    n < 10
}

#[test]
fn knows_a_small_number() {
    assert!(is_small(1));
    #[cfg(feature = "strict")]
    assert!(!is_small(20));
}
