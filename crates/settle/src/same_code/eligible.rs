//! Says of each edit whether a library's own machine code can show all that it does.

use std::sync::LazyLock;

use redden_model::{Mutant, Span};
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
    /// The code that the library's machine code may not hold, or not whole.
    unseen: Vec<Span>,
    /// An impl counts outside the function that holds it, and may have no code at all.
    impls: Vec<Span>,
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

    /// Whether an edit takes away, or moves to another line or column, code that is not compared. That
    /// code may report its own place, as any panic does.
    pub(super) fn disturbs_unseen_code(&self, source: &Source, mutant: &Mutant) -> bool {
        if self.impls.iter().any(|it| mutant.span.contains(*it)) {
            return true;
        }
        let moved = moved_by(&source.text, mutant.span, &mutant.replacement);
        let changed = Span::new(mutant.span.start, moved.end);
        let mut unseen = self.unseen.iter().filter(|it| !source.outline.is_test_only(**it));
        unseen.any(|span| {
            if !span.contains(mutant.span) {
                return span.overlaps(changed);
            }
            // The edit is of a constant that keeps its value, or of a plain function inside this code.
            let rest = &source.text[moved.start..moved.end.min(span.end)];
            rest.contains(|it: char| !it.is_whitespace() && !");]}".contains(it))
        })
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
        if function.is_err() {
            self.unseen.push(span(body));
        }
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

/// The text after an edit whose line or column it changes.
fn moved_by(text: &str, edit: Span, replacement: &str) -> Span {
    let line_start = text[..edit.start].rfind('\n').map_or(0, |at| at + 1);
    let old = &text[line_start..edit.end];
    let new = [&text[line_start..edit.start], replacement].concat();
    let last_line = |it: &str| it.rsplit('\n').next().unwrap_or_default().to_owned();
    let old_end = last_line(old);
    let new_end = last_line(&new);
    // A panic counts columns by their width on a screen, which is plain only for printable ASCII.
    let uneven = |it: &str| it.replace(|c: char| c == ' ' || c.is_ascii_graphic(), "");
    let end = if old.matches('\n').count() != new.matches('\n').count() {
        text.len()
    } else if old_end.len() != new_end.len() || uneven(&old_end) != uneven(&new_end) {
        text[edit.end..].find('\n').map_or(text.len(), |at| edit.end + at)
    } else {
        edit.end
    };
    Span::new(edit.end, end)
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

/// Whether some code can know its own place: a macro can, and so can a call or a closure.
struct HasPlace(bool);

impl Visit<'_> for HasPlace {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.0 |=
            matches!(expr, syn::Expr::Call(_) | syn::Expr::MethodCall(_) | syn::Expr::Closure(_));
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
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
        if matches!(item, syn::Item::Impl(_)) {
            self.impls.push(span(item));
        }
        // The functions and constants of these are visited by themselves.
        let holds_items =
            matches!(item, syn::Item::Impl(_) | syn::Item::Mod(_) | syn::Item::Trait(_));
        let mut has_place = HasPlace(matches!(item, syn::Item::Verbatim(_)));
        if !holds_items {
            has_place.visit_item(item);
        }
        if has_place.0 {
            self.unseen.push(span(item));
        }
        let outer = std::mem::replace(&mut self.around, around);
        visit::visit_item(self, item);
        self.around = outer;
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        let mut has_place = HasPlace(false);
        if !matches!(item, syn::ImplItem::Fn(_)) {
            has_place.visit_impl_item(item);
        }
        if has_place.0 {
            self.unseen.push(span(item));
        }
        visit::visit_impl_item(self, item);
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        if !matches!(item, syn::TraitItem::Fn(it) if it.default.is_none()) {
            self.unseen.push(span(item));
        }
        visit::visit_trait_item(self, item);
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
    fn an_edit_moves_the_rest_of_its_line_or_of_its_file() {
        let text = "a > b;\nc\nd";
        let moved =
            |end, replacement| &text[moved_by(text, Span::new(2, end), replacement).range()];
        assert_eq!(moved(3, "<"), "");
        assert_eq!(moved(3, ">="), " b;");
        assert_eq!(moved(3, "\t"), " b;");
        assert_eq!(moved(8, ""), "\nd");
    }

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
