pub fn f(a: u32) -> bool {
    a >= 2
}
#[test]
fn t() {
    assert!(f(dep::V));
}
