//! Knows a mutant again when its function has been moved or renamed, which changes its id.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;

use camino::Utf8Path;
use redden_model::{Anatomy, Language, Mutant};
use redden_syntax::{Edition, Outline};

use crate::store::digest::digest;

/// For each mutant, a digest of its edit, its place in its function, and the tokens of that
/// function's body. `None` if it is in no function or constant. Its mutator is left out, since which one
/// proposes an edit depends on which are selected.
pub(crate) fn identities<'t>(
    mutants: &[&Mutant],
    text_of: impl Fn(&Utf8Path) -> Option<&'t str>,
) -> Vec<Option<String>> {
    let files = BTreeSet::from_iter(mutants.iter().map(|it| it.file.as_path()));
    let texts = Vec::from_iter(files.into_iter().filter_map(|it| Some((it, text_of(it)?))));
    let parsed = redden_syntax::in_parallel(&texts, |&(file, text)| (file, anatomy(file, text)));
    let anatomies = HashMap::<_, _>::from_iter(parsed);
    let mut bodies = HashMap::new();
    let identity = |mutant: &&Mutant| {
        let (&file, anatomy) = anatomies.get_key_value(mutant.file.as_path())?;
        let item = anatomy.item_at(mutant.span)?;
        let tokens = anatomy.tokens_in(item.body);
        let body = bodies.entry((file, item.body)).or_insert_with(|| {
            // A function that calls itself has its name in its body.
            digest(tokens.iter().map(|it| if it.text == item.name() { "" } else { &it.text }))
        });
        let first = tokens.partition_point(|token| token.span.end <= mutant.span.start);
        let length = anatomy.tokens_in(mutant.span).len();
        let replacement = String::from_iter(mutant.replacement.split_whitespace());
        Some(digest([body, &format!("{first} {length}"), &replacement].map(String::as_str)))
    };
    mutants.iter().map(identity).collect()
}

/// A report has only a file's name and text, and so no edition or language.
pub(super) fn anatomy(file: &Utf8Path, text: &str) -> Anatomy {
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "rs" {
        let is_its_own = |it: &Language| it.extensions().contains(&extension.as_str());
        let language = Language::ALL.into_iter().find(is_its_own).unwrap_or(Language::Shell);
        return redden_mutators::script_anatomy(file, text, language);
    }
    // What reads the 2018 edition reads the later ones too.
    let read =
        |edition| Some(redden_syntax::anatomy(text, edition, &Outline::of(text, edition).ok()?));
    read(Edition::E2018).or_else(|| read(Edition::E2015)).unwrap_or_default()
}

/// Pairs things of equal keys in their order, each at most once.
pub(crate) fn pair_up<Old, New, Key: Eq + Hash>(
    old: impl IntoIterator<Item = (Old, Option<Key>)>,
    new: impl IntoIterator<Item = (New, Option<Key>)>,
) -> Vec<(Old, New)> {
    let mut waiting = HashMap::<Key, VecDeque<New>>::new();
    for (thing, key) in new {
        if let Some(key) = key {
            waiting.entry(key).or_default().push_back(thing);
        }
    }
    let pair =
        |(thing, key): (Old, Option<Key>)| Some((thing, waiting.get_mut(&key?)?.pop_front()?));
    old.into_iter().filter_map(pair).collect()
}

#[cfg(test)]
mod tests {
    use redden_model::Span;

    use super::*;
    use crate::tests::fixtures::mutant;

    /// Of the edit of the last `>` in the text.
    fn identity(file: &str, text: &str) -> Option<String> {
        let at = text.rfind(" > ").unwrap() + 1;
        let mutant = Mutant { span: Span::new(at, at + 1), ..mutant(file, 1) };
        identities(&[&mutant], |_| Some(text)).remove(0)
    }

    #[test]
    fn it_outlasts_a_new_file_name_and_layout_and_no_edit_of_the_body() {
        let first = identity("a.rs", "fn f(n: u8) -> bool { f(0) || n > 1 }");
        assert!(first.is_some());
        let moved = "mod m { impl T {\n  pub fn g(n: u8) -> bool {\n g(0)\n || n > 1\n} } }";
        assert_eq!(identity("b.rs", moved), first);
        assert_ne!(identity("a.rs", "fn f(n: u8) -> bool { f(1) || n > 1 }"), first);
    }

    #[test]
    fn a_python_function_keeps_it_too() {
        let first = identity("a.py", "def f(n):\n    return n > 1\n");
        assert!(first.is_some());
        assert_eq!(identity("b.py", "X = 1\n\n\ndef g(n):\n    return n > 1\n"), first);
    }

    #[test]
    fn each_of_two_equal_things_has_one_partner() {
        let old = [(0, Some("a")), (1, None), (2, Some("a")), (3, Some("a"))];
        let new = [('x', None), ('y', Some("a")), ('z', Some("a"))];
        assert_eq!(pair_up(old, new), [(0, 'y'), (2, 'z')]);
    }
}
