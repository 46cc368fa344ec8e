//! The places where a program may read its own line or column.
//!
//! An edited copy stands on another line than the code that it replaces. And a plain edit that adds
//! or removes a line moves all that follows it, which a switch does not.

use std::collections::BTreeSet;

use redden_model::Span;

use crate::Weave;
use crate::definitions::{Definition, Lexed};
use crate::host::Edit;
use crate::words::Token;

/// Methods that the language calls, and the tokens that may stand for such a call.
const UNNAMED_CALLS: [(&str, &[&str]); 14] = [
    ("from", &["?", "into"]),
    ("index", &["["]),
    ("index_mut", &["["]),
    ("deref", &["*", "."]),
    ("next", &["for"]),
    ("eq", &["="]),
    ("add", &["+"]),
    ("add_assign", &["+"]),
    ("sub", &["-"]),
    ("sub_assign", &["-"]),
    ("mul", &["*"]),
    ("div", &["/"]),
    ("neg", &["-"]),
    ("not", &["!"]),
];

/// The names, in a whole project, whose use may read the place where it stands.
#[derive(Default)]
pub(crate) struct LocationReaders {
    /// A macro's name ends in `!`.
    names: BTreeSet<String>,
    /// A test reads where panics are raised, and nearly any code can raise one.
    reads_panics: bool,
    reads_columns: bool,
}

impl LocationReaders {
    /// A quick test, which spares most projects the rest.
    pub(crate) fn may_be_in(text: &str) -> bool {
        ["line!", "column!", "::caller", "set_hook"].iter().any(|sign| text.contains(sign))
    }

    pub(crate) fn of(files: &[Lexed<'_>], definitions: &[Definition]) -> Self {
        let names = BTreeSet::from(["line!", "column!", "::caller"].map(String::from));
        let mut readers = Self { names, ..Self::default() };
        for file in files {
            let has_in_tests = |word| {
                file.tokens.iter().any(|token| token.text == word && file.is_test(token.start))
            };
            if has_in_tests("set_hook") && has_in_tests("location") {
                readers.reads_panics = true;
                readers.reads_columns |= has_in_tests("column") || !has_in_tests("line");
            }
            readers.reads_columns |=
                (0..file.tokens.len()).any(|at| reads_column(&file.tokens, at));
        }
        let tracking = BTreeSet::from_iter(
            definitions.iter().filter(|it| it.tracks_caller).map(|it| &it.name),
        );
        // A trait's attribute holds for every impl of the method, so all of one name count.
        let mut pending = Vec::from_iter(
            definitions.iter().filter(|it| it.is_macro() || tracking.contains(&it.name)),
        );
        while let Some(at) = pending.iter().position(|it| readers.is_read_by(it)) {
            let name = &pending.swap_remove(at).name;
            let unnamed = UNNAMED_CALLS.iter().filter(|(method, _)| method == name);
            readers.names.extend(unnamed.flat_map(|(_, signs)| *signs).map(|&sign| sign.into()));
            readers.names.insert(name.clone());
        }
        readers
    }

    fn is_read_by(&self, definition: &Definition) -> bool {
        // In a function, `line!()` gives its own line and not the caller's.
        let is_passed_on = |name: &&String| {
            definition.is_macro() || !["line!", "column!"].contains(&name.as_str())
        };
        self.names.intersection(&definition.mentions).any(|name| is_passed_on(&name))
    }

    pub(crate) fn in_file(&self, file: &Lexed<'_>) -> Locations {
        let reads = |&at: &usize| {
            let is_defined = at > 0 && file.tokens[at - 1].text == "fn";
            let is_named = !is_defined && self.names.contains(&file.mention(at));
            is_named || self.reads_panics && !file.is_test(file.tokens[at].start)
        };
        let offsets = (0..file.tokens.len()).filter(reads).map(|at| file.tokens[at].start);
        Locations { offsets: offsets.collect(), has_columns: self.reads_columns }
    }
}

/// A `Location` that is kept, shown or compared gives its column away.
fn reads_column(tokens: &[Token], at: usize) -> bool {
    let following = Vec::from_iter(tokens[at..].iter().take(4).map(|token| token.text.as_str()));
    match following[..] {
        ["caller", "(", ".", "line" | "file"] => false,
        ["caller", ..] => at > 0 && tokens[at - 1].text == ":",
        ["column", "!", ..] => true,
        _ => false,
    }
}

/// The places in one file that may be read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Locations {
    /// In order.
    offsets: Vec<usize>,
    pub(crate) has_columns: bool,
}

impl Weave<'_> {
    /// Whether any of the project's code may read the line on which it or its caller stands.
    pub fn may_read_lines(&self) -> bool {
        self.plans.iter().any(|plan| !plan.locations.offsets.is_empty())
    }
}

impl Locations {
    fn within(&self, start: usize, end: usize) -> &[usize] {
        let before = |limit| self.offsets.partition_point(|&offset| offset < limit);
        &self.offsets[before(start)..before(end)]
    }

    pub(crate) fn are_in(&self, span: Span) -> bool {
        !self.within(span.start, span.end).is_empty()
    }

    /// Whether the plain edit moves a place that comes after it.
    pub(crate) fn are_moved_by(&self, edit: &Edit<'_>) -> bool {
        let span = edit.mutant.span;
        let replacement = &edit.mutant.replacement;
        let original = &edit.text[span.range()];
        let Some(&next) = self.within(span.end, edit.text.len()).first() else { return false };
        let last_line = |text: &str| text.rsplit('\n').next().map(|line| line.chars().count());
        original.matches('\n').count() != replacement.matches('\n').count()
            || self.has_columns
                && !edit.text[span.end..next].contains('\n')
                && last_line(original) != last_line(replacement)
    }

    /// Whether the edited copy of `copied`, on one line at `put_at`, holds a place that moves.
    pub(crate) fn are_moved_in_copy(&self, edit: &Edit<'_>, copied: Span, put_at: usize) -> bool {
        let span = edit.mutant.span;
        let replacement = &edit.mutant.replacement;
        let is_moved = |&offset: &usize| {
            let between = &edit.text[offset.min(put_at)..offset.max(put_at)];
            self.has_columns || between.contains('\n') || replacement.contains('\n')
        };
        let is_kept = |&&offset: &&usize| {
            let mut rest = edit.text[offset..].split(|it: char| !it.is_alphanumeric());
            !span.range().contains(&offset)
                || rest.next().is_some_and(|it| replacement.contains(it))
        };
        self.within(copied.start, copied.end).iter().filter(is_kept).any(is_moved)
    }
}
