//! Code as its tokens, so that formatting and comments make no difference.

use proc_macro2::{TokenStream, TokenTree};
use redden_syntax::{Edition, brackets, parse_fragment};

/// One spelling for all ways to format `text`. Mutant ids hash it, so it never changes.
/// Without an edition it is not Rust, and only its white space goes.
pub(crate) fn normal(text: &str, edition: impl Into<Option<Edition>>) -> String {
    let Some(Ok(tokens)) =
        edition.into().map(|edition| parse_fragment::<TokenStream>(text, edition))
    else {
        return text.split_whitespace().collect();
    };
    let mut out = String::new();
    write_normal(tokens, &mut out);
    out
}

fn write_normal(tokens: TokenStream, out: &mut String) {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(punct) => match (punct.as_char(), tokens.peek()) {
                ('#', Some(next)) if is_doc(next) => drop(tokens.next()),
                // rustfmt adds and removes the last comma of a list, and that after a block.
                (',', None) => {}
                (',', _) if out.ends_with('}') => {}
                (sign, _) => out.push(sign),
            },
            TokenTree::Group(group) => {
                let (open, close) = brackets(group.delimiter());
                out.push_str(open);
                write_normal(group.stream(), out);
                out.push_str(close);
            }
            word => {
                out.push_str(&word.to_string().replace("\r\n", "\n"));
                out.push(' ');
            }
        }
    }
}

fn is_doc(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if matches!(
        group.stream().into_iter().next(), Some(TokenTree::Ident(name)) if name == "doc"
    ))
}

/// Code on one line and cut short, for a mutant's name.
pub(crate) fn brief(text: &str) -> String {
    const WIDTH: usize = 60;
    let mut line = String::new();
    for word in text.split_whitespace() {
        let hugs = line.is_empty() || line.ends_with('(') || word.starts_with([')', '?']);
        let chained = word.starts_with('.') && !word.starts_with("..");
        if !hugs && !chained {
            line.push(' ');
        }
        line.extend(word.chars().take(WIDTH + 1));
        if let Some((cut, _)) = line.char_indices().nth(WIDTH) {
            line.truncate(cut);
            return line + "...";
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_and_comments_are_not_tokens() {
        let normal = |text| normal(text, Edition::E2021);
        assert_eq!(normal("f(a,b) // c"), normal("/// d\nf(\r\n  a,\n  b,\n)"));
        assert_eq!(normal("A => {}, B => 1"), normal("A => {} B => 1,"));
        assert_eq!(normal("let x = [1, 'a'];"), "let x =[1 ,'a' ];");
        assert_ne!(normal("\"a b\""), normal("\"a  b\""));
        assert_ne!(normal("#[cfg(a)] f"), normal("f"));
        assert_eq!(normal("f( a"), "f(a");
        assert_eq!(normal("{} a, \"b\r\nc\""), "{}a ,\"b\nc\" ");
    }

    #[test]
    fn a_name_gets_one_short_line() {
        assert_eq!(brief("a\n    .b(\n  c\n)\n? .. d"), "a.b(c)? .. d");
        assert_eq!(brief("a b? .c..d e.."), "a b?.c..d e..");
        assert_eq!(brief(&"é".repeat(60)), "é".repeat(60));
        assert_eq!(brief(&"é".repeat(61)), "é".repeat(60) + "...");
    }
}
