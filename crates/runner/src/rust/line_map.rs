//! Between the lines of the text that was compiled and those of the user's file.

use camino::Utf8Path;
use redden_model::Mutant;
use redden_weave::Weave;

use crate::doctest_name;

pub(crate) enum LineMap<'a> {
    /// With these edits, which do not overlap.
    Plain(Vec<&'a Mutant>),
    Woven(&'a Weave<'a>),
}

impl LineMap<'_> {
    pub(crate) const UNEDITED: Self = Self::Plain(Vec::new());

    pub(super) fn is_edited(&self) -> bool {
        matches!(self, Self::Plain(edits) if !edits.is_empty())
    }

    pub(super) fn original_line(&self, file: &Utf8Path, line: usize, column: usize) -> usize {
        if let Self::Woven(weave) = self {
            return weave.original_line(file, line, column);
        }
        self.edits_of(file).fold(line, |line, Shift { first, removed, added }| {
            if line > first + added { line - added + removed } else { line }
        })
    }

    /// The name under which rustdoc now knows `src/a.rs - f (line 3)`, if an edit has moved it.
    pub(super) fn moved_doctest(&self, name: &str) -> Option<String> {
        let (file, line) = doctest_name::place(name)?;
        let above = self.edits_of(file.as_ref()).filter(|it| it.first + it.removed < line);
        let moved = above.fold(line, |line, edit| line + edit.added - edit.removed);
        (moved != line).then(|| name.replace(&format!("(line {line})"), &format!("(line {moved})")))
    }

    /// From the top.
    fn edits_of(&self, file: &Utf8Path) -> impl Iterator<Item = Shift> {
        let mut edits = match self {
            Self::Plain(edits) => Vec::from_iter(edits.iter().filter(|it| it.file == file)),
            Self::Woven(_) => Vec::new(),
        };
        edits.sort_by_key(|edit| edit.span);
        edits.into_iter().map(|edit| {
            let [removed, added] =
                [&edit.original, &edit.replacement].map(|it| it.matches('\n').count());
            Shift { first: edit.line, removed, added }
        })
    }
}

/// An edit's first line, and the line breaks that it takes out and puts in.
struct Shift {
    first: usize,
    removed: usize,
    added: usize,
}

#[cfg(test)]
mod tests {
    use redden_model::Span;

    use super::*;
    use crate::judge::fake::mutant;

    #[test]
    fn a_line_is_moved_by_the_edits_above_it_in_its_file() {
        let edit = |line, original: &str, replacement: &str| Mutant {
            file: "a.rs".into(),
            span: Span::new(line, line),
            original: original.into(),
            replacement: replacement.into(),
            line,
            ..mutant("")
        };
        let edits = [edit(20, "", "\n"), edit(5, "\n\n\n", "")];
        let lines = LineMap::Plain(edits.iter().collect());
        for (original, moved) in [(4, 4), (9, 6), (19, 16), (21, 19)] {
            let name = |line| format!("a.rs - f (line {line})");
            let expected = (original != moved).then(|| name(moved));
            assert_eq!(lines.moved_doctest(&name(original)), expected);
            assert_eq!(lines.original_line("a.rs".as_ref(), moved, 1), original);
        }
        assert_eq!(lines.moved_doctest("b.rs - f (line 9)"), None);
    }
}
