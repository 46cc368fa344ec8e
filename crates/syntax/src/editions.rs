//! Old syntax, rewritten as tokens that syn reads. Every token keeps its place in the text.

use proc_macro2::{Delimiter, Ident, Punct, Spacing, TokenStream, TokenTree};

use crate::tokens::{
    angle_step, before, is_group, is_ident, is_joint, is_punct, is_word, listed, refilled, rewrite,
    word,
};

/// Makes later keywords raw identifiers, and names anonymous parameters `_`.
pub(crate) fn from_2015(stream: TokenStream) -> TokenStream {
    rewrite(stream, &|tokens| name_parameters(escape_keywords(tokens)))
}

fn escape_keywords(mut tokens: Vec<TokenTree>) -> Vec<TokenTree> {
    for at in 0..tokens.len() {
        let is_name = is_word(tokens.get(at), &["async", "await", "try"])
            || is_word(tokens.get(at), &["dyn"]) && !starts_trait_object(&tokens, at);
        if is_name {
            tokens[at] = Ident::new_raw(&tokens[at].to_string(), tokens[at].span()).into();
        }
    }
    tokens
}

/// In 2015 `dyn` is a keyword only where a bound follows it in a type.
fn starts_trait_object(tokens: &[TokenTree], at: usize) -> bool {
    let next = tokens.get(at + 1);
    is_ident(next) && !is_word(next, &["as", "in", "if", "else", "where"])
        || is_punct(next, '\'')
        || is_group(next, Delimiter::Parenthesis) && expects_pointee(tokens, at)
}

/// Whether `tokens[at]` follows `&`, `&'a`, `&mut`, `*const` or `<`.
fn expects_pointee(tokens: &[TokenTree], at: usize) -> bool {
    let previous = before(tokens, at, 1);
    is_punct(previous, '&')
        || is_punct(previous, '<')
        || is_word(previous, &["mut", "const"])
        || is_punct(before(tokens, at, 2), '\'') && is_punct(before(tokens, at, 3), '&')
}

fn name_parameters(mut tokens: Vec<TokenTree>) -> Vec<TokenTree> {
    let mut in_signature = false;
    let mut angles = 0;
    for at in 0..tokens.len() {
        if is_word(tokens.get(at), &["fn"]) && is_ident(tokens.get(at + 1)) {
            in_signature = true;
            angles = 0;
        }
        angles += angle_step(&tokens, at);
        if let TokenTree::Group(group) = &tokens[at]
            && group.delimiter() == Delimiter::Parenthesis
            && in_signature
            && angles == 0
        {
            tokens[at] = refilled(group, named(&listed(group.stream())));
            in_signature = false;
        }
    }
    tokens
}

fn named(list: &[TokenTree]) -> Vec<TokenTree> {
    let mut named = Vec::new();
    let mut start = 0;
    let mut angles = 0;
    for at in 0..list.len() {
        angles += angle_step(list, at);
        if at + 1 < list.len() && !(angles == 0 && is_punct(list.get(at), ',')) {
            continue;
        }
        let parameter = &list[start..=at];
        if is_anonymous(parameter) {
            let mut colon = Punct::new(':', Spacing::Alone);
            colon.set_span(parameter[0].span());
            named.extend([word("_", colon.span()), colon.into()]);
        }
        named.extend_from_slice(parameter);
        start = at + 1;
    }
    named
}

fn is_anonymous(parameter: &[TokenTree]) -> bool {
    let in_path = |at| is_joint(parameter.get(at), ':') && is_punct(parameter.get(at + 1), ':');
    !(0..parameter.len()).any(|at| {
        let token = parameter.get(at);
        is_punct(token, ':') && !in_path(at) && !at.checked_sub(1).is_some_and(in_path)
            || is_word(token, &["self"]) && !in_path(at + 1)
            || is_punct(token, '.')
    })
}

/// Puts `dyn` before `Fn(..)` where it is a type. syn reads every other bare trait object.
pub(crate) fn with_dyn_closures(stream: TokenStream) -> TokenStream {
    rewrite(stream, &|tokens| {
        let mut marked = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let previous = before(&tokens, at, 1);
            let in_type = expects_pointee(&tokens, at)
                || is_punct(previous, '=')
                || is_word(previous, &["for"]);
            if in_type && starts_closure_type(&tokens[at..]) {
                marked.push(word("dyn", token.span()));
            }
            marked.push(match token {
                TokenTree::Group(group) if in_type => {
                    let inner = listed(group.stream());
                    let keyword = starts_closure_type(&inner).then(|| word("dyn", inner[0].span()));
                    refilled(group, keyword.into_iter().chain(inner))
                }
                _ => token.clone(),
            });
        }
        marked
    })
}

fn starts_closure_type(mut tokens: &[TokenTree]) -> bool {
    if is_word(tokens.first(), &["for"]) && is_punct(tokens.get(1), '<') {
        let close = tokens.iter().position(|token| is_punct(Some(token), '>'));
        tokens = &tokens[close.map_or(0, |close| close + 1)..];
    }
    while is_punct(tokens.first(), ':') || is_word(tokens.first(), &["std", "core", "ops"]) {
        tokens = &tokens[1..];
    }
    is_word(tokens.first(), &["Fn", "FnMut", "FnOnce"])
        && is_group(tokens.get(1), Delimiter::Parenthesis)
}

#[cfg(test)]
mod tests {
    use crate::{Edition, Outline, parse};

    #[test]
    fn edition_2015_parses_with_true_offsets() {
        for old in [
            "fn async(dyn: u8) -> u8 { let try = dyn as u8; let await = try!(dyn(try)); await }",
            "fn g(a: &dyn A, b: Box<dyn 'static + B>, c: &dyn (C), d: &::D, e: Box<E + Send>) {}",
            "trait T { fn f<F: Fn(u8) -> u8>(&self, u8, Map<u8, ::a::B>, x: ::X, &mut [u8]); }",
            "trait T { fn f(self::A, fn(u8) -> u8) {} }",
            "fn g(x: u8) { match x { 0...9 => {} _ => {} } }",
            "extern { fn printf(format: *const u8, ...); }",
            "type A = Box<Fn(u8) -> u8 + Send>; type B<'a> = &'a mut (::std::ops::FnMut() + 'a);",
            "type A = Box<for<'a> Fn(&'a u8)>; fn g<F: Fn()>(f: &Fn(), &Item::Fn(x): &Item) {}",
        ] {
            let text = format!("{old} fn last() {{ 1 }}");
            let outline = Outline::of(&text, Edition::E2015).expect(old);
            let last = outline.functions.last().unwrap();
            assert_eq!(&text[last.span.range()], "fn last() { 1 }");
        }
    }

    #[test]
    fn each_edition_keeps_its_own_keywords() {
        let error = parse("fn async() {}", Edition::E2018).unwrap_err();
        assert_eq!(error.message, "expected identifier, found keyword `async`");
        assert!(parse("async fn f(g: &Fn()) { g().await }", Edition::E2018).is_ok());
        let outline = Outline::of("fn async() {}", Edition::E2015).unwrap();
        assert_eq!(outline.functions[0].path, "async");
    }
}
