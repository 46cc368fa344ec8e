//! A job's inputs by name. Those of the last job are kept, to say why verdicts are not reused.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::cache_folders::others_of_its_project;
use super::{CacheDir, digest};

const MOST_NAMES: usize = 3;

/// A digest of each input, by the name that the user knows it by.
pub(crate) type Digests = BTreeMap<String, String>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct NamedInputs {
    pub(crate) sources: Digests,
    pub(crate) others: Digests,
}

/// What differs from the last job. Each list is spelled out, and `None` if it is empty.
#[derive(Debug, Default)]
pub(crate) struct ChangedInputs {
    sources: Option<String>,
    others: Option<String>,
}

impl NamedInputs {
    pub(crate) fn add(&mut self, name: &str, value: &str) {
        self.others.insert(name.into(), digest([value]));
    }

    pub(crate) fn digest_of_others(&self) -> String {
        digest(self.others.iter().flat_map(|(name, value)| [name, value]))
    }

    pub(crate) fn digest_of_all(&self) -> String {
        digest(self.sources.iter().chain(&self.others).flat_map(|(name, value)| [name, value]))
    }

    /// Takes the place of those of the last job of this kind.
    pub(crate) fn store(&self, cache_dir: &CacheDir, kind: &str) -> io::Result<ChangedInputs> {
        let name = format!("last-inputs-{}.json", digest([kind]));
        let read = |folder: &Utf8Path| {
            serde_json::from_slice::<Self>(&std::fs::read(folder.join(&name)).ok()?).ok()
        };
        // Another toolchain has another folder.
        let last = read(&cache_dir.folder)
            .or_else(|| others_of_its_project(&cache_dir.folder).iter().find_map(|it| read(it)));
        fs_err::write(cache_dir.folder.join(&name), serde_json::to_vec(self)?)?;
        Ok(last.map(|last| self.since(&last)).unwrap_or_default())
    }

    fn since(&self, last: &Self) -> ChangedInputs {
        ChangedInputs {
            sources: differing(&self.sources, &last.sources),
            others: differing(&self.others, &last.others),
        }
    }
}

fn differing(now: &Digests, then: &Digests) -> Option<String> {
    let names = now.keys().chain(then.keys()).filter(|name| now.get(*name) != then.get(*name));
    let names = Vec::from_iter(BTreeSet::from_iter(names.map(String::as_str)));
    Some(match names.split_last()? {
        (only, []) => (*only).into(),
        (last, first) if first.len() < MOST_NAMES => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", names[..MOST_NAMES].join(", "), names.len() - MOST_NAMES),
    })
}

impl ChangedInputs {
    /// `reuses_some` tells whether a job with the same code outside function bodies has left verdicts.
    pub(crate) fn note(&self, reuses_some: bool) -> Option<String> {
        Some(match (&self.others, &self.sources, reuses_some) {
            (_, Some(files), true) => format!(
                "{files} changed, so mutants whose tests run the changed code are judged again, and \
                 all that need a build of their own"
            ),
            (Some(inputs), _, false) => format!("no verdict is reused, since {inputs} changed"),
            (None, Some(files), false) => {
                format!("no verdict is reused, since {files} changed where any test may notice")
            }
            (_, None, _) => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is an input, and its case is its digest.
    fn inputs(sources: &str, others: &str) -> NamedInputs {
        let digests = |letters: &str| {
            letters.chars().map(|it| (it.to_lowercase().to_string(), it.to_string())).collect()
        };
        NamedInputs { sources: digests(sources), others: digests(others) }
    }

    #[test]
    fn inputs_that_came_went_or_changed_are_named_up_to_three() {
        let note = |others| inputs("S", others).since(&inputs("s", "abcd")).note(false).unwrap();
        assert_eq!(note("aBcd"), "no verdict is reused, since b changed");
        assert_eq!(note("Abce"), "no verdict is reused, since a, d and e changed");
        assert_eq!(note("e"), "no verdict is reused, since a, b, c and 2 more changed");
        assert_eq!(note("abcd"), "no verdict is reused, since s changed where any test may notice");
    }

    #[test]
    fn nothing_is_said_unless_a_change_costs_verdicts() {
        assert_eq!(inputs("s", "a").since(&inputs("s", "a")).note(false), None);
        assert_eq!(inputs("s", "A").since(&inputs("s", "a")).note(true), None);
    }
}
