//! Expands a call of a `macro_rules!` macro by one step. Every token keeps its span.
//!
//! Hygiene is ignored, since the result is only searched and never compiled.

mod matcher;
mod pattern;
mod transcriber;

use proc_macro2::{TokenStream, TokenTree};

use crate::tokens::listed;

/// What the first rule that matches `arguments` makes of them.
pub(crate) fn expand(rules: TokenStream, arguments: &TokenStream) -> Option<TokenStream> {
    let groups = Vec::from_iter(listed(rules).into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group.stream()),
        _ => None,
    }));
    for rule in groups.chunks_exact(2) {
        let wanted = pattern::read(rule[0].clone(), pattern::Side::Matcher)?;
        if let Some(bindings) = matcher::bind(&wanted, arguments.clone()) {
            let made = pattern::read(rule[1].clone(), pattern::Side::Transcriber)?;
            return transcriber::transcribe(&made, &bindings);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(rules: &str, arguments: &str) -> Option<String> {
        let made = expand(rules.parse().unwrap(), &arguments.parse().unwrap())?;
        Some(made.to_string().split_whitespace().collect())
    }

    #[track_caller]
    fn check(rules: &str, arguments: &str, expected: &str) {
        assert_eq!(expanded(rules, arguments), Some(expected.replace(' ', "")));
    }

    #[test]
    fn each_kind_of_fragment_takes_its_own_tokens() {
        for (kind, fragment) in [
            ("item", "#[a] pub fn f() {}"),
            ("block", "{ 1 }"),
            ("expr", "a < b || c"),
            ("stmt", "a()"),
            ("ty", "A<B, C>"),
            ("path", "a::B<C>"),
            ("pat", "A | B(_)"),
            ("pat_param", "B(_)"),
            ("meta", "any(a, b)"),
            ("ident", "match"),
            ("lifetime", "'a"),
            ("literal", "-1"),
            ("vis", "pub(crate)"),
            ("vis", ""),
            ("tt", "=>"),
            ("tt", "'a"),
            ("tt", "(a, b)"),
        ] {
            let rules = format!("($x:{kind}, $y:tt) => {{ $y $x }}");
            check(&rules, &format!("{fragment}, 0"), &format!("0 {fragment}"));
        }
    }

    #[test]
    fn the_first_rule_that_matches_all_is_taken() {
        let rules = "(a) => { 1 }; ([a]) => { 2 }; ($x:ident) => { 3 }; ($($x:tt)+) => { 4 }";
        for (arguments, expected) in
            [("a", "1"), ("[a]", "2"), ("b", "3"), ("(a)", "4"), ("a a", "4"), ("_", "4")]
        {
            check(rules, arguments, expected);
        }
        assert_eq!(expanded(rules, ""), None);
    }

    #[test]
    fn repetitions_nest_and_keep_their_separators() {
        let rules = "($k:tt $($a:ident [$($b:tt),*])=>* $(;)?) => { $($($k $a $b)&&*);* }";
        check(rules, "0 x [1, 2] => y [] => z [3];", "0 x 1 && 0 x 2;; 0 z 3");
        check("($($a:tt)? $(, $b:tt)*) => { $crate $($b)* $c }", "1, 2, 3", "crate 2 3 $c");
    }

    #[test]
    fn a_transcriber_that_rustc_refuses_gives_nothing() {
        assert_eq!(expanded("($($a:tt)*) => { $a }", "1"), None);
        assert_eq!(expanded("($a:tt) => { $($a)* }", "1"), None);
        assert_eq!(expanded("([$($a:tt)*] $($b:tt)*) => { $($a $b)* }", "[1] 2 3"), None);
    }
}
