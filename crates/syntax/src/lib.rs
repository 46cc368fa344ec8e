//! Rust of every edition, parsed so that each node knows its bytes on disk.
//!
//! Text in, trees and outlines out. This crate touches no file and knows nothing of mutators.

mod cfg;
mod outline;
mod parse;

pub use cfg::{Cfg, CfgSet};
pub use outline::{Function, Outline};
pub use parse::{Edition, SyntaxError, parse, parse_fragment, span};
