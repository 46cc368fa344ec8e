//! Searches for calls of a library that give one result on the original and another on a mutant.
//!
//! `settle` compiles [`FILES`] with the user's rustc, and links the result to the woven library and
//! to a generated function for each [`Operation`]. So this crate needs only the standard library of
//! Rust 1.85 and the runtime. It knows types and operations by number, and never reads a clock.

mod compose;
mod coverage;
mod executor;
mod explore;
mod frame;
mod literals;
mod messages;
mod process;
mod random;
mod rewrite;
mod search;
mod shrink;
mod table;
mod term;
mod trial;
mod vary;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "unwatched.rs"
)]
mod watch;
mod wire;

pub use frame::{Call, Frame};
pub use messages::{Dictionary, Message, Note, Outcome, Request, Target, Task, Trial};
pub use process::{CappedAllocator, prepare, serve};
pub use redden_runtime::outside::Outside;
pub use table::{Kind, Operation, PENALTY, Table};
pub use term::{Datum, Term};
pub use wire::Wire;

/// This crate's source, root first. It is compiled with `--cfg redden_linked`.
#[cfg(not(redden_linked))]
pub const FILES: &[(&str, &str)] = &[
    ("lib.rs", include_str!("lib.rs")),
    ("compose.rs", include_str!("compose.rs")),
    ("coverage.rs", include_str!("coverage.rs")),
    ("executor.rs", include_str!("executor.rs")),
    ("explore.rs", include_str!("explore.rs")),
    ("frame.rs", include_str!("frame.rs")),
    ("literals.rs", include_str!("literals.rs")),
    ("messages.rs", include_str!("messages.rs")),
    ("process.rs", include_str!("process.rs")),
    ("random.rs", include_str!("random.rs")),
    ("rewrite.rs", include_str!("rewrite.rs")),
    ("search.rs", include_str!("search.rs")),
    ("shrink.rs", include_str!("shrink.rs")),
    ("table.rs", include_str!("table.rs")),
    ("term.rs", include_str!("term.rs")),
    ("trial.rs", include_str!("trial.rs")),
    ("unwatched.rs", include_str!("unwatched.rs")),
    ("vary.rs", include_str!("vary.rs")),
    ("watch.rs", include_str!("watch.rs")),
    ("wire.rs", include_str!("wire.rs")),
];
