//! A compiler error, reduced to what blame needs.

use camino::Utf8PathBuf;
use redden_model::{CompilerCause, Verdict};

/// The lint that rustc gives after two million steps in one constant.
pub const LONG_EVALUATION: &str = "long_running_const_eval";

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
            _ if self.is_slow_constant() => CompilerCause::Const,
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

    /// Whether it comes of checking code as it is written. Others can come of making code for one
    /// of its callers.
    pub fn is_of_definition(&self) -> bool {
        !matches!(self.number(), 0 | 80 | 275 | 511) || self.message.starts_with("cannot find")
    }

    /// A switch ran while compiling, where a constant cannot read the runtime's state, and a static
    /// cannot write to it.
    pub fn evaluated_a_switch(&self) -> bool {
        let signs = ["mutable global memory", "from another static's initializer"];
        self.number() == 80 && signs.iter().any(|sign| self.message.contains(sign))
    }

    /// rustc has passed its limit on the steps of one constant, which the last related place names.
    pub fn is_slow_constant(&self) -> bool {
        self.code == LONG_EVALUATION
    }

    fn number(&self) -> u32 {
        self.code.trim_start_matches('E').parse().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(is_meant: impl Fn(&Diagnostic) -> bool) -> String {
        let error = |number| Diagnostic { code: format!("E{number:04}"), ..Diagnostic::default() };
        let meant = (0..1000).filter(|&number| is_meant(&error(number)));
        Vec::from_iter(meant.map(|number| number.to_string())).join(" ")
    }

    #[test]
    fn the_code_decides_the_cause() {
        let of = |cause| codes(|error| error.verdict().words() == ("killed-by-compiler", cause));
        assert_eq!(of("const"), "15 80 493");
        assert_eq!(
            of("borrow"),
            "373 381 382 383 384 499 500 501 502 503 504 505 506 507 508 509 510 515 521 \
             594 595 596 597 621 713 716"
        );
        assert_eq!(
            of("type"),
            "61 69 271 277 282 283 284 308 317 368 369 599 600 601 602 603 604 605 606 607 608 \
             609 614 689 790"
        );
        assert_eq!(Diagnostic::default().verdict().words().1, "other");
    }

    #[test]
    fn the_code_says_whether_a_switch_can_have_caused_it() {
        assert_eq!(codes(Diagnostic::is_local), "4 61 63 268 277 368 369 408 425 433 571 599 600");
        assert_eq!(codes(Diagnostic::is_duplicate), "34 119 428 592");
    }
}
