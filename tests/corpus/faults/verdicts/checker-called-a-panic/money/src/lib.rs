pub fn charge(n: u32) {
    if n == 0 {
        panic!("Test failed: nothing to charge");
    }
}
