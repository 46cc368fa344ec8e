pub struct Cart;

pub fn start() -> u32 {
    let first = glue::fee!(5 for Cart);
    first.max(1)
}

pub fn total(price: u32) -> u32 {
    price + Cart::FEE
}

#[test]
fn adds_the_fee() {
    assert_eq!(total(0), Cart::FEE);
}
