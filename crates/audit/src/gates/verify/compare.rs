//! Compares the items of two revisions by their tokens.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use redden_model::{Item, ItemKind, Span, Token};
use similar::{Algorithm, DiffTag};

use crate::source::code::{File, Files};
use crate::store::digest::digest;

const LINT_ATTRIBUTES: [&str; 9] =
    ["allow", "clippy", "deny", "doc", "expect", "forbid", "must_use", "rustfmt", "warn"];

const TYPE_WORDS: [&str; 5] = ["enum", "interface", "struct", "type", "union"];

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
}

impl<'a> Side<'a> {
    pub(super) fn tokens(&self, span: Span) -> &'a [Token] {
        self.file.anatomy.tokens_in(span)
    }

    pub(super) fn locals(&self) -> HashSet<&'a str> {
        self.tokens(self.item.span)
            .iter()
            .filter(|token| token.is_local)
            .map(|token| &*token.text)
            .collect()
    }

    /// Spells each local as its number, so that renaming one changes nothing; but for those `kept`.
    fn speller(&self, kept: &HashSet<&str>) -> impl Fn(&Token) -> String + use<'a> {
        let mut numbers = HashMap::new();
        for token in self
            .tokens(self.item.span)
            .iter()
            .filter(|token| token.is_local && !kept.contains(&*token.text))
        {
            let next = numbers.len();
            numbers.entry(&*token.text).or_insert(next);
        }
        move |token| {
            numbers
                .get(&*token.text)
                .filter(|_| token.is_local)
                .map_or_else(|| token.text.clone(), |number| format!("${number}"))
        }
    }

    /// Of the tokens in a part of the item. Its visibility, which a move may change, is left out.
    pub(super) fn meaning(&self, span: Span) -> String {
        // A caller in Python may pass any parameter by its name.
        let is_python = self.file.path.extension() == Some("py");
        let kept = HashSet::from_iter(self.parameters().into_iter().filter(|_| is_python));
        let mut words = Vec::from_iter(without_lints(self.tokens(span)).map(self.speller(&kept)));
        if let Some(at) = words.iter().position(|word| word == "pub") {
            let close = words[at..]
                .iter()
                .position(|word| word == ")")
                .filter(|_| words.get(at + 1).is_some_and(|it| it == "("));
            words.drain(at..=at + close.unwrap_or(0));
        }
        digest(words.iter().map(String::as_str))
    }

    fn head(&self) -> Span {
        Span::new(self.item.span.start, self.item.body.start)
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
        let (all, speller) =
            (self.file.anatomy.statements_in(self.item.body), self.speller(&other.locals()));
        let mut own: HashMap<Span, Vec<&Token>> = HashMap::new();
        for token in self.tokens(self.item.body) {
            if let Some(statement) = self.file.anatomy.statement_at(token.span) {
                own.entry(statement).or_default().push(token);
            }
        }
        let (mut open, mut statements) = (Vec::<Span>::new(), Vec::new());
        for &statement in all {
            open.retain(|outer| outer.contains(statement));
            open.push(statement);
            // A statement that moves into a branch, or out of one, has changed.
            let (tokens, depth) =
                (own.remove(&statement).unwrap_or_default(), open.len().to_string());
            let numbered: Vec<_> = tokens.iter().map(|token| speller(token)).collect();
            let words = numbered.iter().map(String::as_str).chain([&*depth]);
            statements.push((statement, digest(words)));
        }
        statements
    }
}

/// Less the attributes that only speak to lints, the formatter and rustdoc.
pub(super) fn without_lints(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    let (mut at, word) = (0, |at: usize| tokens.get(at).map_or("", |it| &it.text));
    std::iter::from_fn(move || {
        while word(at) == "#" {
            let open = at + 1 + usize::from(word(at + 1) == "!");
            if word(open) != "[" || !LINT_ATTRIBUTES.contains(&word(open + 1)) {
                break;
            }
            at = open + tokens[open..].iter().position(|it| it.text == "]")? + 1;
        }
        at += 1;
        tokens.get(at - 1)
    })
}

/// Such as `<impl Display for Show>`.
fn trait_impl<'a>(side: Side<'a>) -> Option<&'a str> {
    side.item.path.rsplit_once("::").map(|it| it.0).filter(|it| it.contains("<impl "))
}

