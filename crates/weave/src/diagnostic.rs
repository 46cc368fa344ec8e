//! A compiler error, reduced to what blame needs.

use camino::Utf8PathBuf;
use redden_model::{CompilerCause, Verdict};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Relative to the project's root.
    pub file: Utf8PathBuf,
    /// Byte offsets into the text that was compiled.
    pub span: redden_model::Span,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// Where the error is, and then each macro call that led there.
    pub places: Vec<Place>,
    /// Such as `E0308`, or empty.
    pub code: String,
    pub message: String,
    /// The places of its labels and notes.
    pub related: Vec<Place>,
}

impl Diagnostic {
    /// The verdict on a mutant that causes this error.
    pub fn verdict(&self) -> Verdict {
        let cause = match self.number() {
            15 | 80 | 493 => CompilerCause::Const,
            373 | 381..=384 | 499..=510 | 515 | 521 | 594..=597 | 621 | 713 | 716 => {
                CompilerCause::Borrow
            }
            61
            | 69
            | 271
            | 277
            | 282..=284
            | 308
            | 317
            | 368
            | 369
            | 599..=609
            | 614
            | 689
            | 790 => CompilerCause::Type,
            _ => CompilerCause::Other,
        };
        Verdict::KilledByCompiler { cause, code: self.code.clone(), message: self.message.clone() }
    }

    /// An error about the edit's own operators, names and patterns, which no switch can cause.
    pub(crate) fn is_local(&self) -> bool {
        matches!(
            self.number(),
            4 | 61 | 63 | 268 | 277 | 368 | 369 | 408 | 425 | 433 | 571 | 599 | 600
        )
    }

    /// An error that comes of there being two copies of an item.
    pub(crate) fn is_duplicate(&self) -> bool {
        matches!(self.number(), 34 | 119 | 428 | 592) || self.message.contains("already defined")
    }

    /// A switch ran while compiling, where it cannot read the runtime's state.
    pub fn evaluated_a_switch(&self) -> bool {
        self.number() == 80 && self.message.contains("mutable global memory")
    }

    fn number(&self) -> u32 {
        self.code.trim_start_matches('E').parse().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_decides_the_cause() {
        let causes = [
            ("E0080", "const"),
            ("E0515", "borrow"),
            ("E0369", "type"),
            ("E0425", "other"),
            ("", "other"),
        ];
        for (code, cause) in causes {
            let diagnostic = Diagnostic { code: code.into(), ..Diagnostic::default() };
            assert_eq!(diagnostic.verdict().words(), ("killed-by-compiler", cause));
        }
    }
}
