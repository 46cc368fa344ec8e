//! Compares the items of two revisions by their tokens.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use redden_model::{Item, ItemKind, Span, Token};
use similar::{Algorithm, DiffTag};

use crate::source::code::{File, Files};
use crate::store::digest::digest;

const LINT_ATTRIBUTES: [&str; 9] =
    ["allow", "clippy", "deny", "doc", "expect", "forbid", "must_use", "rustfmt", "warn"];

/// An item of one revision.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub(super) file: &'a File<'a>,
    pub(super) item: &'a Item,
}

/// An item as it was and as it is. One of the two is always there.
pub(super) struct Pair<'a> {
    pub(super) old: Option<Side<'a>>,
    pub(super) new: Option<Side<'a>>,
    /// It does something else, is new, or is gone.
    pub(super) is_changed: bool,
    /// The names that both sides have, and that now stand for something else.
    pub(super) rebound: BTreeSet<String>,
}

impl<'a> Side<'a> {
    pub(super) fn tokens(&self, span: Span) -> &'a [Token] {
        self.file.anatomy.tokens_in(span)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.tokens(self.item.span).iter().map(|token| token.text.as_str())
    }

    pub(super) fn locals(&self) -> HashSet<&'a str> {
        let locals = self.tokens(self.item.span).iter().filter(|token| token.is_local);
        locals.map(|token| &*token.text).collect()
    }

    /// Of the tokens in a part of the item.
    pub(super) fn meaning(&self, span: Span) -> String {
        let speller = speller(self.tokens(self.item.span), &HashSet::new());
        digest(spell(self.file, self.tokens(span), speller).iter().map(String::as_str))
    }

    /// Its path, after those of the modules, impls and classes round it.
    fn full_name(&self) -> String {
        let is_around =
            |it: &&Item| it.kind == ItemKind::Container && it.span.contains(self.item.span);
        let around = self.file.anatomy.items.iter().filter(is_around);
        Vec::from_iter(around.chain([self.item]).map(|it| it.path.as_str())).join(" ")
    }

    fn head(&self) -> Span {
        Span::new(self.item.span.start, self.item.body.start)
    }

    pub(super) fn visibility(&self) -> String {
        let mut words = spell(self.file, self.tokens(self.item.span), |it| it.text.clone());
        take_visibility(self.file, &mut words)
    }

    pub(super) fn signature(&self) -> String {
        self.meaning(self.head())
    }

    pub(super) fn parameters(&self) -> Vec<&'a str> {
        self.tokens(self.head()).iter().filter(|it| it.is_local).map(|it| &*it.text).collect()
    }

    /// Each statement, less those inside it: its span and its digest. Only a local that the other
    /// side lacks can have been renamed.
    fn statements(&self, other: Side<'_>) -> Vec<(Span, String)> {
        let all = self.file.anatomy.statements_in(self.item.body);
        let speller = speller(self.tokens(self.item.span), &other.locals());
        let mut own: HashMap<Span, Vec<&Token>> = HashMap::new();
        for token in self.tokens(self.item.body) {
            if let Some(statement) = self.file.anatomy.statement_at(token.span) {
                own.entry(statement).or_default().push(token);
            }
        }
        let mut open = Vec::<Span>::new();
        let mut statements = Vec::new();
        for &statement in all {
            open.retain(|outer| outer.contains(statement));
            open.push(statement);
            // A statement that moves into a branch, or out of one, has changed.
            let tokens = own.remove(&statement).unwrap_or_default();
            let depth = open.len().to_string();
            let numbered: Vec<_> = tokens.iter().map(|token| speller(token)).collect();
            let words = numbered.iter().map(String::as_str).chain([&*depth]);
            statements.push((statement, digest(words)));
        }
        statements
    }
}

/// Spells each local as its number, so that renaming one changes nothing; but for those `kept`.
fn speller<'t>(tokens: &'t [Token], kept: &HashSet<&str>) -> impl Fn(&Token) -> String + use<'t> {
    let mut numbers = HashMap::new();
    for token in tokens.iter().filter(|token| token.is_local && !kept.contains(&*token.text)) {
        let next = numbers.len();
        numbers.entry(&*token.text).or_insert(next);
    }
    move |token| match numbers.get(&*token.text) {
        Some(number) if token.is_local => format!("local {number}"),
        _ => token.text.clone(),
    }
}

/// Some code with its locals numbered, and without the visibility of a Rust item.
pub(super) fn plain_words(file: &File<'_>, tokens: &[Token]) -> Vec<String> {
    let mut words = spell(file, tokens, speller(tokens, &HashSet::new()));
    take_visibility(file, &mut words);
    words
}

fn spell(file: &File<'_>, tokens: &[Token], speller: impl Fn(&Token) -> String) -> Vec<String> {
    without_lints(file, tokens).map(speller).collect()
}