impl Pair<'_> {
    /// A type has changed, or an item is gone that its users need not know of: a trait's method, an
    /// override, a script's statement, or one that hid another of its name.
    pub(super) fn is_beyond_functions(&self, now: &Files<'_>) -> bool {
        let Some(old) = self.old.filter(|it| self.is_changed && !it.item.is_test_code) else {
            return false;
        };
        // A type has no path, so one that has changed is taken for one that is gone, and a new one.
        let mut words = old.tokens(old.item.span).iter().map(|it| &it.text);
        let is_type =
            old.item.kind == ItemKind::Other && words.any(|it| TYPE_WORDS.contains(&it.as_str()));
        let path = words.next().filter(|_| is_type).unwrap_or(&old.item.path);
        match self.new {
            Some(new) => trait_impl(old) != trait_impl(new),
            None if path.is_empty() || path.contains(['.', '(']) || trait_impl(old).is_some() => {
                true
            }
            None => now.get(old.file.path).is_some_and(|file| {
                let is_call =
                    |it: &[Token]| it[0].text != "." && it[1].text == *path && !it[1].is_local;
                file.anatomy.tokens.windows(2).any(is_call)
            }),
        }
    }

    /// The statements of the new side that the old side does not have; `None` for all of it.
    pub(super) fn changed_statements(&self) -> Option<BTreeSet<Span>> {
        let (old, new) =
            self.old.zip(self.new).filter(|(old, new)| old.signature() == new.signature())?;
        // Then the same words in the body stand for other arguments.
        let (before, now) = (old.parameters(), new.parameters());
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
        let words = |side: Side<'_>| {
            Vec::from_iter(side.tokens(side.item.span).iter().map(|token| token.text.clone()))
        };
        Some(match (self.old, self.new) {
            (None, _) => "new".into(),
            (_, None) => "removed".into(),
            _ if self.is_changed => "changed".into(),
            (Some(old), Some(new)) if old.file.path != new.file.path => {
                format!("only moved, from {}", old.file.path)
            }
            (Some(old), Some(new)) if words(old) != words(new) => {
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
    fn key(self, Digested { side, meaning }: &Digested<'_>) -> Option<(String, bool)> {
        let (file, name) = (side.file.path, &side.item.path);
        let text = match self {
            Self::FileAndName | Self::Name if name.is_empty() => return None,
            Self::Body if side.item.kind == ItemKind::Other => return None,
            Self::FileNameAndTokens => format!("{file} {name} {meaning}"),
            Self::FileAndName => format!("{file} {name}"),
            Self::Tokens => meaning.clone(),
            Self::Name => name.clone(),
            Self::Body => side.meaning(side.item.body),
        };
        Some((text, side.item.is_test_code))
    }
}

fn compared_items<'a>(files: &'a Files<'a>) -> Vec<Digested<'a>> {
    let all = files
        .values()
        .flat_map(|file| file.anatomy.items.iter().map(move |item| Side { file, item }));
    let compared =
        all.filter(|side| !matches!(side.item.kind, ItemKind::Container | ItemKind::Link));
    compared.map(|side| Digested { side, meaning: side.meaning(side.item.span) }).collect()
}

/// Pairs the items of the changed files, wherever they have moved.
pub(super) fn pair_up<'a>(old: &'a Files<'a>, new: &'a Files<'a>) -> Vec<Pair<'a>> {
    let (old, new) = (compared_items(old), compared_items(new));
    let mut pairs = Vec::from_iter(new.iter().map(|it| Pair {
        old: None,
        new: Some(it.side),
        is_changed: true,
    }));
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
                pair.old = Some(old[at].side);
                // The impl that it has left now has the trait's default.
                let has_left = |owner: &str| {
                    let mut items = item.side.file.anatomy.items.iter();
                    trait_impl(item.side) != Some(owner) && items.any(|it| it.path == owner)
                };
                pair.is_changed = old[at].meaning != item.meaning
                    || trait_impl(old[at].side).is_some_and(has_left);
            }
        }
    }
    for at in unpaired {
        pairs.push(Pair { old: Some(old[at].side), new: None, is_changed: true });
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
        let old = files("a.rs", "fn f(n: u8) -> S { let m = n.n + 1; log!(\"{m}\", n); S { m } }");
        let new = files(
            "b.rs",
            "/// Doc.\npub(crate) fn f(\n x: u8,\n) -> S { let y = x.n+1; log!(\"{y}\", x); S { m: y } }",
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
            let (old, new) = (
                files("a.rs", "fn f(a: u8, b: u8) { let c = a - b; if c > 1 { g(c); } h(); }"),
                files("a.rs", &text),
            );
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
