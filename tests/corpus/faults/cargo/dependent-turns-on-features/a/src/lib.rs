pub fn double(n: u32) -> u32 {
    if cfg!(feature = "fast") {
        return n << 1;
    }
    n + n
}
#[test]
fn t() {
    assert_eq!(double(3), 6);
}
