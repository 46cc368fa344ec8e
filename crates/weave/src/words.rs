//! The names in a text or in a macro's arguments.

use proc_macro2::{TokenStream, TokenTree};

/// Names and numbers, also those inside strings, where a format string may use them.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// What follows the first `word` in `text`, from its next sign or word on.
pub(crate) fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let mut parts = text.match_indices(word).map(|(at, _)| (&text[..at], &text[at + word.len()..]));
    let whole = parts
        .find(|(before, after)| !before.ends_with(is_in_word) && !after.starts_with(is_in_word));
    whole.map(|(_, after)| after.trim_start())
}

/// The words that `before` has more often than `after`.
pub(crate) fn lost_words<'a>(before: &'a str, after: &str) -> Vec<&'a str> {
    let mut lost = Vec::from_iter(words(before));
    for word in words(after) {
        if let Some(at) = lost.iter().position(|&it| it == word) {
            lost.swap_remove(at);
        }
    }
    lost
}

/// A token and the offset at which it starts. A group is its opening bracket, then its tokens.
pub(crate) struct Token {
    pub(crate) text: String,
    pub(crate) start: usize,
    /// For a group, the offset after its closing bracket.
    pub(crate) end: usize,
}

pub(crate) fn tokens(stream: TokenStream) -> Vec<Token> {
    let mut flat = Vec::new();
    let mut open = vec![stream.into_iter()];
    while let Some(stream) = open.last_mut() {
        let Some(token) = stream.next() else {
            open.pop();
            continue;
        };
        let text = match &token {
            TokenTree::Group(group) => {
                open.push(group.stream().into_iter());
                redden_syntax::brackets(group.delimiter()).0.into()
            }
            other => other.to_string(),
        };
        let range = token.span().byte_range();
        flat.push(Token { text, start: range.start, end: range.end });
    }
    flat
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_lost_as_often_as_it_goes() {
        assert_eq!(lost_words("a_1 + f(a_1, \"{b}\")", "f(a_1) + c"), ["a_1", "b"]);
    }

    #[test]
    fn a_part_of_a_word_is_not_that_word() {
        assert_eq!(after_word("ab ba a .c a", "a"), Some(".c a"));
        assert_eq!(after_word("ab", "a"), None);
    }

    #[test]
    fn a_group_comes_before_its_tokens_and_spans_them() {
        let flat = tokens("f(a[{}]) b".parse().unwrap());
        let spelled = flat.iter().map(|it| format!("{}{}-{}", it.text, it.start, it.end));
        assert_eq!(Vec::from_iter(spelled), ["f0-1", "(1-8", "a2-3", "[3-7", "{4-6", "b9-10"]);
    }
}
