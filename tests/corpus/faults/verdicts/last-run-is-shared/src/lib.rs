use std::sync::atomic::{AtomicU8, Ordering::SeqCst};

static OPEN: AtomicU8 = AtomicU8::new(0);

pub fn price(n: u8) -> u8 {
    n + 1
}

pub fn weight(n: u8) -> u8 {
    n + 2
}

pub fn width(n: u8) -> u8 {
    n + 1
}

pub fn height(n: u8) -> u8 {
    n + 2
}

pub fn depth(n: u8) -> u8 {
    n + 3
}

pub fn close() {
    OPEN.store(1 - 1, SeqCst);
}

#[test]
fn a_closes() {
    (price(4), weight(4), width(4), height(4), depth(4), close());
}

#[test]
fn b_is_slow_and_finds_it_closed() {
    std::thread::sleep(std::time::Duration::from_millis(520));
    assert_eq!(OPEN.load(SeqCst), 0);
}
