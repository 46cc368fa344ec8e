//! Constants, statics and `const fn`s, each with a stub that has no value.
//!
//! A stub is a function that makes a file and ends the process. So with it, code that needs the
//! value while compiling no longer compiles, and code that reads it at run time cannot go unseen.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use redden_model::Span;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

use crate::macros::macro_name;
use crate::parse::lex;
use crate::{Edition, parse, span};

/// Attributes that let nothing find their item but by its name.
const INERT_ATTRIBUTES: [&str; 8] =
    ["allow", "cfg", "deprecated", "doc", "expect", "inline", "must_use", "rustfmt"];
/// Macros that make no type of their arguments.
const PLAIN_MACROS: [&str; 8] =
    ["assert", "cfg", "concat", "debug_assert", "matches", "panic", "stringify", "unreachable"];
/// After the name of a stubbed constant, this gives a place of the constant's type.
pub const STUB_CALL: &str = "(&())[0]";

#[derive(Debug, Clone)]
pub struct Stubbed {
    pub name: String,
    pub is_function: bool,
    /// Its value or its body.
    pub code: Span,
    /// Every word in that.
    pub mentions: BTreeSet<String>,
    /// What `stub` takes the place of. Both have as many lines.
    pub replaced: Span,
    pub stub: String,
}

/// The items that are in no other such item, by position. None in a file that does not parse.
/// `marker` is the path of the file that their stubs make.
pub fn stubs(text: &str, edition: Edition, marker: &str) -> Vec<Stubbed> {
    let body = format!(
        "{{ extern crate std as s; let _ = s::fs::write({marker:?}, []); s::process::abort() }}"
    );
    let mut scan = Scan { text, body, found: Vec::new() };
    if let Ok(file) = parse(text, edition) {
        scan.visit_file(&file);
    }
    scan.found
}

/// The end of each of these names in the code, other than in `use` items.
pub fn name_ends(text: &str, names: &BTreeSet<&str>) -> Vec<usize> {
    fn walk(tokens: TokenStream, names: &BTreeSet<&str>, ends: &mut Vec<usize>) {
        let mut is_in_use = false;
        for token in tokens {
            match token {
                TokenTree::Punct(sign) => is_in_use &= sign.as_char() != ';',
                _ if is_in_use => {}
                TokenTree::Ident(word) if word == "use" => is_in_use = true,
                TokenTree::Ident(word) if names.contains(&*word.to_string()) => {
                    ends.push(word.span().byte_range().end);
                }
                TokenTree::Group(group) => walk(group.stream(), names, ends),
                TokenTree::Ident(_) | TokenTree::Literal(_) => {}
            }
        }
    }
    let mut ends = Vec::new();
    walk(lex(text).unwrap_or_default(), names, &mut ends);
    ends
}

struct Scan<'a> {
    text: &'a str,
    /// Of each stub.
    body: String,
    found: Vec<Stubbed>,
}

impl Scan<'_> {
    fn constant(&mut self, replaced: Span, name: &syn::Ident, kind: &syn::Type, value: &syn::Expr) {
        if computes_types(&[], |scan| scan.visit_expr(value)) {
            return;
        }
        let kind = kind.to_token_stream();
        // The parameter gives `'static` to the lifetimes that a constant's type may leave out.
        let call = format!("Fn(&'static ()) -> &'static [{kind}; 1]");
        // Unlike a `fn`, this cannot be cast or be a pattern, so a use that was missed is an error.
        let stub = format!("static {name}: &(dyn Sync + {call}) = &|_| {};", self.body);
        self.add(
            name,
            false,
            value,
            replaced,
            if name == "_" { "const _: () = ();".into() } else { stub },
        );
    }

    fn function(&mut self, keyword: Span, signature: &syn::Signature, body: &syn::Block) {
        let parameters = Vec::from_iter(signature.generics.const_params().map(|it| &it.ident));
        if computes_types(&parameters, |scan| scan.visit_block(body)) {
            return;
        }
        let stub = format!("{}{}", &self.text[keyword.end..span(body).start], self.body);
        self.add(&signature.ident, true, body, Span::new(keyword.start, span(body).end), stub);
    }

    fn add(
        &mut self,
        name: &syn::Ident,
        is_function: bool,
        code: &impl ToTokens,
        replaced: Span,
        mut stub: String,
    ) {
        let code = span(code);
        let words = self.text[code.range()].split(|it: char| !it.is_alphanumeric() && it != '_');
        let mentions = BTreeSet::from_iter(words.filter(|it| !it.is_empty()).map(String::from));
        // An item or an inline `const` in it may be compiled, or run, without it.
        if ["const", "fn", "impl", "static"].iter().any(|&it| mentions.contains(it)) {
            return;
        }
        let breaks = |text: &str| text.matches('\n').count();
        stub += &"\n".repeat(breaks(&self.text[replaced.range()]).saturating_sub(breaks(&stub)));
        let name = name.to_string();
        self.found.push(Stubbed { name, is_function, code, mentions, replaced, stub });
    }
}

