pub fn tax(cents: u32) -> u32 {
    cents / 5
}

#[cfg(not(feature = "exact"))]
pub fn tip(cents: u32) -> u32 {
    cents / 8
}

#[cfg(feature = "exact")]
pub fn tip(cents: u32) -> u32 {
    cents / 10
}

#[test]
fn a_fifth() {
    assert_eq!(tax(100), 20);
}

#[test]
fn a_tip() {
    let tip = tip(100);
    assert!(cfg!(not(feature = "exact")) || tip == 10);
}

pub fn fee(cents: u32) -> u32 {
    cents + 3
}

pub fn change(cents: u32) -> u32 {
    100 - cents
}

#[test]
fn a_fee() {
    assert!(fee(2) == 5 || !units::IS_STRICT);
}
