//! A doctest's name holds its line. This gives today's name of a doctest of an earlier job, whose
//! code differed from today's only in function bodies and tests.

use std::collections::BTreeMap;

use camino::Utf8Path;
use redden_model::Span;
use redden_project::{Project, Role};
use redden_syntax::Outline;
use serde::{Deserialize, Serialize};

use crate::doctest_name;
use crate::store::digest;

/// By file, the lines that begin outside all function bodies and tests. Such an edit only moves them.
pub(super) struct OuterLines<'a>(BTreeMap<&'a Utf8Path, Vec<Line<'a>>>);

struct Line<'a> {
    number: usize,
    text: &'a str,
}

/// A name that outlasts such edits.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LastingName {
    name: String,
    /// Only for a doctest that begins on a fence in a source file.
    place: Option<Place>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Place {
    /// Among the outer lines of its file.
    index: usize,
    outer_lines: usize,
}

impl LastingName {
    pub(super) fn as_it_was(&self) -> &str {
        &self.name
    }
}

impl<'a> OuterLines<'a> {
    pub(super) fn of(project: &'a Project) -> Self {
        let product = project.sources.iter().filter(|(_, source)| source.role == Role::Product);
        Self(product.map(|(file, it)| (&**file, outer_lines(&it.text, &it.outline))).collect())
    }

    /// It stays the same for as long as none of them moves.
    pub(super) fn digest(&self) -> String {
        digest(self.0.values().flatten().map(|line| line.number.to_le_bytes()))
    }

    pub(super) fn lasting_name(&self, name: &str) -> LastingName {
        let place = self.find(name).and_then(|(lines, number)| {
            let index = lines.binary_search_by_key(&number, |line| line.number).ok()?;
            let is_a_fence = ["```", "~~~"].iter().any(|fence| lines[index].text.contains(fence));
            is_a_fence.then_some(Place { index, outer_lines: lines.len() })
        });
        LastingName { name: name.to_owned(), place }
    }

    /// `None` if lines have moved, and it cannot be told where this one is now.
    pub(super) fn name_today(&self, lasting: &LastingName, has_any_moved: bool) -> Option<String> {
        if !has_any_moved {
            return Some(lasting.name.clone());
        }
        let Place { index, outer_lines } = lasting.place?;
        let (lines, _) = self.find(&lasting.name)?;
        let item = doctest_name::item(&lasting.name);
        (lines.len() == outer_lines).then(|| format!("{item}(line {})", lines[index].number))
    }

    /// The outer lines of a doctest's file, and the number of its own line.
    fn find(&self, name: &str) -> Option<(&[Line<'a>], usize)> {
        let (file, number) = doctest_name::place(name)?;
        Some((self.0.get(Utf8Path::new(file))?, number))
    }
}

fn outer_lines<'a>(text: &'a str, outline: &Outline) -> Vec<Line<'a>> {
    let functions = outline.functions.iter().map(|it| if it.is_test { it.span } else { it.body });
    let mut inner: Vec<Span> = functions.chain(outline.test_only.iter().copied()).collect();
    inner.sort();
    let mut inner = inner.into_iter().peekable();
    let mut lines = Vec::new();
    let mut end = 0;
    for (index, line) in text.split_inclusive('\n').enumerate() {
        end += line.len();
        let text = line.trim_start();
        let start = end - text.len();
        while inner.next_if(|span| span.end <= start).is_some() {}
        if !text.is_empty() && inner.peek().is_none_or(|span| start < span.start) {
            lines.push(Line { number: index + 1, text });
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use redden_syntax::Edition;

    use super::*;

    const THEN: &str = "fn f() { 1 }\n/// ```\n/// g();\n/// ```\nfn g() {}\n";

    fn lines(text: &str) -> OuterLines<'_> {
        let outline = Outline::of(text, Edition::E2021).unwrap();
        OuterLines([("a.rs".into(), outer_lines(text, &outline))].into())
    }

    fn renamed(name: &str, today: &str) -> Option<String> {
        let [then, today] = [THEN, today].map(lines);
        today.name_today(&then.lasting_name(name), then.digest() != today.digest())
    }

    #[test]
    fn a_doctest_moves_with_the_bodies_and_tests_before_it() {
        let longer = THEN.replace("{ 1 }", "{\n    1\n}\n\n#[test]\nfn t() {}");
        assert_eq!(renamed("a.rs - g (line 2)", &longer).unwrap(), "a.rs - g (line 7)");
    }

    #[test]
    fn a_doctest_on_no_fence_keeps_its_name_only_while_no_line_moves() {
        let with_a_test = format!("{THEN}#[cfg(test)]\nmod tests {{\n}}\n");
        for name in ["a.rs - g (line 3)", "README.md - (line 2)", "a.rs - an unknown one"] {
            assert_eq!(renamed(name, &with_a_test).unwrap(), name);
            assert_eq!(renamed(name, &format!("\n{THEN}")), None);
        }
    }

    #[test]
    fn nothing_is_guessed_where_a_file_has_other_outer_lines() {
        assert_eq!(renamed("a.rs - g (line 2)", &THEN.replace("fn f", "fn\nf")), None);
    }
}
