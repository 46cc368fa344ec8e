//! What the other crates need to know of a file, as plain data that can cross threads.

mod const_items;
mod in_arguments;
mod items;
mod macro_names;
mod mentions;
mod walk;

use redden_model::Span;
use syn::visit::Visit;

pub use self::const_items::{ConstItem, ConstKind, Contents, Home, OfType};
pub use self::items::{Item, ItemKind, Scope};
pub use self::macro_names::{MacroNames, STANDARD_CRATES};
pub use self::mentions::{Context, Form, Mention, Mentions};
use self::walk::Walk;
use crate::definitions::InScope;
use crate::links::find_included_text;
use crate::parse::{lex, parse_tokens};
use crate::{Cfg, Edition, Link, MacroItem, Macros, SyntaxError};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    /// Every function with a body, nested ones too, by position.
    pub functions: Vec<Function>,
    /// The named items. Those in a macro are left out, unless it is a `cfg_if!` among items.
    pub items: Vec<Item>,
    /// The constants, statics and `const fn`s that are in no macro, by position. Of the associated
    /// constants, only those of a module's inherent `impl` with no generic parameter are listed.
    pub const_items: Vec<ConstItem>,
    /// Code that is compiled only for tests.
    pub test_only: Vec<Span>,
    /// The attributes that apply only in tests, and the macros on traits. What they generate, such as
    /// a mock, has their place and is not the code under test.
    pub stand_in_attributes: Vec<Span>,
    /// Every item, statement, arm, field or expression under a `cfg`, nested ones too.
    pub conditional: Vec<(Span, Cfg)>,
    /// The paths that `include_str!` and `include_bytes!` read: `/name` where only the file's
    /// name is written out, and `None` where not even that is.
    pub included_text: Vec<Option<String>>,
    /// The files that are compiled as part of this one, whether or not their cfg is on.
    pub links: Vec<Link>,
    /// The calls among a module's items that cannot be expanded, and so may declare modules.
    pub unexpanded: Vec<Span>,
    /// The code that is given to one of the package's macros, and is not seen to be compiled.
    pub dropped_arguments: Vec<Span>,
    /// The items that a macro is given, each with the path of its attribute, or with `!` for a call.
    pub given_to_macros: Vec<(Span, String)>,
    pub macro_names: MacroNames,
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
    pub is_const: bool,
    /// It has `#[track_caller]`.
    pub tracks_caller: bool,
    /// Changes with its tokens, and not with comments, doc comments or formatting.
    pub digest: String,
}

impl Outline {
    /// Only the macros that the file itself defines are known.
    pub fn of(text: &str, edition: Edition) -> Result<Self, SyntaxError> {
        Ok(Self::with_macros(text, edition, &Macros::default())?.0)
    }

    /// Knows the macros of the file's package, and also gives the items that are inside macros.
    pub fn with_macros(
        text: &str,
        edition: Edition,
        package: &Macros,
    ) -> Result<(Self, Vec<MacroItem>), SyntaxError> {
        let tokens = lex(text)?;
        let parsed = parse_tokens::<syn::File>(tokens.clone(), edition);
        let own = parsed.as_ref().map(|file| Macros::of_file(text, file, None)).unwrap_or_default();
        let mut walk = Walk::new(InScope { file: &own, package });
        walk.outline.macro_names = MacroNames::of(tokens.clone());
        if text.contains("include_") {
            find_included_text(tokens.clone(), &mut walk.outline.included_text);
        }
        // A file that `include!` reads may hold one expression.
        match parsed {
            Ok(file) => {
                walk.note(&file.attrs, || Span::new(0, text.len()));
                walk.visit_file(&file);
            }
            Err(error) => {
                let expression = parse_tokens(tokens, edition).or(Err(error))?;
                walk.inside(Scope::hidden(), |walk| walk.visit_expr(&expression));
            }
        }
        walk.items.sort_by_key(|item| item.span.start);
        Ok((walk.outline, walk.items))
    }

    /// The [`Self::items`] of a file that is already parsed.
    pub fn items_of(file: &syn::File) -> Vec<Item> {
        let none = Macros::default();
        let mut walk = Walk::new(InScope { file: &none, package: &none });
        walk.visit_file(file);
        walk.outline.items
    }

