#[macro_use]
extern crate glue;

mod tips;

pub struct Cart;

#[glue::fee]
pub fn start() -> u32 {
    5
}

pub fn total(price: u32) -> u32 {
    price + Cart::FEE
}

pub fn tipped(price: u32) -> u32 {
    price + Cart::TIP
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_the_fee() {
        assert_eq!(total(0), Cart::FEE);
    }

    #[test]
    fn adds_the_tip() {
        assert_eq!(tipped(0), Cart::TIP);
    }
}
