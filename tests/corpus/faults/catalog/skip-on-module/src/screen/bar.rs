pub fn is_done(percent: u32) -> bool {
    percent > 99
}
