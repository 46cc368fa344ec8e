//! Matches a macro's arguments against a rule.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

use super::pattern::{Pattern, Repetition, variables};

/// rustc takes each of these as one token.
const JOINED_SIGNS: [&str; 25] = [
    "::", "->", "=>", "<-", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "+=", "-=", "*=", "/=",
    "%=", "^=", "&=", "|=", "<<=", ">>=", "..", "...", "..=",
];

pub(super) type Bindings = HashMap<String, Binding>;

pub(super) enum Binding {
    Tokens(Vec<TokenTree>),
    /// One for each round of a repetition.
    Repeated(Vec<Binding>),
}

/// `None` unless the patterns take all the arguments.
pub(super) fn bind(patterns: &[Pattern], arguments: TokenStream) -> Option<Bindings> {
    let all = |input: ParseStream<'_>| sequence(patterns, input).ok_or_else(|| input.error(""));
    all.parse2(arguments).ok()
}

fn sequence(patterns: &[Pattern], input: ParseStream<'_>) -> Option<Bindings> {
    let mut bindings = Bindings::new();
    for pattern in patterns {
        match pattern {
            Pattern::Token(wanted) => expect(wanted, input)?,
            Pattern::Group(wanted, body) => match input.parse().ok()? {
                TokenTree::Group(group) if group.delimiter() == wanted.delimiter() => {
                    bindings.extend(bind(body, group.stream())?);
                }
                _ => return None,
            },
            Pattern::Variable(name, kind) => {
                let tokens = fragment(kind.as_deref()?, input)?;
                bindings.insert(name.to_string(), Binding::Tokens(tokens));
            }
            Pattern::Repetition(repetition) => bindings.extend(repeat(repetition, input)?),
        }
    }
    Some(bindings)
}

fn expect(wanted: &TokenTree, input: ParseStream<'_>) -> Option<()> {
    let found: TokenTree = input.parse().ok()?;
    let is_same = !matches!(found, TokenTree::Group(_)) && found.to_string() == wanted.to_string();
    is_same.then_some(())
}

fn repeat(repetition: &Repetition, input: ParseStream<'_>) -> Option<Bindings> {
    let mut rounds = Vec::new();
    while !input.is_empty() && (rounds.is_empty() || repetition.count != '?') {
        let ahead = input.fork();
        let separator = if rounds.is_empty() { &[][..] } else { &repetition.separator };
        if !separator.iter().all(|token| expect(token, &ahead).is_some()) {
            break;
        }
        match sequence(&repetition.body, &ahead) {
            Some(round) if ahead.cursor() != input.cursor() => rounds.push(round),
            _ => break,
        }
        input.advance_to(&ahead);
    }
    if rounds.is_empty() && repetition.count == '+' {
        return None;
    }
    let gather = |name: String| {
        let each = rounds.iter_mut().filter_map(|round| round.remove(&name)).collect();
        (name, Binding::Repeated(each))
    };
    Some(variables(&repetition.body).into_iter().map(gather).collect())
}

fn fragment(kind: &str, input: ParseStream<'_>) -> Option<Vec<TokenTree>> {
    match kind {
        "tt" => token_tree(input),
        "ident" => match input.parse().ok()? {
            TokenTree::Ident(name) if name != "_" => Some(vec![name.into()]),
            _ => None,
        },
        "lifetime" if input.peek(syn::Lifetime) => token_tree(input),
        _ => {
            let ahead = input.fork();
            skip_fragment(kind, &ahead).ok()?;
            let mut tokens = TokenStream::new();
            while input.cursor() < ahead.cursor() {
                tokens.extend([input.parse::<TokenTree>().ok()?]);
            }
            // As in rustc, a fragment that is passed on to another macro stays one token.
            let whole = Group::new(Delimiter::None, tokens);
            (input.cursor() == ahead.cursor()).then(|| vec![whole.into()])
        }
    }
}

fn skip_fragment(kind: &str, input: ParseStream<'_>) -> syn::Result<()> {
    match kind {
        "item" => input.parse::<syn::Item>().map(drop),
        "stmt" if input.fork().parse::<syn::Item>().is_ok() => skip_fragment("item", input),
        "expr" | "expr_2021" | "stmt" => input.parse::<syn::Expr>().map(drop),
        "block" => input.parse::<syn::Block>().map(drop),
        "ty" => input.parse::<syn::Type>().map(drop),
        "path" => input.parse::<syn::Path>().map(drop),
        "pat" => syn::Pat::parse_multi_with_leading_vert(input).map(drop),
        "pat_param" => syn::Pat::parse_single(input).map(drop),
        "meta" => input.parse::<syn::Meta>().map(drop),
        "literal" => input.parse::<syn::Lit>().map(drop),
        "vis" => input.parse::<syn::Visibility>().map(drop),
        _ => Err(input.error("no such kind of fragment")),
    }
}

fn token_tree(input: ParseStream<'_>) -> Option<Vec<TokenTree>> {
    let mut tokens = vec![input.parse().ok()?];
    let mut signs = String::new();
    while let Some(TokenTree::Punct(last)) = tokens.last()
        && last.spacing() == Spacing::Joint
    {
        signs.push(last.as_char());
        let joins = |next| JOINED_SIGNS.contains(&&*format!("{signs}{next}"));
        if signs != "'" && !input.cursor().punct().is_some_and(|(next, _)| joins(next)) {
            break;
        }
        tokens.push(input.parse().ok()?);
    }
    Some(tokens)
}
