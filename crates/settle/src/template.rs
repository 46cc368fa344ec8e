//! The code of an operation, with gaps for its arguments.
//!
//! | in a template | stands for |
//! |---|---|
//! | `§0` | the first argument |
//! | `§.0` | it as a receiver, which needs no `&` |
//! | `§_0` | it as an argument of `format!`, which needs neither `&` nor parentheses |
//! | `§:0` | it as a receiver that keeps its `&` |
//! | `§@0` | the place that it borrows |
//! | `§*` | all arguments |
//! | `«a::B»` | a path that a test may import |
//! | `‹a::B›` | nothing, but a trait must be in scope |

use std::sync::LazyLock;

use regex::{Captures, Regex};

static GAP: LazyLock<Regex> = LazyLock::new(|| pattern(r"§([._:@]?)(\d+|\*)"));
static PATH: LazyLock<Regex> = LazyLock::new(|| pattern("«([^»]*)»|‹([^›]*)›"));

pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// An expression. Its literals hold none of the signs above, since they are escaped.
#[derive(Debug, Clone, Default)]
pub(crate) struct Code {
    /// `&`, `&mut ` or nothing.
    pub(crate) borrow: &'static str,
    pub(crate) text: String,
    /// It needs parentheses as an operand.
    pub(crate) is_loose: bool,
}

impl Code {
    pub(crate) fn tight(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(crate) fn whole(&self) -> String {
        match self.is_loose && !self.borrow.is_empty() && !self.text.starts_with(['*', '-']) {
            true => format!("{}({})", self.borrow, self.text),
            false => format!("{}{}", self.borrow, self.text),
        }
    }

    pub(crate) fn receiver(&self) -> String {
        if self.is_loose { format!("({})", self.text) } else { self.text.clone() }
    }

    pub(crate) fn place(&self) -> String {
        if self.borrow.is_empty() { format!("*{}", self.receiver()) } else { self.receiver() }
    }
}

pub(crate) fn fill(template: &str, args: &[Code]) -> Code {
    let borrow = ["&mut ", "&"].into_iter().find(|it| template.starts_with(it)).unwrap_or_default();
    let template = &template[borrow.len()..];
    let is_loose = is_loose(template);
    let text = GAP.replace_all(template, |gap: &Captures<'_>| {
        let Ok(arg) = gap[2].parse().map(|at: usize| &args[at]) else {
            return Vec::from_iter(args.iter().map(Code::whole)).join(", ");
        };
        let is_operand = is_loose && !template.contains(['(', '{']);
        match &gap[1] {
            "." => arg.receiver(),
            "_" => arg.text.clone(),
            "@" => arg.place(),
            ":" if arg.is_loose || !arg.borrow.is_empty() => format!("({})", arg.whole()),
            _ if arg.is_loose && is_operand => format!("({})", arg.whole()),
            _ => arg.whole(),
        }
    });
    Code { borrow, text: text.into(), is_loose }
}

fn is_loose(template: &str) -> bool {
    let mut depth = 0_usize;
    let has_operator = template.chars().any(|sign| {
        depth = match sign {
            '(' | '[' | '<' => depth + 1,
            ')' | ']' | '>' => depth.saturating_sub(1),
            _ => depth,
        };
        sign == ' ' && depth == 0
    });
    has_operator
        || template.starts_with(['*', '!', '-'])
        || template.starts_with("..")
        || template.contains("0..")
}

/// Each path in the code, with whether it is only a trait that must be in scope.
pub(crate) fn paths(code: &str) -> impl Iterator<Item = (&str, bool)> {
    PATH.captures_iter(code)
        .map(|it| it.extract())
        .map(|(whole, [path])| (path, whole.starts_with('‹')))
}

/// Spells each path as `name` says.
pub(crate) fn resolve(code: &str, name: impl Fn(&str) -> &str) -> String {
    let spell = |found: &Captures<'_>| found.get(1).map_or("", |it| name(it.as_str())).to_owned();
    PATH.replace_all(code, spell).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_gets_the_signs_and_parentheses_that_its_gap_needs() {
        let borrowed = Code { borrow: "&", ..Code::tight("a") };
        let sum = fill("§0 + §1", &[Code::tight("1"), Code::tight("2")]);
        for (template, expected) in [
            ("§.0.f(§1)", "a.f(1 + 2)"),
            ("§:0.f(§*)", "(&a).f(&a, 1 + 2)"),
            ("§@0 == §@1", "a == *(1 + 2)"),
            ("§0 * §1", "&a * (1 + 2)"),
            ("&§.1.x", "&(1 + 2).x"),
        ] {
            assert_eq!(fill(template, &[borrowed.clone(), sum.clone()]).whole(), expected);
        }
    }
}
