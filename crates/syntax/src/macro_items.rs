//! The functions and constants that are written inside macros, and whether they are compiled.

use std::fmt;

use redden_model::Span;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MacroItem {
    /// As in a mutant's name.
    pub path: String,
    pub span: Span,
    /// A function's block, or a constant's value.
    pub code: Span,
    /// `None` if the macro passes it on to the compiler; the outline then says under which cfg.
    pub obstacle: Option<Obstacle>,
}

/// Why code inside a macro is not known to be compiled. Each holds the macro's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    /// It is another crate's or a proc macro, it has several meanings, or no rule is seen to match.
    NotExpanded(String),
    /// The macro drops it, makes a string of it, or takes it apart.
    NotPassedOn(String),
    /// The call is itself part of a function or of a macro's rule.
    Nested(String),
    NotRust(String),
    /// It is no item, but a part of the arguments that does not parse, or is only quoted.
    UnreadArgument(String),
    /// It is no item, but an expression that the macro does not compile.
    DroppedArgument(String),
    /// It is no item, but the expressions of a call that stands where an item does.
    OutsideFunction(String),
}

impl Obstacle {
    /// Whether it hides some expressions, and not a whole item.
    pub fn is_of_argument(&self) -> bool {
        matches!(
            self,
            Self::UnreadArgument(_) | Self::DroppedArgument(_) | Self::OutsideFunction(_)
        )
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotExpanded(name) => {
                write!(f, "it is given to {name}!, which redden cannot expand")
            }
            Self::NotPassedOn(name) => write!(f, "{name}! does not pass it on whole, as code"),
            Self::Nested(name) => write!(f, "it is given to {name}! inside a function or a macro"),
            Self::NotRust(name) => write!(f, "it is not plain Rust inside {name}!"),
            Self::UnreadArgument(name) => {
                write!(f, "part of what it gives to {name}! is quoted, or is not plain Rust")
            }
            Self::OutsideFunction(name) => {
                write!(f, "its expressions are given to {name}! outside any function")
            }
            Self::DroppedArgument(name) => {
                write!(f, "{name}! is not seen to compile an expression that it is given")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CfgSet, Edition, Macros, Outline};

    const GATE: &str = "macro_rules! gate { ($($i:item)*) => { $(#[cfg(a)] $i)* } }";

    /// Each item with its obstacle, or with the sets of the options `a` and `b` that compile it.
    fn fates(package: &Macros, text: &str) -> String {
        let (outline, items) = Outline::with_macros(text, Edition::E2021, package).unwrap();
        let fate = |item: &super::MacroItem| {
            let cfg = outline.condition_at(item.code);
            let compiles = |options: &&str| {
                let on = CfgSet::from_iter(options.chars().map(|it| (it.into(), None)));
                cfg.as_ref().is_none_or(|cfg| cfg.holds(&on))
            };
            let sets = Vec::from_iter(["-", "a", "b", "ab"].into_iter().filter(compiles));
            match &item.obstacle {
                Some(obstacle) => format!("{}: {obstacle}", item.path),
                None if outline.is_test_only(item.code) => format!("{}: test", item.path),
                None => format!("{}: {}", item.path, sets.join(" ")),
            }
        };
        Vec::from_iter(items.iter().map(fate)).join("; ")
    }

    #[track_caller]
    fn check(rules: &str, call: &str, expected: &str) {
        let text = format!("{GATE} macro_rules! m {{ {rules} }} {call}");
        assert_eq!(fates(&Macros::default(), &text), expected);
    }

    #[test]
    fn an_item_has_the_cfg_that_its_macro_hides() {
        check("", "gate! { fn f() {} const C: u8 = 1 + 2; }", "f: a ab; C: a ab");
        check("", "gate! { #[cfg(b)] impl S { fn f() {} const C: u8 = 1; } }", "S::f: ab; C: ab");
        check("", "impl S { gate! { fn f(&self) {} } }", "S::f: a ab");
        check("", "trait T { gate! { fn f(&self) {} fn g(); } }", "T::f: a ab");
        check("($($t:tt)*) => { $($t)* }", "m! { pub(crate) fn f<'a>() {} }", "f: - a b ab");
        check("($i:item) => { #[cfg(b)] mod x { $i } }", "m!(fn f() {});", "f: b ab");
    }

    #[test]
    fn the_cfg_may_be_an_argument() {
        let rules = "(#![$c:meta] $($i:item)*) => { $(#[$c] $i)* }";
        check(rules, "m! { #![cfg(b)] fn f() {} }", "f: b ab");
        let rules = "($($c:meta => { $i:item }),*) => { $(#[cfg($c)] $i)* }";
        check(rules, "m! { a => { fn f() {} }, not(a) => { fn g() {} } }", "f: a ab; g: - b");
        let rules = "($c:expr, $i:item) => { #[cfg(not(feature = $c))] #[cfg(b)] $i }";
        check(rules, "m!(\"x\", fn f() {});", "f: b ab");
        let rules = "($c:literal, $i:item) => { #[cfg(any(b, feature = $c))] $i }";
        check(rules, "m!(\"x\", fn f() {});", "f: b ab");
    }

    #[test]
    fn macros_are_followed_through_one_another() {
        check("($i:item) => { gate! { #[cfg(b)] $i } }", "m! { fn f() {} }", "f: ab");
        check("($i:item) => { #[cfg(b)] $i }", "gate! { impl S { m! { fn f() {} } } }", "S::f: ab");
        check(
            "($i:item) => { cfg_if! { if #[cfg(a)] {} else { $i } } }",
            "m! { fn f() {} }",
            "f: - b",
        );
        check("", "gate! { cfg_if! { if #[cfg(b)] { fn f() {} } } }", "f: ab");
        let muncher =
            "() => {}; ($i:item $($rest:tt)*) => { #[cfg(b)] $i $crate::m! { $($rest)* } }";
        check(muncher, "m! { fn f() {} fn g() {} }", "f: b ab; g: b ab");
    }

    #[test]
    fn a_function_that_is_put_together_again_keeps_its_body() {
        let rules = "($v:vis fn $f:ident() $b:block) => { #[cfg(a)] $v fn $f() { before(); $b } }";
        check(rules, "m! { fn f() { 1 } }", "f: a ab");
        check("(fn $f:ident() $b:block) => { #[test] fn $f() $b }", "m! { fn f() {} }", "f: test");
        let rules = "(const $c:ident: u8 = $e:expr;) => { #[cfg(b)] const $c: u8 = $e; }";
        check(rules, "m! { const C: u8 = 1 + 2; }", "C: b ab");
    }

    #[test]
    fn a_macro_that_looks_like_cfg_if_means_what_its_rules_say() {
        let rules =
            "(if #[$c:meta] { $x:item } else { $y:item }) => { #[cfg($c)] $x #[cfg(not($c))] $y }";
        check(rules, "m! { if #[a] { fn f() {} } else { fn g() {} } }", "f: a ab; g: - b");
        let rules = "(if #[$c:meta] { $x:item }) => { #[$c] #[cfg(b)] $x }";
        check(rules, "m! { if #[cfg(a)] { fn f() { println!(\"1\") } } }", "f: ab");
    }

    #[test]
    fn one_compiled_copy_is_enough() {
        let rules = "($i:item) => { #[cfg(a)] mod x { $i } #[cfg(b)] mod y { $i } }";
        check(rules, "m! { fn f() {} }", "f: a b ab");
        let rules = "($i:item) => { const TEXT: &str = stringify!($i); $i }";
        check(rules, "m! { fn f() {} }", "f: - a b ab");
    }

    #[test]
    fn code_that_is_not_seen_to_be_compiled_has_an_obstacle() {
        let dropped = "f: m! does not pass it on whole, as code";
        check("($i:item) => {}", "m! { fn f() {} }", dropped);
        check("($i:item) => { const T: &str = stringify!($i); }", "m! { fn f() {} }", dropped);
        let unknown = "f: it is given to other!, which redden cannot expand";
        check("", "other! { fn f() {} }", unknown);
        check("($i:item) => { other! { $i } }", "m! { fn f() {} }", unknown);
        let endless = "f: it is given to m!, which redden cannot expand";
        check("($($t:tt)*) => { m! { $($t)* } }", "m! { fn f() {} }", endless);
        let nested = "g::f: it is given to gate! inside a function or a macro";
        check("", "fn g() { gate! { fn f() {} } }", nested);
        check("", "other! { fn f(a in 0..9) {} }", "f: it is not plain Rust inside other!");
        check(
            "($($n:tt)*) => { fn $f() { 0 $(+ $n)* } }",
            "",
            "$f: it is not plain Rust inside m!",
        );
        check("", "proptest! { #[test] fn f(a in 0..9) {} } fn g() { quote! { fn f() {} } }", "");
    }

    #[test]
    fn a_macro_with_two_definitions_has_the_one_that_is_compiled() {
        let keeps = "macro_rules! m { ($i:item) => { $i } }";
        let drops = "macro_rules! m { ($i:item) => {} }";
        let fate = |definitions: &str| {
            fates(&Macros::defined_in(definitions, Edition::E2021, None), "m! { fn f() {} }")
        };
        assert_eq!(fate(&format!("#[cfg(a)] {keeps} #[cfg(not(a))] {drops}")), "f: a ab");
        assert_eq!(fate(&format!("#[cfg(a)] {keeps} #[cfg(b)] {drops}")), "f: a");
        assert_eq!(fate(&format!("mod x {{ {keeps} }} mod y {{ {keeps} }}")), "f: - a b ab");
        let unknown = "f: it is given to m!, which redden cannot expand";
        assert_eq!(fate(&format!("mod x {{ {keeps} }} mod y {{ {drops} }}")), unknown);
    }

    #[test]
    fn only_exported_macros_come_from_another_package() {
        let fate = |attribute: &str| {
            let mut package = Macros::default();
            package.import(&Macros::defined_in(
                &format!("{attribute} {GATE}"),
                Edition::E2021,
                None,
            ));
            fates(&package, "other::gate! { fn f() {} }")
        };
        let unknown = "f: it is given to gate!, which redden cannot expand";
        assert_eq!(fate("#[macro_export]"), "f: a ab");
        assert_eq!([fate(""), fate("#[cfg(b)] #[macro_export]")], [unknown; 2]);
    }
}
