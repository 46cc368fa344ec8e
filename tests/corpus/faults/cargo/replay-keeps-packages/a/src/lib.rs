pub fn f(a: u8) -> bool {
    a > 1
}
