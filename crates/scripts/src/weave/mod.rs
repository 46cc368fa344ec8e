//! One text that holds every edit of a file, each behind a switch.
//!
//! An edit's *host* is the smallest expression, statement or block that can be written twice
//! without changing the program. A host is a *site*: it asks the runtime which copy to run, and so
//! tells it that it was reached.

mod hosts;
mod pair;
mod text;

use std::collections::BTreeMap;

use redden_model::{Language, Span};
use tree_sitter::Node;

use self::hosts::Host;
pub use self::pair::Pair;
use self::text::Runtime;
use crate::Script;
use crate::grammars::has;
use crate::script::children;

#[derive(Debug)]
pub struct Woven {
    pub text: String,
    /// One for each edit, unless it has no host.
    pub switches: Vec<Option<Switch>>,
    /// The outermost ones, in order.
    pub functions: Vec<Function>,
    /// The first number that is still free.
    pub next_number: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct Function {
    /// Without a docstring, which a test may read.
    pub body: Span,
    /// The site that is reached whenever it runs.
    pub entry: u32,
    /// It is TypeScript that says what it returns, so no type outside it depends on its body.
    pub is_typed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Switch {
    pub site: u32,
    /// What the runtime answers at the site while the edit is on.
    pub number: u32,
    /// The code that is written twice.
    pub host: Span,
}

/// A host's number, and the number and text of each edited copy.
struct Site {
    number: u32,
    copies: Vec<(u32, String)>,
}

impl Script<'_> {
    /// Sites and switches are numbered from `first`, which is above zero. `runtime` is the folder
    /// that holds `redden_switch.py` and `switch.cjs`, as a string literal of JSON.
    pub fn weave(&self, edits: &[(Span, &str)], first: u32, runtime: &str) -> Woven {
        let mut sites = BTreeMap::<Host, Site>::new();
        let mut numbers = first..;
        let mut take = || numbers.next().expect("there are fewer edits than numbers");
        let mut functions = Vec::new();
        for (host, is_typed) in self.outermost_bodies(self.root()) {
            let site = sites.entry(host).or_insert(Site { number: take(), copies: Vec::new() });
            functions.push(Function { body: host.span, entry: site.number, is_typed });
        }
        let mut switch = |&(span, replacement): &(Span, &str)| {
            let (host, copy) = self.host_of(span, replacement)?;
            let span = host.span;
            let number = take();
            let site = sites.entry(host).or_insert(Site { number: take(), copies: Vec::new() });
            site.copies.push((number, copy));
            Some(Switch { site: site.number, number, host: span })
        };
        let switches = edits.iter().map(&mut switch).collect();
        let text = self.woven_text(&sites, Runtime::Folder(runtime));
        Woven { text, switches, functions, next_number: take() }
    }

    /// Each with whether it is typed.
    fn outermost_bodies(&self, node: Node<'_>) -> Vec<(Host, bool)> {
        let is_function = has(self.grammar.functions, node.kind());
        let body = if is_function { node.child_by_field_name("body") } else { None };
        let is_typed = self.language == Language::TypeScript
            && node.child_by_field_name("return_type").is_some();
        match body.and_then(|body| self.as_host(body)) {
            _ if self.language == Language::Shell || node.is_error() => Vec::new(),
            Some(host) => vec![(host, is_typed)],
            None => children(node).into_iter().flat_map(|it| self.outermost_bodies(it)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The code that is written twice for the edit of `old` to `new`.
    fn host(language: Language, text: &str, old: &str, new: &str) -> Option<String> {
        let start = text.find(old).unwrap();
        let edit = (Span::new(start, start + old.len()), new);
        let woven = Script::parse(language, "", text).unwrap().weave(&[edit], 1, "\"\"");
        assert_eq!(Script::parse(language, "", &woven.text).unwrap().unread_line(), None);
        woven.switches[0].map(|it| text[it.host.range()].into())
    }

    #[test]
    fn a_host_is_the_least_code_that_means_the_same_when_written_twice() {
        use Language::{Python, TypeScript};
        let generator = "def f():\n    yield 1";
        let global = "def f():\n    global a\n    a = 1";
        for (language, text, old, new, expected) in [
            (Python, "x = f(a + b)", "+", "-", Some("a + b")),
            (Python, "x = z / a ** b", "**", "*", Some("z / a ** b")),
            (Python, "x = f'{a + b=}'", "+", "-", Some("f'{a + b=}'")),
            (Python, "x = f\"{a['k']}\"", "'k'", "\"\"", None),
            (Python, "match a:\n    case 1: b", "1", "2", Some("match a:\n    case 1: b")),
            (Python, "if a: b(); c()", "b()", "pass", Some("b(); c()")),
            (Python, generator, "yield 1", "return None", Some(generator)),
            (Python, global, "global a\n    a = 1", "global a\n    a = 2", Some(global)),
            (TypeScript, "f(a?.b.c(), 1)", "?.", ".", Some("a?.b.c()")),
            (TypeScript, "x = { 'a': 1 }", "'a'", "''", Some("{ 'a': 1 }")),
            (
                TypeScript,
                "{ const a = 1; f(); }",
                "const a = 1;",
                "",
                Some("{ const a = 1; f(); }"),
            ),
            (TypeScript, "{ a\n!(b) }", "!", "", Some("{ a\n!(b) }")),
            (TypeScript, "enum A { B = 'b' }", "'b'", "''", None),
            (TypeScript, "class A { constructor() { super(); } }", "super();", "{}", None),
        ] {
            assert_eq!(host(language, text, old, new).as_deref(), expected, "{text}");
        }
    }
}
