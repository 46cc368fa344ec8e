//! Seeded random numbers (SplitMix64), the same on every machine.

pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// 0 if `bound` is.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound.max(1) as u64) as usize
    }

    pub(crate) fn one_in(&mut self, many: usize) -> bool {
        self.below(many) == 0
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// `None` if every weight is 0.
    pub(crate) fn weighted<T: Copy>(
        &mut self,
        items: &[T],
        weight: impl Fn(T) -> u32,
    ) -> Option<T> {
        let mut left = self.below(items.iter().map(|&it| weight(it) as usize).sum());
        for &item in items {
            match left.checked_sub(weight(item) as usize) {
                Some(rest) => left = rest,
                None => return Some(item),
            }
        }
        None
    }
}
