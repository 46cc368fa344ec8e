pub fn same(a: u32, b: u32) {
    assert_eq!(a, b);
}
