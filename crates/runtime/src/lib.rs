//! The switches and probes that woven code calls, and the memory map through which they report.
//!
//! The runner compiles [`FILES`] with the user's rustc and links the result into their tests, so
//! this crate has no dependencies, never allocates and, but for [`driven`], never panics. No probe
//! calls the user's code, but for an iterator's `next` in place of the call that is under way.

#![no_std]

#[cfg(all(redden_linked, any(unix, windows)))]
mod attach;
mod cause_probe;
mod discriminant;
pub mod driven;
mod either;
pub mod layout;
mod number;
pub mod outside;
#[cfg(all(redden_linked, unix, not(redden_driven)))]
mod overflow;
mod probe;
mod streak;
mod switch;
#[cfg(all(redden_linked, any(unix, windows)))]
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod variant;

pub use cause_probe::{
    Statement, after, changes, changes_to_constant, differs, failure, finds_text, matched, truth,
};
pub use discriminant::{Discriminants, EditedEnum};
pub use either::Either;
pub use probe::{arithmetic, compare};
pub use streak::{is_sampled, sample_next, sample_next_back};
pub use switch::{at, enter, step};
pub use variant::{Pair, Slots, fits, shareable, variant};

/// This crate's source, root first. It is compiled with `--cfg redden_linked`, and with the
/// path of a file in the variable `REDDEN_UNATTACHED`.
#[cfg(not(redden_linked))]
pub const FILES: &[(&str, &str)] = &[
    ("lib.rs", include_str!("lib.rs")),
    ("attach.rs", include_str!("attach.rs")),
    ("either.rs", include_str!("either.rs")),
    ("layout.rs", include_str!("layout.rs")),
    ("number.rs", include_str!("number.rs")),
    ("overflow.rs", include_str!("overflow.rs")),
    ("probe.rs", include_str!("probe.rs")),
    ("streak.rs", include_str!("streak.rs")),
    ("switch.rs", include_str!("switch.rs")),
    ("unix.rs", include_str!("unix.rs")),
    ("windows.rs", include_str!("windows.rs")),
    ("variant.rs", include_str!("variant.rs")),
    ("discriminant.rs", include_str!("discriminant.rs")),
    ("driven.rs", include_str!("driven.rs")),
    ("outside.rs", include_str!("outside.rs")),
    ("cause_probe.rs", include_str!("cause_probe.rs")),
];
