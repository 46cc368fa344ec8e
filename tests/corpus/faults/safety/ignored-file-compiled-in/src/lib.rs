pub static IDENTITY: &[u8] = include_bytes!("../client.p12");

pub fn double(n: u32) -> u32 {
    n * 2
}

#[test]
fn doubles() {
    assert_eq!(double(3), 6);
    assert!(!std::hint::black_box(IDENTITY).is_empty());
}
