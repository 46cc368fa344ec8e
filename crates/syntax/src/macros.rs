//! The code inside macros, where it is plain Rust.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use redden_model::Span;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Block, Stmt, Token};

use crate::tokens::{is_group, is_punct, is_word, listed, rewrite, word};
use crate::{Cfg, condition, span};

/// Stands for the `$` of a macro's variable in the identifier that replaces it.
pub(crate) const DOLLAR: &str = "__dollar_";

/// Macros that declare no variable, and leave no temporaries but those of their arguments.
#[rustfmt::skip]
pub const STANDARD_MACROS: [&str; 15] = [
    "assert", "assert_eq", "assert_ne", "cfg", "debug_assert", "debug_assert_eq", "format", "matches",
    "panic", "println", "todo", "unreachable", "vec", "write", "writeln",
];

pub fn is_standard_macro(call: &syn::Macro) -> bool {
    STANDARD_MACROS.iter().any(|name| call.path.is_ident(name))
}

/// Makes each `$name` one identifier that spans both tokens.
pub(crate) fn join_variables(stream: TokenStream) -> TokenStream {
    rewrite(stream, &|tokens| {
        let mut joined: Vec<TokenTree> = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            if let TokenTree::Ident(name) = token
                && let Some(dollar) = joined.pop_if(|last| is_punct(Some(last), '$'))
            {
                let both = dollar.span().join(name.span()).unwrap_or(name.span());
                let text = format!("{DOLLAR}{}", syn::ext::IdentExt::unraw(name));
                let items = ["fn", "struct", "enum", "static", "trait", "mod", "type"];
                let is_visibility = is_word(tokens.get(at + 1), &items);
                joined.push(word(if is_visibility { "pub" } else { &text }, both));
            } else {
                joined.push(token.clone());
            }
        }
        joined
    })
}

/// The statements of each rule of a `macro_rules!` whose transcriber parses as statements or items.
///
/// A repetition of whole items or statements at the top of a transcriber is read once.
pub fn rule_bodies(item: &syn::ItemMacro) -> Vec<Vec<Stmt>> {
    if !item.mac.path.is_ident("macro_rules") {
        return Vec::new();
    }
    let bodies = transcribers(join_variables(item.mac.tokens.clone())).into_iter();
    bodies.filter_map(|body| Block::parse_within.parse2(unrepeated(body)).ok()).collect()
}

/// The right side of each rule.
pub(crate) fn transcribers(rules: TokenStream) -> Vec<TokenStream> {
    let right_side = |pair: &[TokenTree]| match pair {
        [arrow, TokenTree::Group(body)] if is_punct(Some(arrow), '>') => Some(body.stream()),
        _ => None,
    };
    listed(rules).windows(2).filter_map(right_side).collect()
}

fn unrepeated(stream: TokenStream) -> TokenStream {
    let tokens = listed(stream);
    let mut once = TokenStream::new();
    let mut rest = tokens.as_slice();
    while let Some(first) = rest.first() {
        if let [_, TokenTree::Group(group), count, after @ ..] = rest
            && is_punct(Some(first), '$')
            && "*+?".chars().any(|sign| is_punct(Some(count), sign))
            && let inner = listed(unrepeated(group.stream()))
            && let is_attribute = matches!(&inner[..], [sign, _] if is_punct(Some(sign), '#'))
            && (is_attribute
                || is_punct(inner.last(), ';')
                || is_group(inner.last(), Delimiter::Brace))
        {
            // An item that began inside the repetition would have a span with half a bracket.
            if !is_attribute {
                once.extend(inner);
            }
            rest = after;
        } else {
            once.extend([first.clone()]);
            rest = &rest[1..];
        }
    }
    once
}

/// The last name of the macro that is called.
pub(crate) fn macro_name(call: &syn::Macro) -> String {
    crate::names::last_name(&call.path)
}

/// Code that a macro passes on as it is.
#[derive(Debug, Clone)]
pub struct Branch {
    pub span: Span,
    /// When it is compiled, if the macro is one whose meaning is known.
    pub cfg: Option<Cfg>,
    pub statements: Vec<Stmt>,
}

