//! The literals of a package: whole inputs from its tests and doctests, and pieces from its code.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use proc_macro2::{TokenStream, TokenTree};
use redden_driver::Dictionary;
use redden_model::{Mutant, Span};
use redden_project::{Project, Role, Source};
use regex::Regex;
use syn::Lit;

use crate::build_values::BuildValues;
use crate::template::pattern;

const MOST_SEED_BYTES: usize = 600;
const MOST_WORD_BYTES: usize = 16;
/// Of each sort. The shortest texts are kept.
const MOST_ENTRIES: usize = 2000;

const TOKENS_ROUND_A_CHANGE: usize = 6;

/// A string or a byte string in one line of a doctest.
static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r##"b?r#".*?"#|b?"(?:[^"\\]|\\.)*""##));

#[derive(Default)]
struct Found {
    seeds: BTreeSet<(usize, String)>,
    words: BTreeSet<(usize, String)>,
    numbers: BTreeSet<i128>,
    floats: BTreeSet<u64>,
}

/// A file that git ignores gives none, since its literals may be secrets.
pub(crate) fn of_package(
    project: &Project,
    package: &str,
    build_values: &BuildValues,
) -> Dictionary {
    let mut found = Found::default();
    redden_syntax::on_big_stack(|| {
        for (file, source) in &project.sources {
            if source.package != package
                || source.role >= Role::BuildScript
                || build_values.is_ignored(file)
            {
                continue;
            }
            let tokens = redden_syntax::parse_fragment(&source.text, source.edition);
            found.walk(tokens.unwrap_or_default(), source);
        }
    });
    let texts = |set: BTreeSet<(usize, String)>| {
        set.into_iter().take(MOST_ENTRIES).map(|it| it.1).collect()
    };
    Dictionary {
        seeds: texts(found.seeds),
        words: texts(found.words),
        numbers: found.numbers.into_iter().take(MOST_ENTRIES).collect(),
        floats: found.floats.into_iter().take(MOST_ENTRIES).collect(),
    }
}

/// With the literals of an edit, which are then half of all that is drawn.
pub(crate) fn favouring(dictionary: &Dictionary, mutant: &Mutant) -> Dictionary {
    let mut found = Found::default();
    let mut favoured = dictionary.clone();
    let tokens =
        |code: &str| redden_syntax::flattened(code.parse::<TokenStream>().unwrap_or_default());
    let (before, after) = (tokens(&mutant.original), tokens(&mutant.replacement));
    let is_same = |(one, other): &(&TokenTree, &TokenTree)| one.to_string() == other.to_string();
    let same_start = before.iter().zip(&after).take_while(is_same).count();
    let same_end = before.iter().rev().zip(after.iter().rev()).take_while(is_same).count();
    for (code, all) in [(&mutant.original, before), (&mutant.replacement, after)] {
        // Of a long edit, such as a function's old body, only the part round what differs counts.
        let start = same_start.saturating_sub(TOKENS_ROUND_A_CHANGE);
        let end = all.len() - same_end.saturating_sub(TOKENS_ROUND_A_CHANGE);
        let telling = match all.get(start..end) {
            _ if code.len() < 200 => &all[..],
            Some(part) if same_start + same_end > 0 => part,
            _ => &[],
        };
        for token in telling {
            if let TokenTree::Literal(literal) = token {
                found.add(&Lit::new(literal.clone()), false);
            }
        }
    }
    let words = Vec::from_iter(found.words.into_iter().map(|it| it.1));
    let numbers = Vec::from_iter(found.numbers);
    favoured.words.extend(words.into_iter().cycle().take(dictionary.words.len() + 1));
    favoured.numbers.extend(numbers.into_iter().cycle().take(dictionary.numbers.len() + 1));
    favoured
}

impl Found {
    fn walk(&mut self, tokens: TokenStream, source: &Source) {
        let mut is_documentation = false;
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.walk(group.stream(), source),
                TokenTree::Ident(word) => is_documentation = word == "doc",
                TokenTree::Literal(literal) => {
                    let span = Span::from(literal.span().byte_range());
                    let is_test = source.role == Role::Test || source.outline.is_test_only(span);
                    match Lit::new(literal) {
                        Lit::Str(text) if is_documentation => self.add_from_doctest(&text.value()),
                        literal => self.add(&literal, is_test),
                    }
                }
                TokenTree::Punct(_) => {}
            }
        }
    }

    fn add_from_doctest(&mut self, text: &str) {
        for literal in STRING.find_iter(text).filter_map(|it| syn::parse_str(it.as_str()).ok()) {
            self.add(&literal, true);
        }
    }

    fn add(&mut self, literal: &Lit, is_test: bool) {
        let text = match literal {
            Lit::Str(text) => text.value(),
            Lit::ByteStr(bytes) => String::from_utf8_lossy(&bytes.value()).into(),
            Lit::Char(character) => character.value().into(),
            Lit::Byte(byte) => char::from(byte.value()).into(),
            Lit::Int(number) if !is_test => {
                return self.numbers.extend(number.base10_parse::<i128>());
            }
            Lit::Float(number) => {
                return self.floats.extend(number.base10_parse().map(f64::to_bits));
            }
            _ => return,
        };
        match (is_test, text.len()) {
            (true, ..=MOST_SEED_BYTES) => _ = self.seeds.insert((text.len(), text)),
            (false, 1..=MOST_WORD_BYTES) => _ = self.words.insert((text.len(), text)),
            _ => {}
        }
    }
}
