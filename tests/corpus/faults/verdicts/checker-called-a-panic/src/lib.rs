pub fn fee(n: u32) -> u32 {
    n + 3
}

pub fn tax(n: u32) -> u32 {
    n + 4
}

pub fn pay(n: u32) {
    money::charge(n + 5);
}

#[test]
fn has_a_fee() {
    checker::expect_seven(fee(4));
}

#[test]
fn has_a_tax() {
    helpers::expect_nine(tax(5));
}

#[test]
fn pays() {
    pay(5);
}
