//! Where the files, modules and declarations of the base are in the working tree.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Names, Place, Target, Targets};
use crate::source::code::File;

/// It holds only what has left its place. Whether that has also changed is not asked here.
#[derive(Default)]
pub(super) struct Moves {
    files: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
    places: BTreeMap<Place, Place>,
}

impl Moves {
    pub(super) fn between(old: &Names<'_>, new: &Names<'_>) -> Self {
        let mut moves = Self::default();
        let mut added =
            Vec::from_iter(new.files.values().filter(|it| !old.files.contains_key(it.path)));
        for gone in old.files.values().filter(|it| !new.files.contains_key(it.path)) {
            if let Some(at) = added.iter().position(|it| has_same_tokens(gone, it)) {
                moves.files.insert(gone.path.into(), added.remove(at).path.into());
            }
        }
        let before = old.places();
        let now = new.places();
        let mut gone = BTreeMap::<&str, Vec<&Place>>::new();
        for place in before.iter().filter(|it| !now.contains(&moves.place(it))) {
            gone.entry(&place.name).or_default().push(place);
        }
        let mut added = BTreeMap::<&str, Vec<&Place>>::new();
        for place in now.difference(&before) {
            if !moves.files.values().any(|file| *file == place.file) {
                added.entry(&place.name).or_default().push(place);
            }
        }
        // A name that has left one place and come to one other has moved there.
        for (name, from) in gone.iter().filter(|(name, _)| !name.is_empty()) {
            let ([from], Some([to])) = (&from[..], added.get(name).map(Vec::as_slice)) else {
                continue;
            };
            moves.places.insert((*from).clone(), (*to).clone());
            let old_module = from.with_name("");
            let new_module = to.with_name("");
            if !now.contains(&old_module) && !before.contains(&new_module) {
                if old_module.scope.is_empty() && new_module.scope.is_empty() {
                    moves.files.entry(from.file.clone()).or_insert(to.file.clone());
                }
                moves.places.entry(old_module).or_insert(new_module);
            }
        }
        moves
    }

    pub(super) fn file<'s>(&'s self, file: &'s Utf8Path) -> &'s Utf8Path {
        self.files.get(file).map_or(file, Utf8PathBuf::as_path)
    }

    fn place(&self, place: &Place) -> Place {
        if let Some(moved) = self.places.get(place) {
            return moved.clone();
        }
        match self.places.get(&place.with_name("")) {
            Some(module) => module.with_name(&place.name),
            None => Place { file: self.file(&place.file).into(), ..place.clone() },
        }
    }

    pub(super) fn apply(&self, targets: Targets) -> Targets {
        let moved = |target| match target {
            Target::Own(place) => Target::Own(self.place(&place)),
            outside => outside,
        };
        targets.into_iter().map(moved).collect()
    }
}

fn has_same_tokens(one: &File<'_>, other: &File<'_>) -> bool {
    let words = one.anatomy.tokens.iter().map(|token| &token.text);
    one.path.extension() == other.path.extension()
        && words.eq(other.anatomy.tokens.iter().map(|token| &token.text))
}
