pub fn is_big(n: u32) -> bool {
    n > 9
}

#[test]
fn nine_is_not_big() {
    assert!(!is_big(9));
}
