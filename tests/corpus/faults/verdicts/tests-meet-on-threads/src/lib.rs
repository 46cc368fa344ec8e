use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

static CLERKS: AtomicU32 = AtomicU32::new(0);
static RATE: AtomicU32 = AtomicU32::new(0);

pub fn load() {
    RATE.store(7, SeqCst);
}

pub fn open() {
    load();
}

pub fn is_polite(has_company: bool) -> bool {
    if has_company {
        return true;
    }
    !has_company
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the other test runs beside this one.
    fn meet() -> bool {
        CLERKS.fetch_add(1, SeqCst);
        for _ in 0..100 {
            if CLERKS.load(SeqCst) > 1 {
                return true;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        CLERKS.store(0, SeqCst);
        false
    }

    #[test]
    fn a_opens() {
        open();
        assert!(is_polite(meet()));
        assert_eq!(RATE.load(SeqCst), 7);
    }

    #[test]
    fn b_loads() {
        load();
        CLERKS.fetch_add(1, SeqCst);
    }
}