/// The branches of a `cfg_if!` or a `cfg_select!`; none for any other macro.
pub fn branches(call: &syn::Macro) -> Vec<Branch> {
    let parser = match call.path.segments.last() {
        Some(last) if last.ident == "cfg_select" => select_arms,
        _ if is_word(call.tokens.clone().into_iter().next().as_ref(), &["if"]) => if_arms,
        _ => return Vec::new(),
    };
    let mut earlier = Vec::new();
    let arms = call.parse_body_with(parser).unwrap_or_default();
    let branch = |(own, span, body): Arm| {
        let cfg = Cfg::all(earlier.iter().cloned().chain(own.clone()));
        earlier.extend(own.map(Cfg::negated));
        let statements = Block::parse_within.parse2(body).unwrap_or_default();
        Branch { span, cfg, statements }
    };
    arms.into_iter().map(branch).collect()
}

/// What a macro that stands where an item does passes on: its [`branches`], or else its
/// arguments if they are all items, as in `cfg_unix! { mod pipe; }`.
pub fn item_bodies(call: &syn::Macro) -> Vec<Branch> {
    let known = branches(call);
    if !known.is_empty() {
        return known;
    }
    let file = call.parse_body::<syn::File>().into_iter();
    file.map(|file| Branch {
        span: call.delimiter.span().join().byte_range().into(),
        cfg: condition(&file.attrs),
        statements: file.items.into_iter().map(Stmt::Item).collect(),
    })
    .collect()
}

type Arm = (Option<Cfg>, Span, TokenStream);

fn if_arms(input: ParseStream<'_>) -> syn::Result<Vec<Arm>> {
    let mut arms = Vec::new();
    while !input.is_empty() {
        input.parse::<Option<Token![else]>>()?;
        let asks = input.parse::<Option<Token![if]>>()?.is_some();
        let attributes = input.call(Attribute::parse_outer)?;
        let cfg = condition(&attributes);
        if asks && !attributes.iter().any(|it| it.path().is_ident("cfg")) {
            return Err(input.error("the condition is no cfg"));
        }
        let body: proc_macro2::Group = input.parse()?;
        arms.push((cfg, span(&body), body.stream()));
    }
    Ok(arms)
}

fn select_arms(input: ParseStream<'_>) -> syn::Result<Vec<Arm>> {
    let mut arms = Vec::new();
    while !input.is_empty() {
        let cfg = match input.parse::<Option<Token![_]>>()? {
            Some(_) => None,
            None => Some(input.parse()?),
        };
        input.parse::<Token![=>]>()?;
        if input.peek(syn::token::Brace) {
            let body: proc_macro2::Group = input.parse()?;
            arms.push((cfg, span(&body), body.stream()));
        } else {
            let value: syn::Expr = input.parse()?;
            arms.push((cfg, span(&value), quote::ToTokens::into_token_stream(value)));
        }
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(arms)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edition, parse_fragment};

    #[test]
    fn only_transcribers_that_are_plain_rust_are_read() {
        let text = "macro_rules! m {
            ($n:expr) => { let x = $n; x * 2 };
            ($($n:expr),*) => { 0 $(+ $n)* };
            ($($t:ty)*) => ($( impl A for $t {} )*);
            ($(#[$a:meta])* $v:vis $f:ident) => { $(#[$a])* $v fn $f() {} }
        }";
        let item = parse_fragment(text, Edition::E2021).unwrap();
        let texts = |body: &Vec<Stmt>| body.iter().map(|s| &text[span(s).range()]).collect();
        let bodies: Vec<Vec<&str>> = rule_bodies(&item).iter().map(texts).collect();
        let expected = [&["let x = $n;", "x * 2"][..], &["impl A for $t {}"], &["$v fn $f() {}"]];
        assert_eq!(bodies, expected);
    }

    #[test]
    fn a_branch_holds_only_if_no_earlier_one_does() {
        let cfg = |text| Some(syn::parse_str::<Cfg>(text).unwrap());
        for text in [
            "cfg_if! { if #[cfg(a)] { mod a; } else if #[cfg(b)] { f() } else { mod c; } }",
            "std::cfg_select! { a => { mod a; } b => f(), _ => { mod c; } }",
        ] {
            let found = branches(&syn::parse_str(text).unwrap());
            assert!(found.iter().all(|branch| branch.statements.len() == 1));
            let found: Vec<_> = found.into_iter().map(|branch| branch.cfg).collect();
            assert_eq!(found, [cfg("a"), cfg("all(not(a), b)"), cfg("all(not(a), not(b))")]);
        }
    }
}