/// Whether a value in some code can become part of a type. That can make an error in code that is
/// generated for the type, which a mere check does not see.
fn computes_types(parameters: &[&syn::Ident], visit: impl FnOnce(&mut TypeScan<'_>)) -> bool {
    let mut scan = TypeScan { parameters, has_found: false };
    visit(&mut scan);
    scan.has_found
}

struct TypeScan<'a> {
    /// The function's own constant parameters, which only its callers choose.
    parameters: &'a [&'a syn::Ident],
    has_found: bool,
}

impl TypeScan<'_> {
    fn length(&mut self, length: &syn::Expr) {
        self.has_found |= match length {
            syn::Expr::Path(it) => !self.parameters.iter().any(|&name| it.path.is_ident(name)),
            other => !matches!(other, syn::Expr::Lit(_)),
        };
    }
}

impl Visit<'_> for TypeScan<'_> {
    fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
        self.length(&array.len);
        visit::visit_expr_repeat(self, array);
    }

    fn visit_type_array(&mut self, array: &syn::TypeArray) {
        self.length(&array.len);
        visit::visit_type_array(self, array);
    }

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {
        self.has_found = true;
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated) {
            Ok(arguments) if PLAIN_MACROS.contains(&&*macro_name(call)) => {
                for argument in &arguments {
                    self.visit_expr(argument);
                }
            }
            _ => self.has_found = true,
        }
    }
}

fn are_inert(attributes: &[syn::Attribute]) -> bool {
    let mut firsts = attributes.iter().filter_map(|it| it.path().segments.first());
    firsts.all(|first| INERT_ATTRIBUTES.iter().any(|name| first.ident == name))
}

impl Visit<'_> for Scan<'_> {
    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        if are_inert(&item.attrs) {
            let replaced = Span::new(span(&item.const_token).start, span(&item.semi_token).end);
            self.constant(replaced, &item.ident, &item.ty, &item.expr);
        }
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        if are_inert(&item.attrs) && matches!(item.mutability, syn::StaticMutability::None) {
            let replaced = Span::new(span(&item.static_token).start, span(&item.semi_token).end);
            self.constant(replaced, &item.ident, &item.ty, &item.expr);
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        match item.sig.constness.filter(|_| are_inert(&item.attrs)) {
            Some(keyword) => self.function(span(&keyword), &item.sig, &item.block),
            None => visit::visit_item_fn(self, item),
        }
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        match item.sig.constness.filter(|_| are_inert(&item.attrs)) {
            Some(keyword) => self.function(span(&keyword), &item.sig, &item.block),
            None => visit::visit_impl_item_fn(self, item),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stubbed(text: &str) -> String {
        let mut text = text.to_owned();
        for item in stubs(&text, Edition::E2021, "m").into_iter().rev() {
            text.replace_range(item.replaced.range(), &item.stub);
        }
        text.replace(
            r#"extern crate std as s; let _ = s::fs::write("m", []); s::process::abort()"#,
            "..",
        )
    }

    #[test]
    fn a_stub_keeps_the_name_the_type_and_the_lines() {
        let function = "static A: &(dyn Sync + Fn(&'static ()) -> &'static [u8; 1]) = &|_| { .. };";
        for (text, expected) in [
            ("pub const A: u8 =\n1;", format!("pub {function}\n")),
            ("fn f() { static A: u8 = 1; }", format!("fn f() {{ {function} }}")),
            ("const fn f<const N: usize>() { [0; N] }", " fn f<const N: usize>() { .. }".into()),
            ("const _: () = assert!(A > 0);", "const _: () = ();".into()),
            ("impl S { pub const fn f() { g() } }", "impl S { pub  fn f() { .. } }".into()),
        ] {
            assert_eq!(stubbed(text), expected);
        }
    }

    #[test]
    fn what_can_act_other_than_by_its_value_has_no_stub() {
        for text in [
            "#[used] static A: u8 = 1;",
            "#[no_mangle] const fn f() {}",
            "static mut A: u8 = 1;",
            "static A: fn() = f::<{ 1 + 1 }>;",
            "const _: () = assert!(f::<{ 1 + 1 }>());",
            "static A: fn() = lanes!(1 + 1);",
            "static A: &dyn Lanes = &[0; B];",
            "const _: () = { impl S {} };",
            "const fn f<T>() { const { assert!(T::FITS) } }",
            "impl Limit for S { const A: u8 = 1; }",
        ] {
            assert_eq!(stubbed(text), text);
        }
    }

    #[test]
    fn a_name_is_found_in_code_and_macros_but_not_in_imports_or_text() {
        let text = "use m::{A}; fn f() { g!(m::A, \"A\"); AB /* A */ }";
        assert_eq!(name_ends(text, &["A"].into()), [text.find("A,").unwrap() + 1]);
    }
}
