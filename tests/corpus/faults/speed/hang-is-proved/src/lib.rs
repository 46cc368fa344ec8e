use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const WAIT: Duration = Duration::from_millis(500);

pub fn length(text: &[u8]) -> usize {
    let mut at = 0;
    while text[at] != 0 {
        at += 1;
    }
    at
}

pub fn wait_for_the_clock(is_asked_to: bool) {
    let began = Instant::now();
    while is_asked_to && began.elapsed() < WAIT {}
}

pub fn wait_for_a_thread(is_asked_to: bool) {
    static IS_BUSY: AtomicBool = AtomicBool::new(true);
    std::thread::spawn(|| {
        std::thread::sleep(WAIT);
        IS_BUSY.store(false, Ordering::SeqCst);
    });
    while is_asked_to && IS_BUSY.load(Ordering::SeqCst) {}
}

#[test]
fn measures() {
    assert_eq!(length(b"ab\0"), 2);
}

#[test]
fn does_not_wait() {
    wait_for_the_clock(false);
    wait_for_a_thread(false);
}
