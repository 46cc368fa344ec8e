use std::sync::OnceLock;

static RATE: OnceLock<u32> = OnceLock::new();

pub fn load() {
    RATE.get_or_init(|| 7);
}

pub fn fee() -> Option<u32> {
    load();
    RATE.get().copied()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_loads() {
        super::load();
    }

    #[test]
    fn b_has_a_fee() {
        assert_eq!(super::fee(), Some(7));
    }
}
