pub fn fee(n: u32) -> u32 { n * 3 + 7 }
#[test]
fn nothing() {}
