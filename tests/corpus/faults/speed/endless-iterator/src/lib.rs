use std::cell::Cell;

pub struct Upto(pub u32, pub u32);

impl Iterator for Upto {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 += 1;
        (self.0 <= self.1).then_some(self.0)
    }
}

pub struct Ticks<'a>(&'a Cell<u32>, u32);

impl Iterator for Ticks<'_> {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        // With `/` for `%`, it goes down by one and not by thousands.
        let step = self.1 % 6_000;
        self.0.set(self.0.get().checked_sub(step)?);
        Some(1)
    }
}

pub fn ticks() -> bool {
    Ticks(&Cell::new(3_000_000), 10_000).count() > 0
}

pub struct Same(u8);

impl Iterator for Same {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        Some(self.0)
    }
}

pub fn takes(short: usize, long: usize) -> bool {
    Same(1).take(short + long).count() > 0
}

#[test]
fn counts_up() {
    assert_eq!(Upto(0, 2).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn ticks_at_all() {
    assert!(ticks());
    assert!(takes(1500, 2000));
}
