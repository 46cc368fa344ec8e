//! Says of each edit whether a library's own machine code can show all that it does.

use std::sync::LazyLock;

use redden_model::Span;
use redden_project::{Role, Source};
use redden_syntax::{Cfg, Edition, applied, parse, span};
use regex::Regex;
use syn::visit::{self, Visit};

use crate::template::pattern;

/// Attributes that leave a function one plain function.
const INERT: [&str; 15] = [
    "allow",
    "automatically_derived",
    "cfg",
    "clippy",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "must_use",
    "rustfmt",
    "track_caller",
    "warn",
];
/// Macros that make their arguments part of the function that calls them.
const PLAIN_MACROS: [&str; 18] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "matches",
    "panic",
    "print",
    "println",
    "unreachable",
    "vec",
    "write",
    "writeln",
];
pub(super) const OUTSIDE: &str = "it is outside any function, or in a macro";

/// A piece of a file. The innermost one that holds an edit decides.
pub(super) struct Region {
    pub(super) span: Span,
    /// The name of the function whose body it is, and where its first statement may go.
    pub(super) function: Result<(String, usize), &'static str>,
}

#[derive(Default)]
pub(super) struct Survey {
    regions: Vec<Region>,
    /// The attributes that ask for inlining. A function that has one gets no code of its own.
    pub(super) inline_hints: Vec<Span>,
    /// Of the impl or the trait that is being read.
    around: Option<&'static str>,
}

impl Survey {
    pub(super) fn of(text: &str, edition: Edition) -> Self {
        let mut survey = Self::default();
        if let Ok(file) = parse(text, edition) {
            survey.visit_file(&file);
        }
        for region in &mut survey.regions {
            let code = &text[region.span.range()];
            if code.contains("cfg") && code.contains("test") {
                region.function = Err("it may be compiled otherwise for tests");
            }
        }
        survey
    }

    pub(super) fn function_at(&self, edit: Span) -> Result<(String, usize), &'static str> {
        let around = self.regions.iter().filter(|it| it.span.contains(edit));
        around.min_by_key(|it| it.span.range().len()).map_or(Err(OUTSIDE), |it| it.function.clone())
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
    ) {
        let mut opaque = Opaque::default();
        opaque.visit_signature(signature);
        let refusal = match self.around {
            _ if is_generic(&signature.generics) || opaque.0 => {
                Some("its function is generic, or returns `impl Trait`")
            }
            _ if signature.asyncness.is_some() => Some("its function is `async`"),
            around => around.or(unknown_attribute(attributes)),
        };
        let start = body.stmts.first().map_or(span(body).end - 1, |it| span(it).start);
        let function = refusal.map_or(Ok((redden_syntax::name(&signature.ident), start)), Err);
        self.regions.push(Region { span: span(body), function });
        let is_hint =
            |it: &&syn::Attribute| applied(it).iter().all(|it| it.path().is_ident("inline"));
        self.inline_hints.extend(
            attributes.iter().filter(|it| !applied(it).is_empty()).filter(is_hint).map(span),
        );
        // An item inside it has generics of its own.
        let around = self.around.take();
        self.visit_block(body);
        self.around = around;
    }

    fn refuse(&mut self, span: Span, why: &'static str) {
        self.regions.push(Region { span, function: Err(why) });
    }
}

/// Whether some of a file's own code may act otherwise in unit tests. Any function could then see an
/// edit there that the library's code does not show.
pub(super) fn differs_in_tests(source: &Source) -> bool {
    static ASKS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"cfg!\s*\([^;{]*\btest\b|cfg_attr\s*\([^\]]*\btest\b[^\]]*\bpath\b")
    });
    let Source { outline, text, role, .. } = source;
    let is_in_function = |span: &Span| {
        let mut around = outline.functions.iter().filter(|it| it.body.contains(*span));
        around.any(|it| !it.is_test && !outline.is_test_only(it.span))
    };
    let mut conditions = outline.conditional.iter().filter(|it| !outline.is_test_only(it.0));
    let is_own = |found: regex::Match<'_>| !outline.is_test_only(found.range().into());
    *role == Role::Product
        && (outline.test_only.iter().any(is_in_function)
            || conditions.any(|(span, cfg)| names_test(cfg, !is_in_function(span)))
            || ASKS.find_iter(text).any(is_own))
}

