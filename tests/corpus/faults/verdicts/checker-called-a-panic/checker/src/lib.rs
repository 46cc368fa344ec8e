pub fn expect_seven(n: u32) {
    if n != 7 {
        panic!("not seven");
    }
}
