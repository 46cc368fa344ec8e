/// ```ignore
/// gate::is_late(23);
/// ```
pub fn is_open(hour: u32) -> bool {
    hour == 9
}

pub fn is_late(hour: u32) -> bool {
    hour == 23
}

#[test]
fn it_opens_at_nine() {
    assert!(is_open(9));
}
