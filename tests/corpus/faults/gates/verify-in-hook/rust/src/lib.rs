/// @invariant small: no order is above ten
pub fn accepts(n: u32) -> bool {
    n <= 10
}

#[test]
fn edge() {
    assert!(accepts(3) && !accepts(50));
}
