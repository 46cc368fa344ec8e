//! The switches and probes that woven code calls, and the memory map through which they report.
//!
//! The runner compiles [`FILES`] with the user's rustc and links the result into their tests, so
//! this crate has no dependencies, never allocates and never panics. No probe calls the user's code.

#![no_std]

#[cfg(all(redden_linked, unix))]
mod attach;
mod either;
pub mod layout;
mod number;
mod probe;
mod switch;

pub use either::Either;
pub use probe::{arithmetic, compare};
pub use switch::{at, enter, step};

/// This crate's source, root first. It is compiled with `--cfg redden_linked`.
#[cfg(not(redden_linked))]
pub const FILES: [(&str, &str); 7] = [
    ("lib.rs", include_str!("lib.rs")),
    ("attach.rs", include_str!("attach.rs")),
    ("either.rs", include_str!("either.rs")),
    ("layout.rs", include_str!("layout.rs")),
    ("number.rs", include_str!("number.rs")),
    ("probe.rs", include_str!("probe.rs")),
    ("switch.rs", include_str!("switch.rs")),
];
