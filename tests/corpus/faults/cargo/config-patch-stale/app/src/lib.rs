pub fn triple(n: u32) -> u32 {
    n * 3
}

#[test]
fn triples() {
    helper::same(triple(5), 15);
}
