pub mod a;
pub mod b;
#[test]
fn nothing() {}
