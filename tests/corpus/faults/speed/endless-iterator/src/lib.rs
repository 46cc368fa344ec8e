use std::cell::Cell;

pub struct Upto(pub u32, pub u32);

impl Iterator for Upto {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 += 1;
        (self.0 <= self.1).then_some(self.0)
    }
}

pub struct Ticks<'a>(&'a Cell<u32>);

impl Iterator for Ticks<'_> {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.0.set(self.0.get().checked_sub(1)?);
        Some(1)
    }
}

pub fn ticks(short: u32, long: u32) -> bool {
    Ticks(&Cell::new(short + long)).count() > 0
}

#[test]
fn counts_up() {
    assert_eq!(Upto(0, 2).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn ticks_at_all() {
    assert!(ticks(1500, 2000));
}
