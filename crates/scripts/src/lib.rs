//! Shell, Python, TypeScript and JavaScript: text in; edits, an anatomy and woven text out.
//!
//! What differs between the languages is data, one file to each in `grammars`. This crate touches
//! no file and starts no process.

mod anatomy;
mod drops;
mod edits;
mod exact;
mod grammars;
mod imports;
mod in_source_tests;
mod literals;
mod load_mark;
mod noise;
mod pattern;
mod python_types;
mod script;
mod steps;
mod test_items;
mod weave;

pub use self::exact::starts_statement;
pub use edits::Edit;
pub use imports::{Import, ImportedName};
pub use load_mark::UNWRITTEN_MARK;
pub use pattern::Pattern;
pub use script::{Script, ScriptError};
pub use weave::{Function, Pair, Switch, Woven};
