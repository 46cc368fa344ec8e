//! The code in a body that may act outside it through a macro.
//!
//! Any macro may expand to an `impl`, wherever it is called, and only its expansion could tell. What
//! it makes rests on its tokens, on the items that it can name, and on the cfgs round it. It cannot
//! rest on the body's other code, since an item sees no variable. But a macro that is given the whole
//! function, as an attribute is, can make items of any of its code.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use redden_syntax::{
    Attributed, Edition, MacroNames, STANDARD_CRATES, STANDARD_MACROS, parse_fragment,
};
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
/// The standard library's attributes that are macros, and leave their function's body as it is.
const INERT_ATTRIBUTES: [&str; 2] = ["bench", "test"];
/// Those of all these that are in no prelude.
const IN_NO_PRELUDE: [&str; 5] = ["addr_of", "addr_of_mut", "offset_of", "pin", "ready"];
/// Those that `#![no_std]` takes out of the prelude.
const ONLY_WITH_STD: [&str; 7] = ["dbg", "eprint", "eprintln", "format", "print", "println", "vec"];
/// A `!` after one of these is an operator.
pub(crate) const KEYWORDS: [&str; 8] =
    ["break", "else", "if", "in", "match", "mut", "return", "while"];

/// The macros that one file can call without making such an item: those of the standard library that
/// it does not replace, and its own whose rules show none.
pub struct InertMacros {
    calls: BTreeSet<String>,
    attributes: Vec<&'static str>,
}

impl InertMacros {
    /// `whole_crate` holds the names of all files that are compiled with the `file`, and its own.
    pub fn of(file: &MacroNames, whole_crate: &MacroNames) -> Self {
        let is_kept = |name: &&str| !may_be_imported(name, file, whole_crate);
        // A `macro_rules!` hides the prelude too, but can be no attribute.
        let calls = standard_macros().filter(|&name| !whole_crate.rules.contains_key(name));
        let mut inert = Self {
            calls: calls.filter(is_kept).map(String::from).collect(),
            attributes: INERT_ATTRIBUTES.into_iter().filter(is_kept).collect(),
        };
        let mut own = Vec::from_iter(file.rules.keys());
        own.retain(|&it| !file.imported.contains(it) && !file.called_out_of_scope.contains(it));
        // A macro that calls itself is never added, since it may wrap another crate's of that name.
        while let Some(at) = own.iter().position(|&name| {
            let mut definitions = whole_crate.rules[name].iter();
            definitions.all(|it| it.parse().is_ok_and(|rules| !inert.may_make_items(rules)))
        }) {
            inert.calls.insert(own.swap_remove(at).clone());
        }
        inert
    }

    /// Whether a macro of this path, which is given a whole function, is known to leave it as it is.
    pub fn keeps_a_function(&self, path: &str) -> bool {
        self.attributes.contains(&path)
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
                    _ => self.calls.contains(&name),
                };
                !is_inert && !KEYWORDS.contains(&name.as_str())
            }
            (TokenTree::Ident(name), _) => name == "impl",
            (TokenTree::Literal(_), _) => false,
        })
    }
}

/// Whether a name of the standard library's may stand for an imported macro in this file.
///
/// A `use` of that name and a `#[macro_use]` each hide the prelude. A glob does not:
/// rustc refuses the call as ambiguous. So a glob counts only for a name that the prelude may lack.
fn may_be_imported(name: &str, file: &MacroNames, whole_crate: &MacroNames) -> bool {
    let may_be_missing = IN_NO_PRELUDE.contains(&name)
        || whole_crate.has_no_std && ONLY_WITH_STD.contains(&name)
        || whole_crate.has_no_prelude;
    file.imported.contains(name)
        || whole_crate.has_whole_macro_use
        || whole_crate.named_by_macro_use.contains(name)
        || may_be_missing && (whole_crate.has_glob || whole_crate.imported.contains(name))
}

pub(crate) fn standard_macros() -> impl Iterator<Item = &'static str> {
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
    use redden_syntax::Outline;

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
            let names = Outline::of(FILE, Edition::E2021).unwrap().macro_names;
            InertMacros::of(&names, &names).outward_code(&body, Edition::E2021)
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
