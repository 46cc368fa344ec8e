//! Puts code on one line, so that a copy of it moves no line of the original.

use proc_macro2::{Literal, TokenStream, TokenTree};

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Flat {
    pub(crate) text: String,
    /// The offsets in `text` at which the code had a line break.
    pub(crate) breaks: Vec<usize>,
}

/// Drops comments and line breaks, and keeps the other spacing, which `stringify!` can see.
/// Code that does not lex comes back as it is, for the compiler to refuse.
pub(crate) fn flatten(code: &str) -> Flat {
    let one_line = !code.contains('\n') && !code.contains("//");
    let Some(tokens) = (!one_line).then(|| code.parse().ok()).flatten() else {
        return Flat { text: code.replace('\n', " "), breaks: Vec::new() };
    };
    let mut copier = Copier { code, copied: 0, flat: Flat::default() };
    copier.stream(tokens);
    copier.flat
}

struct Copier<'a> {
    code: &'a str,
    copied: usize,
    flat: Flat,
}

impl Copier<'_> {
    fn stream(&mut self, tokens: TokenStream) {
        for token in tokens {
            let range = token.span().byte_range();
            let text = &self.code[range.clone()];
            match token {
                // A doc comment lexes as an attribute.
                _ if text.starts_with("//") || text.starts_with("/*") => {}
                TokenTree::Group(group) => {
                    self.token(range.start, range.start + 1, &text[..1]);
                    self.stream(group.stream());
                    self.token(range.end - 1, range.end, &text[text.len() - 1..]);
                }
                TokenTree::Literal(_) if text.contains('\n') => {
                    self.token(range.start, range.end, &escaped(text));
                }
                _ => self.token(range.start, range.end, text),
            }
        }
    }

    fn token(&mut self, start: usize, end: usize, text: &str) {
        if start > self.copied {
            self.flat.text.push(' ');
        }
        self.note_breaks(start);
        self.flat.text.push_str(text);
        self.note_breaks(end);
    }

    fn note_breaks(&mut self, up_to: usize) {
        let passed = self.code[self.copied..up_to].matches('\n');
        self.flat.breaks.extend(passed.map(|_| self.flat.text.len()));
        self.copied = up_to;
    }
}

/// A string literal that spans lines, written with escapes.
fn escaped(literal: &str) -> String {
    match syn::parse_str(&literal.replace("\r\n", "\n")) {
        Ok(syn::Lit::Str(text)) => Literal::string(&text.value()).to_string(),
        Ok(syn::Lit::ByteStr(bytes)) => Literal::byte_string(&bytes.value()).to_string(),
        Ok(syn::Lit::CStr(text)) => Literal::c_string(&text.value()).to_string(),
        _ => literal.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_comments_and_keeps_spacing() {
        let flat = flatten("f(a>1, // why\r\n  /// doc\n  &'a b) /* x */");
        assert_eq!(flat.text, "f(a>1, &'a b)");
        assert_eq!(flat.breaks, [7, 7]);
        assert_eq!(flatten("a // b").text, "a");
        assert_eq!(flatten("/** doc */\nf(\"/*\", r\"a\")").text, " f(\"/*\", r\"a\")");
        assert_eq!(flatten("a  +  b").text, "a  +  b");
    }

    #[test]
    fn escapes_line_breaks_in_literals() {
        assert_eq!(flatten("\"a\r\nb\\\n   c\"").text, r#""a\nbc""#);
        assert_eq!(flatten("r#\"\\\n\"\"#").text, r#""\\\n\"""#);
        assert_eq!(flatten("b\"a\nb\"").text, r#"b"a\nb""#);
        assert_eq!(flatten("c\"a\nb\"").text, r#"c"a\nb""#);
    }

    #[test]
    fn code_that_does_not_lex_still_takes_one_line() {
        assert_eq!(flatten("(a\nb").text, "(a b");
    }
}
