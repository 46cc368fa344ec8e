//! The largest input that is parsed. Parsing and walking a tree recurse, so depth is measured first.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use crate::tokens::{angle_step, before, is_group, is_ident, is_joint, is_punct, is_word, listed};

/// Bytes in one file.
pub const MAX_BYTES: usize = 8 << 20;
/// Brackets inside one another.
pub const MAX_NESTING: usize = 256;
/// Operators, calls and branches chained in one expression or type, with those that enclose it.
pub const MAX_CHAIN: usize = 4096;

pub(crate) fn check_depth(stream: &TokenStream) -> syn::Result<()> {
    depth(stream.clone(), 0).map(drop)
}

/// An upper bound on the depth of the tree that these tokens parse to.
fn depth(stream: TokenStream, nesting: usize) -> syn::Result<usize> {
    let tokens = listed(stream);
    let mut chain = Chain::default();
    let mut deepest = 0;
    for (at, token) in tokens.iter().enumerate() {
        chain.advance(&tokens, at);
        if let TokenTree::Group(group) = token {
            if nesting == MAX_NESTING {
                return Err(too_deep(group.span_open(), "brackets nest", MAX_NESTING));
            }
            chain.inner = chain.inner.max(depth(group.stream(), nesting + 1)?);
        }
        deepest = deepest.max(chain.links + chain.inner);
        if deepest > MAX_CHAIN {
            return Err(too_deep(token.span(), "operators chain", MAX_CHAIN));
        }
    }
    Ok(deepest)
}

fn too_deep(place: Span, what: &str, limit: usize) -> syn::Error {
    syn::Error::new(place, format!("{what} deeper than the limit of {limit}"))
}

/// The tokens since the last point at which the tree is certainly back at this level.
#[derive(Default)]
struct Chain {
    links: usize,
    /// The depth of the deepest brackets among them.
    inner: usize,
    /// A comma between `<` and `>`, or among a closure's parameters, ends nothing.
    open_angles: usize,
    in_parameters: bool,
}

impl Chain {
    fn advance(&mut self, tokens: &[TokenTree], at: usize) {
        let token = tokens.get(at);
        let previous = before(tokens, at, 1);
        let after_block = is_group(previous, Delimiter::Brace)
            && (is_punct(token, '#') || is_ident(token) && !is_word(token, &["else", "as"]));
        if after_block
            || is_punct(token, ';')
            || is_punct(token, '>') && is_joint(previous, '=')
            || is_punct(token, ',') && self.open_angles == 0 && !self.in_parameters
        {
            *self = Self::default();
            return;
        }
        let shifts = is_joint(token, '<') && is_punct(tokens.get(at + 1), '<')
            || is_punct(token, '<') && is_joint(previous, '<');
        if !shifts {
            self.open_angles = (self.open_angles).saturating_add_signed(angle_step(tokens, at));
        }
        if is_punct(token, '|') {
            let after_operand = !matches!(previous, None | Some(TokenTree::Punct(_)))
                && !is_word(previous, &["move", "async", "return", "break"]);
            let is_or = is_joint(previous, '|') && !is_ident(tokens.get(at + 1));
            self.in_parameters = !self.in_parameters && !after_operand && !is_or;
        }
        self.links += usize::from(deepens(tokens, at));
    }
}

fn deepens(tokens: &[TokenTree], at: usize) -> bool {
    let in_attribute = |distance| is_punct(before(tokens, at, distance), '#');
    match &tokens[at] {
        TokenTree::Literal(_) => false,
        TokenTree::Ident(_) => is_word(
            tokens.get(at),
            &["return", "break", "yield", "become", "box", "as", "if", "match", "while", "for"],
        ),
        TokenTree::Punct(_) => !in_attribute(0) && !in_attribute(1),
        TokenTree::Group(_) => !in_attribute(1) && !in_attribute(2),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edition, Outline, on_big_stack};

    fn outline(body: &str) -> Result<(), String> {
        let text = format!("fn f() {{ {body} }}");
        let outline = on_big_stack(|| Outline::of(&text, Edition::E2021));
        outline.map(drop).map_err(|error| error.to_string())
    }

    fn chains(length: usize) -> [String; 9] {
        let times = |piece: &str, tokens: usize| piece.repeat(length / tokens);
        [
            format!("{}x", times("!", 1)),
            format!("{}x", times("x = ", 1)),
            format!("{}x", times("1 + ", 1)),
            format!("{}x", times("return ", 1)),
            format!("{}x", times("|a, b| ", 3)),
            format!("x{}", times(".f()", 2)),
            format!("{}{{}}", times("if x {} else ", 2)),
            format!("let x: {}u8;", times("&", 1)),
            format!("let x: {}u8{};", times("A<u8, ", 3), times(">", 3)),
        ]
    }

    #[test]
    fn the_longest_chains_fit_the_stack() {
        for chain in chains(MAX_CHAIN - 8) {
            assert_eq!(outline(&chain), Ok(()), "{}", &chain[..20]);
        }
    }

    #[test]
    fn longer_chains_are_refused() {
        let refusal = "line 1: operators chain deeper than the limit of 4096";
        for chain in chains(MAX_CHAIN + 8) {
            assert_eq!(outline(&chain), Err(refusal.into()), "{}", &chain[..20]);
        }
    }

    #[test]
    fn nesting_is_refused_just_past_the_limit() {
        let nested = |depth| outline(&format!("{}1{}", "(".repeat(depth), ")".repeat(depth)));
        let refusal = Err("line 1: brackets nest deeper than the limit of 256".to_owned());
        assert_eq!(nested(MAX_NESTING - 1), Ok(()));
        assert_eq!(nested(MAX_NESTING), refusal);
        assert_eq!(nested(100_000), refusal);
    }

    #[test]
    fn long_flat_code_is_not_deep() {
        let many = |piece: &str| piece.repeat(MAX_CHAIN + 1);
        for flat in [
            many("x += 1;"),
            many("#[a] fn g() {}"),
            many("/// A line.\n") + "fn g() {}",
            format!("[{}]", many("A << 1 | 2,")),
            format!("match x {{ {} }}", many("1 | 2 => {}")),
        ] {
            assert_eq!(outline(&flat), Ok(()), "{}", &flat[..20]);
        }
    }

    #[test]
    fn a_large_file_is_refused_unread() {
        let refusal = "line 1: the file is larger than the limit of 8 MiB";
        assert_eq!(outline(&"(".repeat(MAX_BYTES)), Err(refusal.into()));
    }
}
