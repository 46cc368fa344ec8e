//! The code in a body that may act outside it through a macro.
//!
//! Any macro may expand to an `impl`, wherever it is called, and only its expansion could tell. What
//! it makes rests on its tokens, on the items that it can name, and on the cfgs round it. It cannot
//! rest on the body's other code, since an item sees no variable.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use redden_syntax::{Attributed, Edition, STANDARD_MACROS, parse_fragment};
use syn::visit::{self, Visit};
use syn::{Attribute, Item};

/// Like [`STANDARD_MACROS`], these expand to no item that other code can notice. They are not among
/// those, since some of them leave temporaries.
#[rustfmt::skip]
const OTHER_INERT_MACROS: [&str; 22] = [
    "addr_of", "addr_of_mut", "column", "concat", "dbg", "debug_assert_ne", "env", "eprint", "eprintln",
    "file", "format_args", "include_bytes", "include_str", "line", "module_path", "offset_of",
    "option_env", "pin", "print", "ready", "stringify", "unimplemented",
];
const STANDARD_CRATES: [&str; 3] = ["alloc", "core", "std"];
/// A `!` after one of these is an operator.
const KEYWORDS: [&str; 8] = ["break", "else", "if", "in", "match", "mut", "return", "while"];

/// The macros that one file can call without making such an item: those of the standard library that
/// it does not replace, and its own whose rules show none.
pub struct InertMacros(BTreeSet<String>);

impl InertMacros {
    pub fn of(file: &str) -> Self {
        let mut inert = Self(standard_macros().map(String::from).collect());
        let mut names = Names::default();
        names.gather(file.parse().unwrap_or_default());
        inert.0.retain(|name| !names.imported.contains(name) && !names.rules.contains_key(name));
        // A macro that calls itself is never added, since it may wrap another crate's of that name.
        while let Some(name) = names.rules.iter().find_map(|(name, rules)| {
            let is_new = !inert.0.contains(name) && !names.imported.contains(name);
            (is_new && !rules.iter().any(|it| inert.may_make_items(it.clone()))).then_some(name)
        }) {
            inert.0.insert(name.clone());
        }
        inert
    }

    /// All of a body that the items of its macros rest on. It is empty if no call can make any.
    pub fn outward_code(&self, body: &str, edition: Edition) -> Vec<String> {
        let tokens = body.parse::<TokenStream>();
        if tokens.is_ok_and(|tokens| !self.may_make_items(tokens)) {
            return Vec::new();
        }
        let Ok(block) = parse_fragment::<syn::Block>(body, edition) else {
            return vec![body.to_owned()];
        };
        let mut scan = Scan { inert: self, code: Vec::new(), has_a_call: false };
        scan.visit_block(&block);
        if scan.has_a_call { scan.code } else { Vec::new() }
    }

    /// Whether the tokens hold an `impl`, an attribute, or a call of a macro that is not inert.
    fn may_make_items(&self, tokens: TokenStream) -> bool {
        let tokens = Vec::from_iter(tokens);
        tokens.iter().enumerate().any(|(at, token)| match (token, &tokens[at + 1..]) {
            (TokenTree::Group(group), _) => self.may_make_items(group.stream()),
            (TokenTree::Punct(sign), _) => sign.as_char() == '#',
            (TokenTree::Ident(name), [bang, TokenTree::Group(_), ..]) if is_sign(bang, '!') => {
                let name = name.to_string();
                let is_inert = match &tokens[..at] {
                    [.., sign] if is_sign(sign, '$') => false,
                    before @ [.., a, b] if is_sign(a, ':') && is_sign(b, ':') => {
                        is_standard_path(before) && standard_macros().any(|it| it == name)
                    }
                    _ => self.0.contains(&name),
                };
                !is_inert && !KEYWORDS.contains(&name.as_str())
            }
            (TokenTree::Ident(name), _) => name == "impl",
            (TokenTree::Literal(_), _) => false,
        })
    }
}

fn standard_macros() -> impl Iterator<Item = &'static str> {
    STANDARD_MACROS.into_iter().chain(OTHER_INERT_MACROS)
}

/// Whether the tokens end in a path such as `std::pin::`.
fn is_standard_path(mut tokens: &[TokenTree]) -> bool {
    let mut root = String::new();
    while let [before @ .., TokenTree::Ident(name), a, b] = tokens
        && is_sign(a, ':')
        && is_sign(b, ':')
    {
        root = name.to_string();
        tokens = before;
    }
    STANDARD_CRATES.contains(&root.as_str())
}

fn is_sign(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == sign)
}

/// The names to which a file gives a meaning.
#[derive(Default)]
struct Names {
    /// Each definition of a macro, with the attribute before it.
    rules: BTreeMap<String, Vec<TokenStream>>,
    /// Every word of a `use` of another crate.
    imported: BTreeSet<String>,
}

