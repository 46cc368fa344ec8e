//! Constants, statics and `const fn`s, each with a stub that has no value.
//!
//! A stub is a function that makes a file and ends the process. So with it, code that needs the
//! value while compiling no longer compiles, and code that reads it at run time cannot go unseen.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use redden_model::Span;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

use crate::attributes::are_inert;
use crate::macros::macro_name;
use crate::parse::lex;
use crate::{Attributed, Outline, expr_span, name, span};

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

/// Where a stub can go, if the words of the code allow it too.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StubSite {
    name: String,
    /// From the item's `const` or `static` to its end.
    replaced: Span,
    /// The type of a constant or a static; `None` for a function.
    written_type: Option<Span>,
    /// The value or the body.
    code: Span,
}

impl StubSite {
    /// The site of a constant or a static that stands at `place`.
    pub(crate) fn of_value(item: &syn::Item, place: Span) -> Option<Self> {
        let (keyword, ident, written_type, value) = match item {
            syn::Item::Const(it) => (span(&it.const_token), &it.ident, &it.ty, &it.expr),
            syn::Item::Static(it) if matches!(it.mutability, syn::StaticMutability::None) => {
                (span(&it.static_token), &it.ident, &it.ty, &it.expr)
            }
            _ => return None,
        };
        if !are_inert(item.attributes(), &[]) || computes_types(&[], |it| it.visit_expr(value)) {
            return None;
        }
        let replaced = Span::new(keyword.start, place.end);
        let written_type = Some(span(written_type));
        Some(Self { name: name(ident), replaced, written_type, code: expr_span(value) })
    }

    /// The site of a `const fn`.
    pub(crate) fn of_function(signature: &syn::Signature, body: &syn::Block) -> Option<Self> {
        let parameters = Vec::from_iter(signature.generics.const_params().map(|it| &it.ident));
        if computes_types(&parameters, |scan| scan.visit_block(body)) {
            return None;
        }
        let code = Span::from(body.brace_token.span.join().byte_range());
        let replaced = Span::new(span(&signature.constness?).start, code.end);
        Some(Self { name: name(&signature.ident), replaced, written_type: None, code })
    }
}

/// The stubs of a file, by position. `marker` is the path of the file that they make.
pub fn stubs(text: &str, outline: &Outline, marker: &str) -> Vec<Stubbed> {
    let body = format!(
        "{{ extern crate std as s; let _ = s::fs::write({marker:?}, []); s::process::abort() }}"
    );
    let mut found = Vec::new();
    for StubSite { name, replaced, written_type, code } in outline.stub_sites.iter().cloned() {
        let words = text[code.range()].split(|it: char| !it.is_alphanumeric() && it != '_');
        let mentions = BTreeSet::from_iter(words.filter(|it| !it.is_empty()).map(String::from));
        // An item or an inline `const` in it may be compiled, or run, without it.
        if ["const", "fn", "impl", "static"].iter().any(|&it| mentions.contains(it)) {
            continue;
        }
        let mut stub = match written_type {
            None => format!("{}{body}", &text[replaced.start + "const".len()..code.start]),
            Some(_) if name == "_" => "const _: () = ();".into(),
            Some(it) => {
                // The parameter gives `'static` to the lifetimes that the type may leave out.
                let call = format!("Fn(&'static ()) -> &'static [{}; 1]", &text[it.range()]);
                // Unlike a `fn`, this cannot be cast or be a pattern, so a missed use is an error.
                format!("static {name}: &(dyn Sync + {call}) = &|_| {body};")
            }
        };
        let breaks = |text: &str| text.matches('\n').count();
        stub += &"\n".repeat(breaks(&text[replaced.range()]).saturating_sub(breaks(&stub)));
        let is_function = written_type.is_none();
        found.push(Stubbed { name, is_function, code, mentions, replaced, stub });
    }
    found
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Edition;

    fn stubbed(text: &str) -> String {
        let mut text = text.to_owned();
        let outline = Outline::of(&text, Edition::E2021).unwrap();
        for item in stubs(&text, &outline, "m").into_iter().rev() {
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
            "wrap! { const A: u8 = 1; }",
            "cfg_if! { if #[cfg(a)] { const fn f() {} } }",
            "fn f() { cfg_if! { if #[cfg(a)] { const A: u8 = 1; } } }",
            "impl S { wrap! { const fn f() {} } }",
            "macro_rules! m { () => { const A: u8 = 1; } }",
            "{ const A: u8 = 1; A }",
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