/// Removes the visibility from the words of an item, and gives it. A private item's is empty.
fn take_visibility(file: &File<'_>, words: &mut Vec<String>) -> String {
    let mut depth = 0;
    // The visibility stands after the attributes, and before all else.
    let start = words.iter().position(|word| {
        let was_inside = depth > 0;
        depth += i32::from(word == "[") - i32::from(word == "]");
        !was_inside && !word.starts_with(['#', '[', '/'])
    });
    let Some(at) = start.filter(|&at| words[at] == "pub" && file.path.extension() == Some("rs"))
    else {
        return String::new();
    };
    let is_restricted = words.get(at + 1).is_some_and(|word| word == "(");
    let close = if is_restricted { words[at..].iter().position(|word| word == ")") } else { None };
    words.drain(at..=at + close.unwrap_or(0)).collect()
}

/// Less Rust's attributes that only speak to lints, the formatter and rustdoc.
pub(super) fn without_lints<'t, T: Borrow<Token>>(
    file: &File<'_>,
    tokens: &'t [T],
) -> impl Iterator<Item = &'t Token> + use<'t, T> {
    let is_rust = file.path.extension() == Some("rs");
    let word = |at: usize| tokens.get(at).map_or("", |it| &it.borrow().text);
    let mut at = 0;
    std::iter::from_fn(move || {
        while is_rust && word(at) == "#" {
            let open = at + 1 + usize::from(word(at + 1) == "!");
            if word(open) != "[" || !LINT_ATTRIBUTES.contains(&word(open + 1)) {
                break;
            }
            at = open + tokens[open..].iter().position(|it| it.borrow().text == "]")? + 1;
        }
        at += 1;
        tokens.get(at - 1).map(T::borrow)
    })
}

impl<'a> Pair<'a> {
    pub(super) fn of(old: Side<'a>, new: Side<'a>, is_changed: bool) -> Self {
        Self { old: Some(old), new: Some(new), is_changed, rebound: BTreeSet::new() }
    }

    fn of_one_side(old: Option<Side<'a>>, new: Option<Side<'a>>) -> Self {
        Self { old, new, is_changed: true, rebound: BTreeSet::new() }
    }

    /// The statements of the new side that the old side does not have; `None` for all of it.
    pub(super) fn changed_statements(&self) -> Option<BTreeSet<Span>> {
        let (old, new) =
            self.old.zip(self.new).filter(|(old, new)| old.signature() == new.signature())?;
        if !self.rebound.is_empty() {
            return None;
        }
        // Then the same words in the body stand for other arguments.
        let before = old.parameters();
        let now = new.parameters();
        if before.iter().zip(&now).any(|(old, new)| old != new && now.contains(old)) {
            return None;
        }
        let (old, new) = (old.statements(new), new.statements(old));
        let [before, after] =
            [&old, &new].map(|side| Vec::from_iter(side.iter().map(|(_, digest)| digest)));
        let operations = similar::capture_diff_slices(Algorithm::Myers, &before, &after);
        let added = operations
            .into_iter()
            .filter(|it| it.tag() != DiffTag::Equal)
            .flat_map(|it| it.new_range());
        (!new.is_empty()).then(|| added.map(|at| new[at].0).collect())
    }

    /// What became of it, in a few words; `None` if nothing did.
    pub(super) fn description(&self) -> Option<String> {
        let text = |side: Side<'_>| side.file.text[side.item.span.range()].to_owned();

        Some(match (self.old, self.new) {
            (None, _) => "new".into(),
            (_, None) => "removed".into(),
            _ if self.is_changed => "changed".into(),
            (Some(old), Some(new)) if old.file.path != new.file.path => {
                format!("only moved, from {}", old.file.path)
            }
            (Some(old), Some(new)) if !old.words().eq(new.words()) => {
                "only names, visibility or lints".into()
            }
            (Some(old), Some(new)) if text(old) != text(new) => {
                "only comments or formatting".into()
            }
            _ => return None,
        })
    }
}

/// An item, and the digest of its tokens.
struct Digested<'a> {
    side: Side<'a>,
    meaning: String,
    full_name: String,
}

/// A sign that an old item and a new one are the same item.
#[derive(Clone, Copy)]
enum MatchBy {
    FileNameAndTokens,
    FileAndName,
    Tokens,
    Name,
    Body,
}

impl MatchBy {
    const SUREST_FIRST: [Self; 5] =
        [Self::FileNameAndTokens, Self::FileAndName, Self::Tokens, Self::Name, Self::Body];

    /// Items with equal keys match; test code matches only test code. `None` matches nothing.
    fn key(self, Digested { side, meaning, full_name }: &Digested<'_>) -> Option<(String, bool)> {
        let file = side.file.path;
        let name = &side.item.path;
        let text = match self {
            Self::FileAndName | Self::Name if name.is_empty() => return None,
            Self::Body if side.item.kind == ItemKind::Other => return None,
            Self::FileNameAndTokens => format!("{file} {full_name} {meaning}"),
            Self::FileAndName => format!("{file} {full_name}"),
            Self::Tokens => meaning.clone(),
            Self::Name => name.clone(),
            Self::Body => side.meaning(side.item.body),
        };
        Some((text, side.item.is_test_code))
    }
}

