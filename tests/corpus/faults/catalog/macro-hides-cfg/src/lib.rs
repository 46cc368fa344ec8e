#[macro_use]
mod macros;

pub struct Queue(pub u32);

impl Queue {
    when_on! { pub fn is_full(&self) -> bool { self.0 > 7 } }
    when_off! { pub fn is_long(&self) -> bool { self.0 > 5 } }
}

gates::with_feature! { "on" => pub fn is_late(hour: u32) -> bool { hour > 22 } }
gates::with_feature! { "off" => pub fn is_early(hour: u32) -> bool { hour < 6 } }
twice! { pub fn is_big(n: u32) -> bool { n > 9 } }
quoted! { fn is_small(n: u32) -> bool { n < 2 } }

pub fn fits(n: u32) -> bool {
    cfg_select! {
        feature = "on" => { n < 3 }
        _ => { n < 4 }
    }
}

#[test]
fn boundaries() {
    assert!(!Queue(7).is_full() && !two::is_big(9) && !fits(3));
}
