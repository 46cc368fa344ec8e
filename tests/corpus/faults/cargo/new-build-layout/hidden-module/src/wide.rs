pub fn halve(n: u32) -> u32 {
    n / 2
}
