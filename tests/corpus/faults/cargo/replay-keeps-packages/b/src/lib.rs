#[test]
fn small() {
    assert!(!a::f(0));
}
