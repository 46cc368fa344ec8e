pub fn one() -> u8 {
    1
}

#[test]
fn is_one() {
    assert_eq!(one(), 1);
}
