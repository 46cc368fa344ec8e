//! What the other crates need to know of a file, as plain data that can cross threads.

use quote::ToTokens;
use redden_model::Span;
use syn::visit::{self, Visit};

use crate::digest::digest;
use crate::links::find_included_text;
use crate::parse::{lex, parse_tokens};
use crate::{
    Attributed, Branch, Cfg, Edition, Link, LinkTarget, Module, SyntaxError, branches, condition,
    function_path, impl_name, is_test, is_test_only, item_bodies, module_name, name, rule_bodies,
    span,
};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    /// Every function with a body, nested ones too, by position.
    pub functions: Vec<Function>,
    /// Code that is compiled only for tests.
    pub test_only: Vec<Span>,
    /// Every item, statement, arm, field or expression under a `cfg`, nested ones too.
    pub conditional: Vec<(Span, Cfg)>,
    /// The paths that `include_str!` and `include_bytes!` read: `/name` where only the file's
    /// name is written out, and `None` where not even that is.
    pub included_text: Vec<Option<String>>,
    /// The files that are compiled as part of this one, whether or not their cfg is on.
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    /// As in a mutant's name: `Show::confirm`, `<impl Display for Version>::fmt`.
    pub path: String,
    /// From its first attribute or doc comment to its closing brace.
    pub span: Span,
    /// Its block, braces included.
    pub body: Span,
    /// It has `#[test]`, or an attribute like `#[tokio::test]`.
    pub is_test: bool,
    /// Changes with its tokens, and not with comments, doc comments or formatting.
    pub digest: String,
}

impl Outline {
    pub fn of(text: &str, edition: Edition) -> Result<Self, SyntaxError> {
        let (tokens, mut walk) = (lex(text)?, Walk::default());
        if text.contains("include_") {
            find_included_text(tokens.clone(), &mut walk.outline.included_text);
        }
        // A file that `include!` reads may hold one expression.
        match parse_tokens::<syn::File>(tokens.clone(), edition) {
            Ok(file) => {
                walk.note(&file.attrs, || Span::new(0, text.len()));
                walk.visit_file(&file);
            }
            Err(error) => walk.visit_expr(&parse_tokens(tokens, edition).or(Err(error))?),
        }
        Ok(walk.outline)
    }

    /// The innermost function that holds `place`.
    pub fn function_at(&self, place: Span) -> Option<&Function> {
        let begun = self.functions.partition_point(|function| function.span.start <= place.start);
        self.functions[..begun].iter().rfind(|function| function.span.contains(place))
    }

    pub fn is_test_only(&self, place: Span) -> bool {
        self.test_only.iter().any(|span| span.contains(place))
    }

    /// When the code at `place` is compiled; `None` if always.
    pub fn condition_at(&self, place: Span) -> Option<Cfg> {
        let enclosing = self.conditional.iter().filter(|(span, _)| span.contains(place));
        Cfg::all(enclosing.map(|(_, cfg)| cfg.clone()))
    }
}

#[derive(Default)]
struct Walk {
    outline: Outline,
    scopes: Vec<String>,
    modules: Vec<Module>,
}

impl Walk {
    fn note(&mut self, attributes: &[syn::Attribute], place: impl Fn() -> Span) {
        if is_test_only(attributes) {
            self.outline.test_only.push(place());
        }
        if let Some(cfg) = condition(attributes) {
            self.outline.conditional.push((place(), cfg));
        }
    }

    fn within(&mut self, scope: String, walk: impl FnOnce(&mut Self)) {
        self.scopes.push(scope);
        walk(self);
        self.scopes.pop();
    }

    fn function(
        &mut self,
        whole: &impl ToTokens,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
    ) {
        let tokens = whole.to_token_stream();
        self.outline.functions.push(Function {
            path: function_path(&self.scopes, &signature.ident),
            span: span(&tokens),
            body: body.brace_token.span.join().byte_range().into(),
            is_test: is_test(attributes),
            digest: digest(&tokens),
        });
        self.within(name(&signature.ident), |walk| walk.visit_block(body));
    }

    fn link(&mut self, span: Span, target: LinkTarget) {
        let within = self.modules.clone();
        self.outline.links.push(Link { span, within, target });
    }

    fn macro_call(&mut self, call: &syn::Macro, bodies: Vec<Branch>) {
        if let Some(target) = LinkTarget::included_by(call) {
            self.link(span(call), target);
        }
        for branch in bodies {
            if let Some(cfg) = branch.cfg {
                if cfg.needs_test() {
                    self.outline.test_only.push(branch.span);
                }
                self.outline.conditional.push((branch.span, cfg));
            }
            branch.statements.iter().for_each(|statement| self.visit_stmt(statement));
        }
    }
}

