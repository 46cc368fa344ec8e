use crate::Cart;

#[allow(dead_code)]
fn suggest() -> u32 {
    let first: u32 = vec![7];
    first.max(1)
}
