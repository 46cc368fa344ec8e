#[test]
fn gives_change() {
    assert_eq!(sums::change(30), 70);
}
