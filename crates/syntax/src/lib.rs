//! Rust of every edition, parsed so that each node knows its bytes on disk.
//!
//! Text in, trees and outlines out. This crate touches no file and knows nothing of mutators.

mod anatomy;
mod arguments;
mod attributes;
mod cfg;
mod comments;
mod declarations;
mod definitions;
mod digest;
mod editions;
mod expansion;
mod extent;
mod fields;
mod fixed_options;
mod imports;
mod landings;
mod limits;
mod links;
mod macro_items;
mod macros;
mod names;
mod outline;
mod parse;
mod stubs;
mod threads;
mod tokens;
mod written;

pub use anatomy::anatomy;
pub use arguments::{Argument, Arguments};
pub use attributes::{Attributed, applied, condition, is_test, is_test_only};
pub use cfg::{Cfg, CfgSet};
pub use comments::comments;
pub use declarations::{Declaration, Declarations, Declared, declarations};
pub use definitions::Macros;
pub use extent::expr_span;
pub use fields::changed_fields;
pub use fixed_options::{FixedOptions, with_options_fixed};
pub use imports::{Import, imports};
pub use limits::{MAX_BYTES, MAX_CHAIN, MAX_NESTING};
pub use links::{Link, LinkTarget, Module};
pub use macro_items::{MacroItem, Obstacle};
pub use macros::{Branch, STANDARD_MACROS, branches, is_standard_macro, item_bodies, rule_bodies};
pub use names::{brackets, compact, function_path, impl_name, module_name, name};
pub use outline::{
    ConstItem, ConstKind, Contents, Context, Form, Function, Home, Item, ItemKind, MacroNames,
    Mention, Mentions, OfType, Outline, STANDARD_CRATES, Scope,
};
pub use parse::{Edition, SyntaxError, parse, parse_fragment, span};
pub use stubs::{STUB_CALL, Stubbed, name_ends, stubs};
pub use threads::{in_parallel, on_big_stack};
pub use tokens::{flattened, is_punct, is_word};
pub use written::written_items;
