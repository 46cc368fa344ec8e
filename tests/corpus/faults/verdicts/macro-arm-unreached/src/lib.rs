pub fn price(amount: u32, is_open: bool) -> u32 {
    glue::choose! {
        is_open => amount * 2,
        amount == 7 => {
            let rest = amount % 4;
            rest
        },
        true => amount / 3,
    }
}

pub fn fee(amount: u32) -> u32 {
    glue::strict!("fee" => amount * 2)
}

#[test]
fn prices() {
    assert_eq!(price(2, true), 4);
    assert_eq!(fee(2), 4);
}
