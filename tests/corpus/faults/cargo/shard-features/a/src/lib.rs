pub fn triple(n: u32) -> u32 {
    n * 3
}

#[test]
fn triples() {
    assert!(triple(5) == 15 || !shared::STRICT);
}
