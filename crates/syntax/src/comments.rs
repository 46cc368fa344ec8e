//! The comments of a file, which the parser throws away.

use proc_macro2::{TokenStream, TokenTree};
use redden_model::Span;

use crate::parse::lex;

/// Every comment, doc comments too, without its line break. None if the text does not lex.
pub fn comments(text: &str) -> Vec<Span> {
    let Ok(tokens) = lex(text) else { return Vec::new() };
    let mut literals = Vec::new();
    find_literals(tokens, text, &mut literals);
    let mut comments = Vec::new();
    let mut at = 0;
    for literal in literals.into_iter().chain([Span::new(text.len(), text.len())]) {
        while let Some(start) = text[at..literal.start].find('/').map(|found| at + found) {
            at = start + length(&text[start..literal.start]);
            comments.extend((at > start + 1).then_some(Span::new(start, at)));
        }
        at = literal.end;
    }
    comments
}

fn find_literals(tokens: TokenStream, text: &str, literals: &mut Vec<Span>) {
    for token in tokens {
        let span = Span::from(token.span().byte_range());
        match token {
            // A doc comment lexes as an attribute that holds a literal.
            _ if text[span.start..].starts_with('/') => {}
            TokenTree::Group(group) => find_literals(group.stream(), text, literals),
            TokenTree::Literal(_) => literals.push(span),
            _ => {}
        }
    }
}

/// Of the comment that `text` starts with; 1 for a lone slash.
fn length(text: &str) -> usize {
    if text.starts_with("//") {
        return text.lines().next().map_or(0, str::len);
    }
    let mut depth = 0;
    let mut at = 0;
    loop {
        match text.as_bytes().get(at..at + 2) {
            Some(b"/*") => (depth, at) = (depth + 1, at + 2),
            Some(b"*/") => (depth, at) = (depth - 1, at + 2),
            Some(_) => at += 1,
            None => return text.len(),
        }
        if depth == 0 {
            return at;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slashes_in_literals_and_divisions_are_no_comments() {
        let text = "/// doc \"é\"\r\nfn f() { \"// no\"; a / '/' /* a /* b */ */ } // end";
        let found: Vec<_> = comments(text).iter().map(|span| &text[span.range()]).collect();
        assert_eq!(found, ["/// doc \"é\"", "/* a /* b */ */", "// end"]);
    }
}
