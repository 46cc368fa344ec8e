//! The other files that a file names.

use proc_macro2::{TokenStream, TokenTree};
use redden_model::Span;
use syn::{Expr, ExprLit, Lit, LitStr, Meta};

use crate::attributes::each_applied;
use crate::tokens::{before, flattened, is_punct, is_word, listed};
use crate::{Cfg, module_name};

/// A `mod name;` or an `include!`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub span: Span,
    /// The inline modules that enclose it, outermost first.
    pub within: Vec<Module>,
    pub target: LinkTarget,
    /// It is a `mod` that is not plainly `pub`.
    pub is_private: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LinkTarget {
    Module(Module),
    /// Relative to the file that includes it.
    Include(String),
    /// Relative to the package's folder: `concat!(env!("CARGO_MANIFEST_DIR"), ..)`.
    IncludeFromPackage(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Module {
    pub name: String,
    /// Each value that its `#[path]` can have, and when. `None` is the place that its name gives.
    pub paths: Vec<(Option<String>, Option<Cfg>)>,
}

impl Module {
    pub(crate) fn of(item: &syn::ItemMod) -> Self {
        let mut paths = Vec::new();
        let mut earlier = Vec::new();
        let mut settled = false;
        each_applied(&item.attrs, &mut |guards, meta| {
            if let Meta::NameValue(pair) = meta
                && pair.path.is_ident("path")
                && let Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) = &pair.value
                && !settled
            {
                paths.push((Some(path.value()), Cfg::all(earlier.iter().chain(guards).cloned())));
                earlier.extend(Cfg::all(guards.iter().cloned()).map(Cfg::negated));
                settled = guards.is_empty();
            }
        });
        if !settled {
            paths.push((None, Cfg::all(earlier)));
        }
        Self { name: module_name(item), paths }
    }
}

impl LinkTarget {
    /// What an `include!` reads, if its path is written out.
    pub(crate) fn included_by(call: &syn::Macro) -> Option<Self> {
        if call.path.segments.last()?.ident != "include" {
            return None;
        }
        match strings(call.tokens.clone()).as_slice() {
            [variable, rest @ ..] if variable == "CARGO_MANIFEST_DIR" => {
                Some(Self::IncludeFromPackage(rest.concat().trim_start_matches('/').to_owned()))
            }
            [path] if is_string(&call.tokens) => Some(Self::Include(path.clone())),
            _ => None,
        }
    }
}

/// Adds the path that each `include_str!` and `include_bytes!` reads, wherever it stands.
pub(crate) fn find_included_text(stream: TokenStream, names: &mut Vec<Option<String>>) {
    let tokens = listed(stream);
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else {
            continue;
        };
        if is_punct(before(&tokens, at, 1), '!')
            && is_word(before(&tokens, at, 2), &["include_str", "include_bytes"])
        {
            names.push(written_path(group.stream()));
        } else {
            find_included_text(group.stream(), names);
        }
    }
}

fn written_path(arguments: TokenStream) -> Option<String> {
    let is_whole = is_string(&arguments);
    let mut tokens = listed(arguments);
    if let [.., name, _, TokenTree::Group(parts)] = tokens.as_slice()
        && is_word(Some(name), &["concat"])
    {
        tokens = listed(parts.stream());
    }
    tokens.pop_if(|last| is_punct(Some(last), ','));
    let end = syn::parse2::<LitStr>(tokens.pop()?.into()).ok()?.value().replace('\\', "/");
    if is_whole { Some(end) } else { end.rfind('/').map(|at| end[at..].to_owned()) }
}

fn is_string(arguments: &TokenStream) -> bool {
    matches!(arguments.clone().into_iter().next(), Some(TokenTree::Literal(_)))
}

fn strings(stream: TokenStream) -> Vec<String> {
    let literals = flattened(stream).into_iter().map(|leaf| syn::parse2::<LitStr>(leaf.into()));
    literals.flatten().map(|text| text.value()).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Edition, Outline};

    #[test]
    fn included_text_is_found_in_attributes_and_macro_arguments() {
        let text = r#"#![doc = include_str!("../README.md")]
            fn f() {
                assert!(include_bytes!("lib.rs",).is_empty());
                include_str!(concat!(env!("OUT_DIR"), "/made.txt"));
                include_str!(concat!("src/", stringify!(x), ".rs"));
                include_str!(file!());
            }"#;
        let found = Outline::of(text, Edition::E2021).unwrap().included_text;
        let found: Vec<_> = found.iter().map(Option::as_deref).collect();
        assert_eq!(found, [Some("../README.md"), Some("lib.rs"), Some("/made.txt"), None, None]);
    }
}
