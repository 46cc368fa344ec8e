pub fn a() -> bool { true }
pub fn b() -> bool { true }
#[test]
fn nothing() {}
