//! Writes witnesses as tests that a maintainer can read.

mod code;
mod expected;
mod literals;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::LazyLock;

use redden_driver::{Outcome, Term};
use redden_model::Span;
use regex::Regex;

pub(crate) use self::code::{Style, evidence};
pub(crate) use self::names::unique_names;
use crate::operations::{Catalog, HASH_HELPER};
use crate::template;
use crate::ty::last_name;

/// Importing another item of one of these names would hide the usual one.
const PRELUDE: [&str; 12] = [
    "Box", "Default", "Err", "Iterator", "None", "Ok", "Option", "Result", "Some", "String", "Vec",
    "drop",
];
/// Messages of the compiler and the standard library, which a test should not rest on.
const STOCK_PANICS: [&str; 7] = [
    "assertion ",
    "attempt to ",
    "called `",
    "capacity ",
    "explicit ",
    "index out of bounds: the len",
    "range ",
];
/// As in `<impl Display for Version>::fmt`.
static IMPL: LazyLock<Regex> = LazyLock::new(|| template::pattern("<impl .* for (.*)>::"));
static RETURN_TYPE: LazyLock<Regex> =
    LazyLock::new(|| template::pattern(r"^(replace \S+) -> .*? with "));
const HEADER: &str = "//! Tests for faults that the other tests missed, written by `cargo redden settle`.\n\
                      //! They pin what the code does now, which may not be what it should do.\n\n";
const LOCK: &str = "\n// The library keeps state between calls, so these tests must not run at the same time.\n\
                    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());\n";

/// A case, and what the original makes of it.
#[derive(Clone)]
pub(crate) struct Test {
    pub(crate) case: Term,
    pub(crate) original: Outcome,
    pub(crate) style: Style,
}

/// A test as it stands in a file.
#[derive(Clone)]
pub(crate) struct Entry<'a> {
    pub(crate) test: &'a Test,
    pub(crate) name: String,
    /// The faults that it catches.
    pub(crate) catches: Vec<String>,
}

pub(crate) struct Writer<'a> {
    pub(crate) catalog: &'a Catalog,
    /// The library's name, if the edition needs an `extern crate`.
    pub(crate) extern_crate: Option<String>,
    /// The `cfg` options under which the tests were proved, where those are not the default.
    pub(crate) conditions: Vec<String>,
    /// The project's lints that the file as a whole would break.
    pub(crate) allowed_lints: BTreeSet<String>,
    /// The tests can meet in a static, so each holds a lock.
    pub(crate) takes_turns: bool,
}

impl Writer<'_> {
    /// The file, and the place of each test in it.
    pub(crate) fn file(&self, entries: &[Entry<'_>]) -> (String, Vec<Span>) {
        let tests = Vec::from_iter(entries.iter().map(|it| self.test(it)));
        let usual = entries.iter().zip(&tests).filter(|(it, _)| it.test.style != Style::Explicit);
        let explicit =
            entries.iter().zip(&tests).filter(|(it, _)| it.test.style == Style::Explicit);
        let traits = explicit.flat_map(|(_, it)| template::paths(it)).filter(|it| it.1);
        let mut by_name = BTreeMap::<_, BTreeMap<_, bool>>::new();
        for (path, is_trait) in usual.flat_map(|(_, it)| template::paths(it)).chain(traits) {
            *by_name.entry(last_name(path)).or_default().entry(path).or_default() |= is_trait;
        }
        let is_taken = |name| PRELUDE.contains(&name) || entries.iter().any(|it| it.name == name);
        let mut imported = BTreeSet::new();
        let mut modules = BTreeMap::<_, Vec<_>>::new();
        for (&name, paths) in &by_name {
            for (&path, &is_trait) in paths {
                let module =
                    modules.entry(path.rsplit_once("::").unwrap_or_default().0).or_default();
                if paths.len() == 1 && !is_taken(name) {
                    imported.insert(path);
                    module.push(name.to_owned());
                } else if is_trait {
                    module.push(format!("{name} as _"));
                }
            }
        }
        let mut text = self.head(&modules);
        if tests.iter().any(|it| it.contains("hash_of(")) {
            text += &format!("\n{HASH_HELPER}");
        }
        if self.takes_turns {
            text += LOCK;
        }
        let mut spans = Vec::new();
        for (entry, test) in entries.iter().zip(&tests) {
            let start = text.len();
            let is_short = entry.test.style != Style::Explicit;
            text.push('\n');
            text += &template::resolve(test, |it| {
                if is_short && imported.contains(it) { last_name(it) } else { it }
            });
            spans.push(Span::new(start, text.len()));
        }
        (text, spans)
    }

    fn head(&self, modules: &BTreeMap<&str, Vec<String>>) -> String {
        let mut text = HEADER.to_owned();
        // These come first, since a `cfg` that is off takes away the attributes after it.
        text.extend(self.allowed_lints.iter().map(|lint| format!("#![allow({lint})]\n\n")));
        match &self.conditions[..] {
            [] => {}
            [one] => text += &format!("#![cfg({one})]\n\n"),
            all => text += &format!("#![cfg(all({}))]\n\n", all.join(", ")),
        }
        text.extend(self.extern_crate.iter().map(|name| format!("extern crate {name};\n\n")));
        for (module, names) in modules {
            let _ = match &names[..] {
                [] => Ok(()),
                [one] => writeln!(text, "use {module}::{one};"),
                all => writeln!(text, "use {module}::{{{}}};", all.join(", ")),
            };
        }
        text
    }

    fn test(&self, Entry { test, name, catches }: &Entry<'_>) -> String {
        let mut lines = Vec::new();
        if let Some(first) = catches.first() {
            let more = match catches.len() - 1 {
                0 => String::new(),
                others => format!(" (and {others} more)"),
            };
            lines.push(format!("// Catches: {}{more}", comment(first)));
        }
        lines.push("#[test]".into());
        let parts = test.case.parts();
        if parts.iter().any(|(_, it)| self.catalog.operations[it.operation].is_deprecated) {
            lines.push("#[allow(deprecated)]".into());
        }
        if let Outcome::Panic { .. } = &test.original {
            lines.push(match own_panic(&test.original) {
                Some(line) => format!("#[should_panic(expected = {})]", literals::text(line)),
                None => "#[should_panic]".into(),
            });
        }
        lines.push(format!("fn {name}() {{"));
        if self.takes_turns {
            lines.push("    let _turn = ONE_AT_A_TIME.lock();".into());
        }
        lines.extend(code::statements(self.catalog, test).iter().map(|it| format!("    {it}")));
        lines.join("\n") + "\n}\n"
    }
}

/// The first line of a panic's message, if the library has worded it.
fn own_panic(outcome: &Outcome) -> Option<&str> {
    let Outcome::Panic { message, place, .. } = outcome else { return None };
    let is_own = !place.starts_with('/') && !STOCK_PANICS.iter().any(|it| message.starts_with(it));
    if is_own { message.lines().next() } else { None }
}

/// The user's text on one short line, in which nothing acts on a template or on the compiler.
fn comment(text: &str) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    let line = IMPL.replace(&line, "$1::");
    let line = RETURN_TYPE.replace(&line, "$1 with ");
    let safe = line.chars().map(|it| {
        if it.is_ascii_graphic() || it == ' ' || it.is_alphanumeric() { it } else { '?' }
    });
    match line.chars().count() {
        ..=120 => safe.collect(),
        _ => safe.take(117).chain("...".chars()).collect(),
    }
}