/// With `only_negated`, what `test` merely adds does not count.
fn names_test(cfg: &Cfg, only_negated: bool) -> bool {
    match cfg {
        Cfg::Not(inner) => names_test(inner, false),
        Cfg::All(parts) | Cfg::Any(parts) => parts.iter().any(|it| names_test(it, only_negated)),
        Cfg::Option(name, _) => name == "test" && !only_negated,
    }
}

fn is_generic(generics: &syn::Generics) -> bool {
    generics.params.len() > generics.lifetimes().count()
}

fn unknown_attribute(attributes: &[syn::Attribute]) -> Option<&'static str> {
    let is_inert = |meta: syn::Meta| {
        meta.path().segments.first().is_some_and(|it| INERT.iter().any(|name| it.ident == name))
    };
    (!attributes.iter().flat_map(applied).all(is_inert))
        .then_some("an attribute may rewrite its function")
}

#[derive(Default)]
struct Opaque(bool);

impl Visit<'_> for Opaque {
    fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
        self.0 = true;
    }

    fn visit_type_macro(&mut self, _: &syn::TypeMacro) {
        self.0 = true;
    }
}

impl Visit<'_> for Survey {
    fn visit_item(&mut self, item: &syn::Item) {
        let around = match item {
            syn::Item::Fn(it) => return self.function(&it.attrs, &it.sig, &it.block),
            syn::Item::Impl(it) if is_generic(&it.generics) => Some("its impl is generic"),
            syn::Item::Impl(it) => unknown_attribute(&it.attrs),
            _ => None,
        };
        self.refuse(
            span(item),
            if matches!(item, syn::Item::Trait(_)) { "it is in a default method" } else { OUTSIDE },
        );
        let outer = std::mem::replace(&mut self.around, around);
        visit::visit_item(self, item);
        self.around = outer;
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let is_plain = PLAIN_MACROS.iter().any(|name| call.path.is_ident(name));
        if !is_plain
            || call.tokens.to_string().split(' ').any(|word| word == "fn" || word == "impl")
        {
            let inside = span(&call.delimiter.span().join());
            self.refuse(inside, OUTSIDE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_in_one_plain_function_is_compared() {
        let refusal = |text: &str| {
            let at = text.find('7').unwrap();
            Survey::of(text, Edition::E2021).function_at(Span::new(at, at + 1)).err().unwrap_or("")
        };
        for (text, expected) in [
            ("#[inline] fn f<'a>() { assert!(7 > 1) }", ""),
            ("impl<'a> S<'a> { fn f() { || 7; } }", ""),
            ("fn f<T>() { fn g() { 7; } }", ""),
            ("fn f() { fn g<T>() { 7; } }", "its function is generic, or returns `impl Trait`"),
            ("fn f(a: impl A) { 7; }", "its function is generic, or returns `impl Trait`"),
            ("impl<const N: usize> S<N> { fn f() { 7; } }", "its impl is generic"),
            ("trait A { fn f() { 7; } }", "it is in a default method"),
            ("async fn f() { 7; }", "its function is `async`"),
            ("#[cached] fn f() { 7; }", "an attribute may rewrite its function"),
            ("fn f() { if cfg!(test) { 7; } }", "it may be compiled otherwise for tests"),
            ("fn f() { const A: u8 = 7; }", OUTSIDE),
            ("fn f() { own!(7); }", OUTSIDE),
            ("macro_rules! m { () => { fn f() { 7; } } }", OUTSIDE),
        ] {
            assert_eq!(refusal(text), expected, "{text}");
        }
    }
}
