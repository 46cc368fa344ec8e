//! What attributes say about when code is compiled.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use crate::Cfg;

/// The last names of attributes that make a function a test, beside those that end in `_test`.
const TESTS: [&str; 9] = [
    "test",
    "bench",
    "rstest",
    "test_case",
    "test_matrix",
    "quickcheck",
    "proptest",
    "parameterized",
    "gtest",
];

/// Attributes that a copy of their item can do without.
const IDLE: [&str; 6] = ["allow", "doc", "expect", "inline", "must_use", "rustfmt"];
/// Like the idle attributes, these let nothing find their item but by its name.
const INERT: [&str; 2] = ["cfg", "deprecated"];

/// The compiler's own attributes that can stand on or round a function. It refuses a macro of such a
/// name as ambiguous. Any that is missing here is taken for a macro.
#[rustfmt::skip]
const BUILT_IN: [&str; 34] = [
    "allow", "automatically_derived", "cfg", "cold", "coverage", "crate_name", "crate_type", "deny",
    "deprecated", "doc", "expect", "export_name", "feature", "forbid", "ignore", "inline",
    "link_section", "macro_export", "macro_use", "must_use", "no_implicit_prelude", "no_main",
    "no_mangle", "no_std", "path", "recursion_limit", "should_panic", "target_feature",
    "track_caller", "type_length_limit", "unsafe", "used", "warn", "windows_subsystem",
];
/// The compiler ignores the attributes whose paths start with one of these tools.
const TOOLS: [&str; 3] = ["clippy", "diagnostic", "rustfmt"];

/// The paths of those attributes that may be macros, whatever `cfg_attr` they are in. `test` is one.
pub(crate) fn macros_among(attributes: &[Attribute]) -> Vec<String> {
    let mut paths = Vec::new();
    each_applied(attributes, &mut |_, meta| {
        let path = meta.path();
        let known: &[&str] = if path.segments.len() == 1 { &BUILT_IN } else { &TOOLS };
        if !known.iter().any(|name| path.segments[0].ident == name) {
            paths.push(crate::compact(path));
        }
    });
    paths
}

pub(crate) fn are_idle(attributes: &[Attribute]) -> bool {
    are_among(attributes, &IDLE)
}

/// Whether each of these attributes is inert, or is one of the `tolerated`.
pub(crate) fn are_inert(attributes: &[Attribute], tolerated: &[&str]) -> bool {
    are_among(attributes, IDLE.iter().chain(&INERT).chain(tolerated))
}

fn are_among<'a>(
    attributes: &[Attribute],
    names: impl IntoIterator<Item = &'a &'a str> + Clone,
) -> bool {
    let mut firsts = attributes.iter().filter_map(|it| it.path().segments.first());
    firsts.all(|first| names.clone().into_iter().any(|name| first.ident == name))
}

/// Whether these attributes make a function a test: `#[test]`, `#[tokio::test]` and the like.
pub fn is_test(attributes: &[Attribute]) -> bool {
    let mut found = false;
    each_applied(attributes, &mut |_, meta| {
        let name = meta.path().segments.last().map(|last| last.ident.to_string());
        found |= name.is_some_and(|name| TESTS.contains(&&*name) || name.ends_with("_test"));
    });
    found
}

/// Whether these attributes give a function's panics the place of its caller.
pub(crate) fn tracks_caller(attributes: &[Attribute]) -> bool {
    let mut found = false;
    each_applied(attributes, &mut |_, meta| found |= meta.path().is_ident("track_caller"));
    found
}

/// Whether code with these attributes is a test, or is compiled only for tests.
pub fn is_test_only(attributes: &[Attribute]) -> bool {
    is_test(attributes) || condition(attributes).is_some_and(|cfg| cfg.needs_test())
}

/// Whether the attribute is a `cfg_attr` that applies only when tests are built.
pub(crate) fn applies_only_in_tests(attribute: &Attribute) -> bool {
    let mut found = false;
    apply(&attribute.meta, &mut Vec::new(), &mut |guards, _| {
        found |= guards.iter().any(Cfg::needs_test);
    });
    found
}

