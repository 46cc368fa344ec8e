#[track_caller]
pub fn share(price: u32, among: u32) -> u32 {
    assert!(among > 0, "nobody pays");
    price / among
}

pub fn seats() -> u32 {
    4
}

pub fn row() -> Option<u32> {
    Some(7)
}

#[test]
fn splits_a_bill() {
    crate::share(row().unwrap(), seats());
}
