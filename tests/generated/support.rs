//! What the generated programs call, and how a test watches them. It is never mutated.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::future::Future;
use std::task::{Context, Poll, Waker};

thread_local! {
    static EVENTS: RefCell<Vec<(char, String)>> = RefCell::new(Vec::new());
    static TICKS: Cell<u32> = Cell::new(0);
}

/// The kinds are `v`alue, `p`anic, `d`rop, `n`ote, `s`hown value and `l`ine.
fn record(kind: char, value: &dyn Debug) {
    EVENTS.with(|events| events.borrow_mut().push((kind, format!("{:?}", value))));
}

/// Runs a program, and spells its events of the given kinds, in order.
pub fn observe(program: fn(u32, u32) -> u32, a: u32, b: u32, kinds: &str) -> String {
    TICKS.with(|ticks| ticks.set(0));
    match std::panic::catch_unwind(|| program(a, b)) {
        Ok(value) => record('v', &value),
        Err(panic) => {
            let owned = panic.downcast_ref::<String>().map(String::as_str);
            record('p', &owned.or(panic.downcast_ref::<&str>().copied()));
        }
    }
    let events = EVENTS.with(RefCell::take);
    let watched = events.iter().filter(|(kind, _)| kinds.contains(*kind));
    watched.map(|(kind, text)| format!("{}{} ", kind, text)).collect()
}

#[derive(PartialEq, PartialOrd)]
pub struct Guard(u32);

impl Guard {
    pub fn get(&self) -> u32 {
        self.0
    }

    pub fn odd(&self) -> Option<u32> {
        Some(self.0).filter(|number| number % 2 == 1)
    }

    pub fn next(&self) -> Guard {
        Guard(self.0 ^ 64)
    }

    pub fn close(self) {}
}

impl std::ops::Deref for Guard {
    type Target = u32;

    fn deref(&self) -> &u32 {
        &self.0
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        record('d', &self.0);
    }
}

pub fn guard(number: u32) -> Guard {
    Guard(number)
}

pub fn peek(_: &Guard) {}

pub fn note(number: u32) -> u32 {
    record('n', &number);
    number
}

/// Takes any type, and so decides none.
pub fn show<T: Debug>(value: T) {
    record('s', &(std::any::type_name::<T>().rsplit("::").next(), value));
}

pub fn make<T: Default>() -> T {
    T::default()
}

pub fn take_u8(_: u8) {}
pub fn take_u64(_: u64) {}
pub fn take_f32(_: f32) {}

pub fn call(closure: impl FnOnce() -> u32) -> u32 {
    closure()
}

pub fn finish(future: impl Future<Output = u32>) -> u32 {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(number) => number,
        Poll::Pending => unreachable!(),
    }
}

/// Ends a loop or a recursion that a mutant has made endless, long before any limit does.
pub fn tick() {
    assert!(TICKS.with(|ticks| ticks.replace(ticks.get() + 1)) < 100, "too many ticks");
}

pub unsafe fn replace(place: *mut u32, number: u32) -> u32 {
    unsafe { place.replace(number) }
}

#[track_caller]
pub fn here() -> u32 {
    record('l', &std::panic::Location::caller().line());
    1
}