/// When code with these attributes is compiled; `None` if always, or if that cannot be read.
pub fn condition(attributes: &[Attribute]) -> Option<Cfg> {
    let mut parts = Vec::new();
    each_applied(attributes, &mut |guards, meta| {
        if let Meta::List(list) = meta
            && list.path.is_ident("cfg")
            && let Ok(own) = list.parse_args_with(Punctuated::<Cfg, Token![,]>::parse_terminated)
        {
            let guard = Cfg::all(guards.iter().cloned());
            parts.extend(own.into_iter().map(|own| match guard.clone() {
                Some(guard) => Cfg::Any(vec![guard.negated(), own]),
                None => own,
            }));
        }
    });
    Cfg::all(parts)
}

/// What an attribute says: itself, or all that a `cfg_attr` holds, whatever its predicate.
pub fn applied(attribute: &Attribute) -> Vec<Meta> {
    let mut found = Vec::new();
    apply(&attribute.meta, &mut Vec::new(), &mut |_, meta| found.push(meta.clone()));
    found
}

/// Calls `each` with every attribute, and the predicates of the `cfg_attr`s that it is inside.
pub(crate) fn each_applied(attributes: &[Attribute], each: &mut impl FnMut(&[Cfg], &Meta)) {
    for attribute in attributes {
        apply(&attribute.meta, &mut Vec::new(), each);
    }
}

fn apply(meta: &Meta, guards: &mut Vec<Cfg>, each: &mut impl FnMut(&[Cfg], &Meta)) {
    let arguments = |input: ParseStream<'_>| {
        let (guard, _): (Cfg, Token![,]) = (input.parse()?, input.parse()?);
        Ok((guard, Punctuated::<Meta, Token![,]>::parse_terminated(input)?))
    };
    if let Meta::List(list) = meta
        && list.path.is_ident("cfg_attr")
        && let Ok((guard, applied)) = list.parse_args_with(arguments)
    {
        guards.push(guard);
        applied.iter().for_each(|meta| apply(meta, guards, each));
        guards.pop();
    } else {
        each(guards, meta);
    }
}

/// The kinds of node whose every variant can carry attributes.
pub trait Attributed {
    fn attributes(&self) -> &[Attribute];
}

macro_rules! attributed {
    ($node:ident: $($variant:ident)*) => {
        impl Attributed for syn::$node {
            fn attributes(&self) -> &[Attribute] {
                match self {
                    $(Self::$variant(node) => &node.attrs,)*
                    _ => &[],
                }
            }
        }
    };
}

attributed!(Item: Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait TraitAlias
    Type Union Use);
attributed!(ImplItem: Const Fn Type Macro);
attributed!(TraitItem: Const Fn Type Macro);
attributed!(Expr: Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field
    ForLoop Group If Index Infer Let Lit Loop Macro Match MethodCall Paren Path Range RawAddr
    Reference Repeat Return Struct Try TryBlock Tuple Unary Unsafe While Yield);

impl Attributed for syn::Stmt {
    fn attributes(&self) -> &[Attribute] {
        match self {
            Self::Local(local) => &local.attrs,
            Self::Item(item) => item.attributes(),
            Self::Expr(expression, _) => expression.attributes(),
            Self::Macro(call) => &call.attrs,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test_only(attributes: &str) -> bool {
        let item: syn::Item = syn::parse_str(&format!("{attributes} fn f() {{}}")).unwrap();
        is_test_only(item.attributes())
    }

    #[test]
    fn every_spelling_of_test_only_is_known() {
        for attributes in [
            "#[test]",
            "#[tokio::test(start_paused = true)]",
            "#[wasm_bindgen_test]",
            "#[cfg_attr(unix, inline, test)]",
            "#[cfg(test,)]",
            "#[cfg(unix)] #[cfg(test)]",
            "#[cfg(all(unix, any(test, doctest)))]",
            "#[cfg(not(any(not(test), miri)))]",
            "#[cfg_attr(not(test), cfg(false))]",
        ] {
            assert!(test_only(attributes), "{attributes}");
        }
    }

    #[test]
    fn code_that_a_product_can_hold_is_not_test_only() {
        for attributes in [
            "#[inline]",
            "#[cfg(not(test))]",
            "#[cfg(any(test, unix))]",
            "#[cfg(feature = \"test\")]",
            "#[cfg(false)]",
            "#[cfg_attr(test, derive(Debug))]",
            "#[cfg_attr(unix, cfg(test))]",
        ] {
            assert!(!test_only(attributes), "{attributes}");
        }
    }
}
