//! Whether a mutant's value differed from the original's, judging by what the probes saw.

use redden_runtime::layout::{EQUAL, GREATER, LESS, OPERATORS, UNKNOWN, UNORDERED, YES};

/// How infection is told for one mutant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Infection {
    Unmeasured,
    /// The value differs whenever the site is reached.
    Certain,
    /// The value differed if the site's probe left one of these marks.
    Comparison(u16),
    Arithmetic(u16),
    /// Each constant that was read has been compared with the mutant's variant of it.
    Value,
}

impl Infection {
    /// For a swap of two binary operators that leaves the operands as they were.
    pub(crate) fn of_swap(original: &str, replacement: &str) -> Self {
        if let (Some(original), Some(replacement)) = (true_when(original), true_when(replacement)) {
            return Self::Comparison(original ^ replacement);
        }
        match (operator_index(original), operator_index(replacement)) {
            (Some(_), Some(replacement)) => Self::Arithmetic(1 << replacement),
            _ => Self::Unmeasured,
        }
    }

    /// Whether a test that reached the site and left `marks` was infected; `None` if unknown.
    pub fn given(self, marks: u16) -> Option<bool> {
        match self {
            Self::Unmeasured => None,
            Self::Certain => Some(true),
            Self::Comparison(telling) | Self::Arithmetic(telling) if marks & telling != 0 => {
                Some(true)
            }
            Self::Value if marks & YES != 0 => Some(true),
            // `==` and `!=` disagree on values of every type.
            Self::Comparison(ANY_ORDER) if marks != 0 => Some(true),
            // Without a mark, an operand left early, or the probe's thread was cut off.
            _ => (marks != 0 && marks & UNKNOWN == 0).then_some(false),
        }
    }

    pub(crate) fn needs_probe(self) -> bool {
        matches!(self, Self::Comparison(_) | Self::Arithmetic(_))
    }
}

const ANY_ORDER: u16 = LESS | EQUAL | GREATER | UNORDERED;

pub(crate) fn true_when(operator: &str) -> Option<u16> {
    Some(match operator {
        "<" => LESS,
        "<=" => LESS | EQUAL,
        "==" => EQUAL,
        "!=" => ANY_ORDER & !EQUAL,
        ">=" => GREATER | EQUAL,
        ">" => GREATER,
        _ => return None,
    })
}

pub(crate) fn operator_index(operator: &str) -> Option<usize> {
    OPERATORS.iter().position(|&known| known == operator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_boundary_infects_only_equal_operands() {
        for (original, replacement) in [(">", ">="), ("<=", "<")] {
            let infection = Infection::of_swap(original, replacement);
            assert_eq!(infection.given(LESS | GREATER | UNORDERED), Some(false));
            assert_eq!(infection.given(EQUAL | UNKNOWN), Some(true));
            assert_eq!(infection.given(LESS | UNKNOWN), None);
            assert_eq!(infection.given(0), None);
        }
    }

    #[test]
    fn negated_equality_infects_operands_of_any_type() {
        assert_eq!(Infection::of_swap("==", "!=").given(UNKNOWN), Some(true));
        assert_eq!(Infection::of_swap("==", "!=").given(0), None);
    }

    #[test]
    fn some_edits_need_no_marks() {
        assert_eq!(Infection::Unmeasured.given(EQUAL), None);
        assert_eq!(Infection::Certain.given(0), Some(true));
    }

    #[test]
    fn inequality_holds_for_all_but_equal_operands() {
        assert_eq!(Infection::of_swap("!=", "<"), Infection::Comparison(GREATER | UNORDERED));
    }

    #[test]
    fn arithmetic_looks_at_the_replacement_s_mark() {
        assert_eq!(Infection::of_swap("+", "*"), Infection::Arithmetic(0b100));
        assert_eq!(
            [0b100, 0b011].map(|it| Infection::Arithmetic(0b100).given(it)),
            [Some(true), Some(false)]
        );
        assert_eq!(Infection::of_swap("&&", "||"), Infection::Unmeasured);
        assert_eq!(Infection::of_swap("+", "<"), Infection::Unmeasured);
    }
}
