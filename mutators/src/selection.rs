//! Which mutators the selectors name, and how much of each they want.

use std::collections::BTreeMap;

use crate::CatalogError;
use crate::edit::Set;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Wanted {
    /// What cargo-mutants proposes, with no filter.
    pub as_classic: bool,
    /// Everywhere, less what is filtered or doubtful.
    pub widely: bool,
    pub even_doubtful: bool,
}

/// `known` gives each mutator's name and its smallest set.
pub(crate) fn select(
    selectors: &[String],
    known: &[(&str, Set)],
) -> Result<BTreeMap<String, Wanted>, CatalogError> {
    let words = selectors
        .iter()
        .flat_map(|it| it.split([',', ' ']))
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase);
    let mut words: Vec<_> = words.collect();
    if words.first().is_none_or(|first| first.starts_with('-')) {
        words.insert(0, "default".into());
    }
    let mut selected = BTreeMap::<String, Wanted>::new();
    for word in &words {
        let name = word.trim_start_matches('-');
        let set = Set::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, set)| set);
        let named = Vec::from_iter(
            known.iter().filter(|(own, smallest)| set.map_or(*own == name, |set| *smallest <= set)),
        );
        if named.is_empty() {
            let names = known.iter().map(|&(name, _)| name).chain(Set::NAMES.map(|(name, _)| name));
            return Err(CatalogError(format!(
                "there is no mutator or set `{name}`{}",
                nearest(name, names)
            )));
        }
        for &(mutator, _) in named {
            if word.starts_with('-') {
                selected.remove(mutator);
                continue;
            }
            let wanted = selected.entry(mutator.into()).or_default();
            wanted.as_classic |= set == Some(Set::Classic);
            wanted.widely |= set != Some(Set::Classic);
            wanted.even_doubtful |= set == Some(Set::All);
        }
    }
    match selected.is_empty() {
        true => Err(CatalogError(format!("the selectors `{}` leave no mutator", words.join(",")))),
        false => Ok(selected),
    }
}

/// The end of a message about an unknown name.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let near = known
        .map(|known| (strsim::levenshtein(name, known), known))
        .min()
        .filter(|&(distance, _)| distance <= 3);
    near.map_or("; `cargo redden mutators` lists them".into(), |(_, near)| {
        format!("; did you mean `{near}`?")
    })
}
