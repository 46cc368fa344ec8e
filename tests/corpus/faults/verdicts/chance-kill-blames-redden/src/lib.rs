#[cfg(test)]
fn draw() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(0) % 100
}

pub fn cap_1(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_1_holds() {
    assert!(cap_1(draw()) < 70);
}

pub fn cap_2(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_2_holds() {
    assert!(cap_2(draw()) < 70);
}

pub fn cap_3(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_3_holds() {
    assert!(cap_3(draw()) < 70);
}

pub fn cap_4(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_4_holds() {
    assert!(cap_4(draw()) < 70);
}

pub fn cap_5(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_5_holds() {
    assert!(cap_5(draw()) < 70);
}

pub fn cap_6(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_6_holds() {
    assert!(cap_6(draw()) < 70);
}

pub fn cap_7(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_7_holds() {
    assert!(cap_7(draw()) < 70);
}

pub fn cap_8(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_8_holds() {
    assert!(cap_8(draw()) < 70);
}

pub fn cap_9(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_9_holds() {
    assert!(cap_9(draw()) < 70);
}

pub fn cap_10(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_10_holds() {
    assert!(cap_10(draw()) < 70);
}

pub fn cap_11(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_11_holds() {
    assert!(cap_11(draw()) < 70);
}

pub fn cap_12(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_12_holds() {
    assert!(cap_12(draw()) < 70);
}

pub fn cap_13(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_13_holds() {
    assert!(cap_13(draw()) < 70);
}

pub fn cap_14(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_14_holds() {
    assert!(cap_14(draw()) < 70);
}

pub fn cap_15(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_15_holds() {
    assert!(cap_15(draw()) < 70);
}

pub fn cap_16(n: u64) -> u64 {
    n.min(69)
}

#[test]
fn cap_16_holds() {
    assert!(cap_16(draw()) < 70);
}