impl Visit<'_> for Walk {
    fn visit_item(&mut self, item: &syn::Item) {
        self.note(item.attributes(), || span(item));
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        self.note(item.attributes(), || span(item));
        match item {
            syn::ImplItem::Fn(own) => self.function(own, &own.attrs, &own.sig, &own.block),
            syn::ImplItem::Macro(call) => self.macro_call(&call.mac, item_bodies(&call.mac)),
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        self.note(item.attributes(), || span(item));
        match item {
            syn::TraitItem::Fn(own @ syn::TraitItemFn { default: Some(body), .. }) => {
                self.function(own, &own.attrs, &own.sig, body);
            }
            _ => visit::visit_trait_item(self, item),
        }
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        if let syn::Stmt::Item(item) = statement {
            return self.visit_item(item);
        }
        self.note(statement.attributes(), || span(statement));
        match statement {
            syn::Stmt::Expr(expression, _) => visit::visit_expr(self, expression),
            _ => visit::visit_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &syn::Expr) {
        self.note(expression.attributes(), || span(expression));
        visit::visit_expr(self, expression);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.note(&arm.attrs, || span(arm));
        visit::visit_arm(self, arm);
    }

    fn visit_field(&mut self, field: &syn::Field) {
        self.note(&field.attrs, || span(field));
        visit::visit_field(self, field);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.note(&field.attrs, || span(field));
        visit::visit_field_value(self, field);
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.note(&variant.attrs, || span(variant));
        visit::visit_variant(self, variant);
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(item, &item.attrs, &item.sig, &item.block);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        self.within(impl_name(item), |walk| visit::visit_item_impl(walk, item));
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        self.within(name(&item.ident), |walk| visit::visit_item_trait(walk, item));
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.content.is_none() {
            return self.link(span(item), LinkTarget::Module(Module::of(item)));
        }
        self.modules.push(Module::of(item));
        self.within(module_name(item), |walk| visit::visit_item_mod(walk, item));
        self.modules.pop();
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        self.macro_call(&item.mac, item_bodies(&item.mac));
        for statement in rule_bodies(item).iter().flatten() {
            self.visit_stmt(statement);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.macro_call(call, branches(call));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_named_by_what_encloses_them() {
        let text = "mod r#in { impl<T> Show<T> { fn confirm() { fn inner() { 1 } } } }
            impl<'a> fmt::Display for &'a Show { fn fmt() {} }
            trait Seat { fn none(); fn some() {} }
            on_unix! { #[test] fn r#match() {} }";
        let outline = Outline::of(text, Edition::E2021).unwrap();
        let found: Vec<_> = outline.functions.iter().map(|f| (&*f.path, f.is_test)).collect();
        let expected = [
            ("in::Show<T>::confirm", false),
            ("in::Show<T>::confirm::inner", false),
            ("<impl fmt::Display for &'a Show>::fmt", false),
            ("Seat::some", false),
            ("r#match", true),
        ];
        assert_eq!(found, expected);
        let inner = &outline.functions[1];
        assert_eq!(&text[inner.body.range()], "{ 1 }");
        assert_eq!(outline.function_at(inner.body), Some(inner));
        assert_eq!(outline.function_at(Span::new(0, 3)), None);
    }

    #[test]
    fn every_conditional_node_is_listed_once() {
        let text = "#[cfg(a)] fn f() {
                #[cfg(b)] let x = S { #[cfg(c)] y: [#[cfg(d)] 1] };
                #[cfg(test)] g();
                match x { #[cfg(e)] 1 => {} }
                cfg_if! { if #[cfg(test)] { h() } }
            }";
        let outline = Outline::of(text, Edition::E2021).unwrap();
        let cut = |span: &Span| &text[span.range()];
        let conditional: Vec<_> = outline.conditional.iter().map(|(span, _)| cut(span)).collect();
        let expected = [
            text,
            "#[cfg(b)] let x = S { #[cfg(c)] y: [#[cfg(d)] 1] };",
            "#[cfg(c)] y: [#[cfg(d)] 1]",
            "#[cfg(d)] 1",
            "#[cfg(test)] g();",
            "#[cfg(e)] 1 => {}",
            "{ h() }",
        ];
        assert_eq!(conditional, expected);
        let test_only: Vec<_> = outline.test_only.iter().map(cut).collect();
        assert_eq!(test_only, ["#[cfg(test)] g();", "{ h() }"]);
        let at_field = outline.condition_at(outline.conditional[2].0);
        assert_eq!(at_field, syn::parse_str("all(a, b, c)").ok());
    }
}