/// The items that are paired: all but the modules, impls and classes, and empty statements.
pub(super) fn compared_sides<'a>(file: &'a File<'a>) -> impl Iterator<Item = Side<'a>> {
    let all = file.anatomy.items.iter().map(move |item| Side { file, item });
    all.filter(|side| !matches!(side.item.kind, ItemKind::Container | ItemKind::Link))
        .filter(|side| !side.tokens(side.item.span).is_empty())
}

fn compared_items<'a>(files: &'a Files<'a>) -> Vec<Digested<'a>> {
    let digested = |side: Side<'a>| Digested {
        side,
        meaning: side.meaning(side.item.span),
        full_name: side.full_name(),
    };
    files.values().flat_map(compared_sides).map(digested).collect()
}

/// Pairs the items of the changed files, wherever they have moved.
pub(super) fn pair_up<'a>(old: &'a Files<'a>, new: &'a Files<'a>) -> Vec<Pair<'a>> {
    let old = compared_items(old);
    let new = compared_items(new);
    let mut pairs = Vec::from_iter(new.iter().map(|it| Pair::of_one_side(None, Some(it.side))));
    let mut unpaired = BTreeSet::from_iter(0..old.len());
    for match_by in MatchBy::SUREST_FIRST {
        let mut by_key = HashMap::<_, VecDeque<usize>>::new();
        for &at in &unpaired {
            if let Some(key) = match_by.key(&old[at]) {
                by_key.entry(key).or_default().push_back(at);
            }
        }
        for (pair, item) in pairs.iter_mut().zip(&new) {
            if pair.old.is_none()
                && let Some(key) = match_by.key(item)
                && let Some(matching) = by_key.get_mut(&key)
                && let Some(at) = matching.pop_front()
            {
                unpaired.remove(&at);
                *pair = Pair::of(old[at].side, item.side, old[at].meaning != item.meaning);
            }
        }
    }
    for at in unpaired {
        pairs.push(Pair::of_one_side(Some(old[at].side), None));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use redden_syntax::{Edition, Outline, anatomy};

    use super::*;

    fn files<'a>(path: &'a str, text: &'a str) -> Files<'a> {
        let outline = Outline::of(text, Edition::E2021).unwrap();
        [(path.into(), File::new(path.into(), text, anatomy(text, Edition::E2021, &outline)))]
            .into()
    }

    #[test]
    fn comments_formatting_local_names_and_moves_are_no_change() {
        let old =
            files("a.rs", "fn f(n: u8) -> S { let m = n.n + 1; print!(\"{m}\", n); S { m } }");
        let new = files(
            "b.rs",
            "/// Doc.\nfn f(\n x: u8,\n) -> S { let y = x.n+1; print!(\"{y}\", x); S { m: y } }",
        );
        let pairs = pair_up(&old, &new);
        assert_eq!(
            Vec::from_iter(pairs.iter().filter_map(Pair::description)),
            ["only moved, from a.rs"]
        );
    }

    #[test]
    fn only_the_statements_that_differ_are_changed() {
        let changed = |body: &str| {
            let text = format!("fn f(a: u8, b: u8) {{ {body} }}");
            let old =
                files("a.rs", "fn f(a: u8, b: u8) { let c = a - b; if c > 1 { g(c); } h(); }");
            let new = files("a.rs", &text);
            let pairs = pair_up(&old, &new);
            assert!(pairs[0].is_changed);
            Vec::from_iter(
                pairs[0]
                    .changed_statements()
                    .unwrap()
                    .iter()
                    .map(|span| text[span.range()].to_owned()),
            )
        };
        assert_eq!(changed("let c = b - a; if c > 1 { g(c); } h();"), ["let c = b - a;"]);
        assert_eq!(
            changed("let z = 0; let c = a - b; if c > 1 { g(z); } h();"),
            ["let z = 0;", "g(z);"]
        );
        assert_eq!(changed("let d = a - b; if d > 1 { g(d); h(); }"), ["h();"]);
        assert_eq!(changed("let c = a - b; h();"), [""; 0]);
    }

    #[test]
    fn items_of_one_name_are_paired_in_their_order() {
        let old = files("a.rs", "#[cfg(a)] fn f() { 1 } #[cfg(b)] fn f() { 2 }");
        let new = files("a.rs", "#[cfg(a)] fn f() { 3 } #[cfg(b)] fn f() { 4 }");
        let start = |side: Option<Side<'_>>| side.unwrap().item.span.start;
        let pairs = pair_up(&old, &new);
        let starts = Vec::from_iter(pairs.iter().map(|it| (start(it.old), start(it.new))));
        assert_eq!(starts, [(0, 0), (23, 23)]);
    }
}
