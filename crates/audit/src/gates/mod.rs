//! The gates, a folder for each: `verify`, `weak_tests` (the command `tests`), `cases` and `spec`.
//!
//! | file | job |
//! |---|---|
//! | `mod.rs` | takes the steps in order: select, judge, findings, report |
//! | `select.rs` | chooses the mutants to judge |
//! | `findings.rs` | declares the gate's rules, and fires them, or files named `*_findings.rs` do. Each is pure: it reads no file and starts no process |
//!
//! **A new rule changes only that gate's `findings.rs`**: declare a `Rule`, put its name in `RULES`,
//! and fire it from `findings`. A new gate also adds its `RULES` to `levels.rs`.

pub(crate) mod cases;
pub(crate) mod levels;
pub(crate) mod spec;
pub(crate) mod verify;
pub(crate) mod weak_tests;
mod without_reach;
