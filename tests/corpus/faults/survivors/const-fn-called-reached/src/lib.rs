const fn shade(n: u8) -> u8 { n / 2 }
const GREY: u8 = shade(200);
pub fn colour(grey: bool) -> u8 { if grey { GREY } else { 0 } }
#[test]
fn black() { assert_eq!(colour(false), 0); }
