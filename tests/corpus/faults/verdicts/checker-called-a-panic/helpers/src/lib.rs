pub fn expect_nine(n: u32) {
    if n != 9 {
        panic!("not nine");
    }
}