impl Names {
    fn gather(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        for (at, token) in tokens.iter().enumerate() {
            match (token, &tokens[at + 1..]) {
                (TokenTree::Ident(word), [_, TokenTree::Ident(name), rules, ..])
                    if word == "macro_rules" =>
                {
                    let mut definition = rules.to_token_stream();
                    // Under a cfg it may be only the fallback for another crate's macro.
                    let before = &tokens[..at];
                    let start = before.iter().rposition(|it| !is_in_an_attribute(it));
                    let attributes = &before[start.map_or(0, |start| start + 1)..];
                    if attributes.iter().any(|it| it.to_string().starts_with("[cfg")) {
                        definition.extend(attributes.iter().cloned());
                    }
                    self.rules.entry(name.to_string()).or_default().push(definition);
                }
                (TokenTree::Ident(word), rest @ [root, ..])
                    if word == "use" && !STANDARD_CRATES.contains(&&*root.to_string()) =>
                {
                    let path = rest.iter().take_while(|it| !is_sign(it, ';')).cloned();
                    let words = crate::words::tokens(path.collect());
                    self.imported.extend(words.into_iter().map(|word| word.text));
                }
                (TokenTree::Group(group), _) => self.gather(group.stream()),
                _ => {}
            }
        }
    }
}

fn is_in_an_attribute(token: &TokenTree) -> bool {
    is_sign(token, '#')
        || matches!(token, TokenTree::Group(it) if it.delimiter() == proc_macro2::Delimiter::Bracket)
}

/// Writes down a body's calls and items, with brackets that show their scopes and their cfgs.
struct Scan<'a> {
    inert: &'a InertMacros,
    code: Vec<String>,
    has_a_call: bool,
}

impl Scan<'_> {
    /// The brackets are left out if they hold nothing.
    fn within(&mut self, attributes: &[Attribute], is_scope: bool, visit: impl FnOnce(&mut Self)) {
        let start = self.code.len();
        visit(self);
        if self.code.len() > start && (is_scope || !attributes.is_empty()) {
            let attributes = attributes.iter().map(|it| it.to_token_stream().to_string());
            self.code.insert(start, attributes.chain(["{".to_owned()]).collect());
            self.code.push("}".into());
        }
    }
}

impl Visit<'_> for Scan<'_> {
    fn visit_macro(&mut self, call: &syn::Macro) {
        let tokens = call.to_token_stream();
        if self.inert.may_make_items(tokens.clone()) {
            self.has_a_call = true;
            self.code.push(tokens.to_string());
        }
    }

    /// A derive, or any other attribute of an item, may be a macro too.
    fn visit_item(&mut self, item: &Item) {
        let tokens = item.to_token_stream();
        self.has_a_call |= self.inert.may_make_items(tokens.clone());
        self.code.push(tokens.to_string());
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let has_items = block.stmts.iter().any(|it| matches!(it, syn::Stmt::Item(_)));
        self.within(&[], has_items, |scan| visit::visit_block(scan, block));
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        self.within(statement.attributes(), false, |scan| visit::visit_stmt(scan, statement));
    }

    fn visit_expr(&mut self, expression: &syn::Expr) {
        self.within(expression.attributes(), false, |scan| visit::visit_expr(scan, expression));
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.within(&arm.attrs, false, |scan| visit::visit_arm(scan, arm));
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.within(&field.attrs, false, |scan| visit::visit_field_value(scan, field));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "use checks::assert_ne;
        macro_rules! double { ($n:expr) => { assert!($n > 0); 2 * $n } }
        macro_rules! wrap { ($n:expr) => { dep::glue!($n) } }
        macro_rules! give { ($n:expr) => { impl Rate for Cart { const N: u8 = $n; } } }
        #[cfg(not(a))] macro_rules! debug { ($n:expr) => {} }";

    /// `@` in the body is first `1` and then `2`.
    fn is_noticed(body: &str) -> bool {
        let code = |digit| {
            let body = format!("{{ {} }}", body.replace('@', digit));
            InertMacros::of(FILE).outward_code(&body, Edition::E2021)
        };
        code("1") != code("2")
    }

    #[test]
    fn all_that_a_macro_s_items_can_rest_on_is_outside_the_body() {
        for body in [
            "dep::glue!(@);",
            "let a = f(glue![rate = @]);",
            "assert!(glue!(@));",
            "dep::vec![@];",
            "dep::std::vec![@];",
            r#"std::include!("@.rs");"#,
            "assert_ne!(a, @);",
            "wrap!(@);",
            "give!(@);",
            "debug!(@);",
            r#"include!("@.rs");"#,
            "const N: u8 = @; glue!(N);",
            "#[cfg(a@)] glue!();",
            "match a { #[cfg(a@)] A => glue!(), _ => {} }",
            "#[derive(Glue@)] struct Local;",
        ] {
            assert!(is_noticed(body), "{body}");
        }
    }

    #[test]
    fn the_rest_of_the_body_is_not() {
        for body in [
            r#"log::debug!("{a}"); if a > @ { bail!("no") } a + @"#,
            "assert_eq!(vec![@], a); writeln!(f, \"@\"); if !(a > @) {}",
            "double!(@)",
            "std::assert_ne!(a, @); ::core::panic!(@); pin!(@); std::pin::pin!(@)",
            "const N: u8 = @; f(N)",
            "#[cfg(a@)] f(); glue!();",
        ] {
            assert!(!is_noticed(body), "{body}");
        }
    }
}