    /// The innermost function that holds `place`.
    pub fn function_at(&self, place: Span) -> Option<&Function> {
        let begun = self.functions.partition_point(|function| function.span.start <= place.start);
        self.functions[..begun].iter().rfind(|function| function.span.contains(place))
    }

    /// The macros that are given the item at `place`, as [`Self::given_to_macros`] names them.
    pub fn macros_round(&self, place: Span) -> impl Iterator<Item = &str> {
        let enclosing = self.given_to_macros.iter().filter(move |(span, _)| span.contains(place));
        enclosing.map(|(_, name)| name.as_str())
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
    fn what_a_macro_may_change_is_no_item_and_no_free_constant() {
        let text = "const A: u8 = 1; mod m { static B: u8 = 2; }
            impl<T> S<T> { const C: u8 = 3; } fn f() { const D: u8 = 4; }
            cfg_if! { if #[cfg(a)] { const E: u8 = 5; } }
            wrap! { const F: u8 = 6; } macro_rules! make { () => { const G: u8 = 7; } }";
        let outline = Outline::of(text, Edition::E2021).unwrap();
        let labels = Vec::from_iter(outline.items.iter().map(Item::label));
        assert_eq!(labels, ["A", "B", "S::C", "f", "D", "E", "make!"]);
        let free = outline.const_items.iter().filter(|it| it.is_free_value());
        let free = Vec::from_iter(free.map(|it| &text[it.whole.range()]));
        assert_eq!(free, ["const A: u8 = 1;", "static B: u8 = 2;", "const D: u8 = 4;"]);
    }

    #[test]
    fn a_stand_in_comes_of_an_attribute_for_tests_or_on_a_trait() {
        let text = "#[cfg_attr(test, mock)] #[derive(Eq)] struct S; #[cfg_attr(unix, a)] impl S {}
            /// Text.
            #[double] trait T {}";
        let spans = Outline::of(text, Edition::E2021).unwrap().stand_in_attributes;
        let found = Vec::from_iter(spans.iter().map(|span| &text[span.range()]));
        assert_eq!(found, ["#[cfg_attr(test, mock)]", "#[double]"]);
    }

    #[test]
    fn only_a_written_pub_makes_a_module_public() {
        let text = r#"pub mod a; pub(crate) mod b; mod c; include!("d.rs");
            macro_rules! m { ($v:vis) => { $v mod e; pub mod f; } }"#;
        let links = Outline::of(text, Edition::E2021).unwrap().links;
        let private = Vec::from_iter(links.iter().map(|link| link.is_private));
        assert_eq!(private, [false, true, true, false, true, false]);
    }

    #[test]
    fn a_module_that_a_macro_declares_is_linked_under_its_cfg() {
        let text = "macro_rules! one { ($n:ident) => { pub mod inner { #[cfg(a)] mod $n; } } }
            macro_rules! all { ($($n:ident),*) => { $(one!($n);)* } }
            macro_rules! fixed { () => { all!(z); } }
            macro_rules! tests { ($n:ident) => { #[cfg(test)] mod $n; } }
            all!(x, y); fixed!(); tests!(t); other!(w);";
        let outline = Outline::of(text, Edition::E2021).unwrap();
        let on = crate::CfgSet::from_iter([("a".into(), None)]);
        let mut found = Vec::new();
        for link in &outline.links {
            if let crate::LinkTarget::Module(module) = &link.target
                && module.name.len() == 1
            {
                let cfg = module.paths[0].1.as_ref().unwrap();
                assert!(!cfg.holds(&crate::CfgSet::new()));
                let is_test = outline.is_test_only(link.span);
                found.push((&*module.name, link.within.len(), cfg.holds(&on), is_test));
            }
        }
        let in_product = |name| (name, 1, true, false);
        assert_eq!(
            found,
            [in_product("x"), in_product("y"), in_product("z"), ("t", 0, false, true)]
        );
        assert_eq!(
            Vec::from_iter(outline.unexpanded.iter().map(|it| &text[it.range()])),
            ["other!(w)"]
        );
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
