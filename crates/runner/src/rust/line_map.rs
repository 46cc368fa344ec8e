//! From a place in the text that was compiled to its line in the user's file.

use camino::Utf8Path;
use redden_model::Mutant;
use redden_weave::Weave;

#[derive(Clone, Copy)]
pub(crate) enum LineMap<'a> {
    /// Also for a build with several edits, whose failures are never shown.
    Unedited,
    Edited(&'a Mutant),
    Woven(&'a Weave<'a>),
}

impl LineMap<'_> {
    pub(super) fn original_line(self, file: &Utf8Path, line: usize, column: usize) -> usize {
        match self {
            Self::Woven(weave) => weave.original_line(file, line, column),
            Self::Edited(mutant) if mutant.file == file => {
                let [removed, added] =
                    [&mutant.original, &mutant.replacement].map(|it| it.matches('\n').count());
                if line > mutant.line + added { line - added + removed } else { line }
            }
            Self::Edited(_) | Self::Unedited => line,
        }
    }
}
