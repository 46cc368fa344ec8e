//! A car park. The tests are green, and leave gaps for `cargo redden settle` to fill.

pub struct Lot {
    spaces: usize,
    plates: Vec<String>,
}

impl Lot {
    pub fn new(spaces: usize) -> Self {
        Self {
            spaces,
            plates: Vec::new(),
        }
    }

    /// False if the lot is full.
    pub fn enter(&mut self, plate: &str) -> bool {
        let has_room = self.plates.len() < self.spaces;
        if has_room {
            self.plates.push(plate.to_string());
        }
        has_room
    }

    pub fn leave(&mut self, plate: &str) {
        self.plates.retain(|parked| parked != plate);
    }

    pub fn free(&self) -> usize {
        self.spaces - self.plates.len()
    }
}

/// The first quarter of an hour is free, and then each hour begun costs two euros.
pub fn fee(minutes: u32) -> u32 {
    if minutes <= 15 {
        return 0;
    }
    minutes.div_ceil(60) * 2
}

/// No day costs more than twenty euros.
pub fn capped(fee: u32) -> u32 {
    if fee > 20 {
        return 20;
    }
    fee
}

/// The letters that open a plate.
pub fn district(plate: &str) -> &str {
    &plate[..2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_car_takes_a_space() {
        let mut lot = Lot::new(3);
        assert!(lot.enter("GE 123"));
        assert_eq!(lot.free(), 2);
    }

    #[test]
    fn a_short_stay_is_free() {
        assert_eq!((fee(5), fee(150)), (0, 6));
    }

    #[test]
    fn a_long_stay_is_capped() {
        assert_eq!((capped(6), capped(48)), (6, 20));
    }

    #[test]
    fn a_plate_names_its_district() {
        assert_eq!(district("GE 123"), "GE");
    }
}
