//! Shell, Python, TypeScript and JavaScript: text in, edits and an anatomy out.
//!
//! What differs between the languages is data, one file to each in `grammars`. This crate touches
//! no file and starts no process.

mod anatomy;
mod edits;
mod grammars;
mod pattern;
mod script;

pub use edits::Edit;
pub use pattern::Pattern;
pub use script::{Script, ScriptError};
