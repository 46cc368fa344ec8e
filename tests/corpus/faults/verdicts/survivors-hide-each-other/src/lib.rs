use std::sync::atomic::{AtomicI32, Ordering};

static LENT: AtomicI32 = AtomicI32::new(0);

pub fn take() {
    LENT.fetch_add(1, Ordering::SeqCst);
}

pub fn give() {
    LENT.fetch_sub(1, Ordering::SeqCst);
}

pub fn greet() {
    println!("hello");
}

#[test]
fn a_borrows() {
    greet();
    take();
    give();
}

#[test]
fn b_finds_nothing_lent() {
    assert_eq!(LENT.load(Ordering::SeqCst), 0);
}
