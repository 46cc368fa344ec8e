//! Knows a mutant again when its function has been moved or renamed, and edited as well.
//!
//! Its id would have outlasted that edit in the old place, so the move must not cost it its past.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8Path;
use redden_model::Mutant;

use super::identity::{anatomy, pair_up};

/// One line, such as `Ok(())`, is in functions that have nothing to do with each other.
const FEWEST_SHARED: usize = 2;
/// A line that is in more functions leads to none of them, so that not all pairs are compared.
const MOST_HOLDERS: usize = 8;

/// The code before a change, or after it.
pub(crate) struct Version<'a> {
    pub(crate) mutants: Vec<&'a Mutant>,
    /// The places of the mutants that have no partner in the other version yet.
    pub(crate) unpaired: Vec<usize>,
    pub(crate) texts: HashMap<&'a Utf8Path, &'a str>,
}

/// A function that only one version has.
#[derive(Default)]
struct Function {
    /// The lines of its body that hold more than punctuation, without their spaces.
    lines: BTreeSet<String>,
    /// The place of each mutant, and its edit with the rest of its line.
    edits: Vec<(usize, Option<[String; 4]>)>,
}

/// A function that is gone has become one that is new if at least two lines, and half of each,
/// are in both. Gives the places of their mutants that are the same edit of the same line.
pub(crate) fn pair_up_edited(old: &Version<'_>, new: &Version<'_>) -> Vec<(usize, usize)> {
    if old.unpaired.is_empty() || new.unpaired.is_empty() {
        return Vec::new();
    }
    let mut gone = functions_only_in(old, new);
    if gone.is_empty() {
        return Vec::new();
    }
    let mut arrived = functions_only_in(new, old);
    let mut holders = HashMap::<&str, Vec<usize>>::new();
    for (to, after) in arrived.iter().enumerate() {
        for line in &after.lines {
            holders.entry(line).or_default().push(to);
        }
    }
    holders.retain(|_, functions| functions.len() <= MOST_HOLDERS);
    let mut alike = Vec::new();
    for (from, before) in gone.iter().enumerate() {
        let candidates = before.lines.iter().filter_map(|line| holders.get(line.as_str()));
        for &to in BTreeSet::from_iter(candidates.flatten()) {
            let after = &arrived[to];
            let shared = before.lines.intersection(&after.lines).count();
            if shared >= FEWEST_SHARED && 2 * shared >= before.lines.len().max(after.lines.len()) {
                alike.push((Reverse(shared), from, to));
            }
        }
    }
    alike.sort();
    let mut pairs = Vec::new();
    for (_, from, to) in alike {
        // Its edits are taken out of a function that has found its partner.
        if !gone[from].edits.is_empty() && !arrived[to].edits.is_empty() {
            pairs.extend(pair_up(gone[from].edits.drain(..), arrived[to].edits.drain(..)));
        }
    }
    pairs
}

fn functions_only_in(version: &Version<'_>, other: &Version<'_>) -> Vec<Function> {
    let names = HashSet::<_>::from_iter(other.mutants.iter().map(|it| (&it.file, &it.function)));
    let mut anatomies = HashMap::new();
    let mut functions = BTreeMap::<_, Function>::new();
    for &at in &version.unpaired {
        let mutant = version.mutants[at];
        let name = (&mutant.file, &mutant.function);
        let Some(text) = version.texts.get(mutant.file.as_path()) else { continue };
        if names.contains(&name) {
            continue;
        }
        let anatomy = anatomies.entry(&mutant.file).or_insert_with(|| anatomy(&mutant.file, text));
        let Some(item) = anatomy.item_at(mutant.span) else { continue };
        let function = functions.entry(name).or_default();
        if function.edits.is_empty() {
            let lines = text[item.body.range()].lines();
            let lines = lines.filter(|line| line.contains(char::is_alphanumeric));
            function.lines = lines.map(without_spaces).collect();
        }
        function.edits.push((at, Some(edit_in_its_line(mutant, text))));
    }
    functions.into_values().collect()
}

fn edit_in_its_line(mutant: &Mutant, text: &str) -> [String; 4] {
    // To replace a whole body is the same edit whatever that body holds.
    if mutant.replaces_body() {
        return ["", "", "", &mutant.replacement].map(without_spaces);
    }
    let span = mutant.span.range();
    let before = text[..span.start].rsplit('\n').next().unwrap_or_default();
    let after = text[span.end..].split('\n').next().unwrap_or_default();
    [before, &mutant.original, after, &mutant.replacement].map(without_spaces)
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
