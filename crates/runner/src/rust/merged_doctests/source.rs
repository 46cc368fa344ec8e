//! Turns the crate that rustdoc has made of a doctest into a module, with each token in its place.

use redden_syntax::{Edition, parse, span};

/// In a module these would mean something else, or would touch the other doctests. They only save
/// a build that would be in vain, or stand for what `code.rs` cannot see.
const WORDS_OF_A_WHOLE_CRATE: [&str; 10] = [
    "super",
    "module_path",
    "current_exe",
    "include",
    "include_str",
    "include_bytes",
    "Backtrace",
    "global_allocator",
    "no_mangle",
    "macro_export",
];
const LINT_LEVELS: [&str; 4] = ["allow", "warn", "deny", "forbid"];

#[derive(Debug, PartialEq)]
pub(super) struct Parts {
    /// The lint levels and the `extern crate` items that open it, which belong in a crate's root.
    pub(super) header: String,
    /// The whole text, with spaces in place of the header.
    pub(super) module: String,
}

pub(super) fn words(source: &str) -> impl Iterator<Item = &str> {
    source.split(|it: char| !it.is_alphanumeric() && it != '_')
}

/// `None` if the doctest needs a crate of its own. Deep code needs a big stack.
pub(super) fn split(source: &str) -> Option<Parts> {
    if words(source).any(|word| WORDS_OF_A_WHOLE_CRATE.contains(&word)) {
        return None;
    }
    let file = parse(source, Edition::E2021).or_else(|_| parse(source, Edition::E2015)).ok()?;
    let is_a_lint_level =
        |it: &syn::Attribute| LINT_LEVELS.iter().any(|name| it.path().is_ident(name));
    if !file.attrs.iter().all(is_a_lint_level) {
        return None;
    }
    let crates = file.items.iter().take_while(|item| matches!(item, syn::Item::ExternCrate(_)));
    let spans = Vec::from_iter(file.attrs.iter().map(span).chain(crates.map(span)));
    let header = Vec::from_iter(spans.iter().map(|it| &source[it.range()])).join("\n");
    let (opening, rest) = source.split_at(spans.last().map_or(0, |last| last.end));
    let blank = opening.chars().map(|it| if it == '\n' { it } else { ' ' });
    Some(Parts { header, module: blank.chain(rest.chars()).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_leaves_every_line_and_column_as_it_was() {
        let parts = split("#![deny(a)]\n// é\n#[macro_use] extern crate b; fn main() {}").unwrap();
        assert_eq!(parts.header, "#![deny(a)]\n#[macro_use] extern crate b;");
        let blank = |length| " ".repeat(length);
        assert_eq!(
            parts.module,
            format!("{}\n{}\n{}fn main() {{}}", blank(11), blank(4), blank(29))
        );
    }

    #[test]
    fn a_doctest_that_needs_a_crate_of_its_own_is_not_split() {
        for source in [
            "#![no_std] fn main() {}",
            "#![feature(never_type)] fn main() {}",
            "#![cfg_attr(unix, no_main)] fn main() {}",
            "use super::*; fn main() {}",
            "fn main() { include_str!(\"a\"); }",
            "fn main() { let }",
        ] {
            assert_eq!(split(source), None, "{source}");
        }
        assert!(split("fn main() { let async = try!(superb()); }").is_some());
    }
}
