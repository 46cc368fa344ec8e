//! What confinement has refused a launch, and whether that may be why it failed.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

/// How Rust, shells, Python and Node print EACCES, EPERM, EXDEV and EROFS, the errors of confinement.
/// The bare words are not enough, since a program may use them for an error of its own.
const ERRORS: [&str; 15] = [
    "Os { code: 13,",
    "Os { code: 1,",
    "(os error 13)",
    "(os error 1)",
    ": Permission denied",
    ": Operation not permitted",
    "[Errno 13]",
    "[Errno 1]",
    "cross-device link",
    "EACCES",
    "EPERM",
    "EXDEV",
    "EROFS",
    "Read-only file system",
    "Cross-device link",
];

/// One thing that was refused, in words that repeat from run to run.
pub(crate) type Denial = String;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Denials {
    /// Those that were seen, and that the same code does not meet with no mutant.
    pub(in crate::sandbox) new: BTreeSet<Denial>,
    /// It has met others, or may have where they cannot be seen. Green runs do so too.
    pub(in crate::sandbox) has_others: bool,
    /// It was seen to meet one that the baseline meets too.
    pub(in crate::sandbox) has_usual: bool,
    /// The real folders in which it was refused a change.
    pub(in crate::sandbox) folders: BTreeSet<Utf8PathBuf>,
    /// It has asked for a change that only a stand-in has spared a refusal.
    pub(crate) has_changed_a_stand_in: bool,
}

impl Denials {
    /// Such as a move into a mounted one, or the start of a program in one that is not.
    pub(in crate::sandbox) const HINDERED: &str = "a call that a stand-in cannot make";

    fn are_new(&self) -> bool {
        !self.new.is_empty()
    }

    /// The refused folders that the user may be told to name under `writable`.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.folders.iter().filter(|folder| !Self::holds_the_home(folder))
    }

    /// Leave to write there would let a mutant delete all of the user's files.
    pub(in crate::sandbox) fn holds_the_home(folder: &Utf8Path) -> bool {
        static HOME: LazyLock<Option<PathBuf>> =
            LazyLock::new(|| std::env::home_dir()?.canonicalize().ok());
        folder.parent().is_none() || HOME.as_ref().is_some_and(|home| home.starts_with(folder))
    }

    /// The baseline is green in spite of its usual ones, but a mutant may be the first to mind one.
    pub(crate) fn are_any_seen(&self) -> bool {
        self.has_usual || self.are_new()
    }

    /// Whether a test's red that printed this may be the doing of confinement.
    pub(crate) fn may_have_caused_red(&self, printed: &str) -> bool {
        self.are_any_seen() || self.may_explain(printed)
    }

    /// Whether a failure that printed this may be the doing of confinement.
    pub(crate) fn may_explain(&self, printed: &str) -> bool {
        self.are_new() || self.has_others && ERRORS.iter().any(|it| printed.contains(it))
    }

    /// Sets aside those that a run with no mutant has met too.
    pub(crate) fn set_aside(&mut self, usual: &Self) {
        self.has_usual |= !self.new.is_disjoint(&usual.new);
        self.has_others |= self.has_usual;
        self.new.retain(|denial| !usual.new.contains(denial));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(denials: &[&str]) -> Denials {
        Denials { new: denials.iter().map(|&it| it.into()).collect(), ..Denials::default() }
    }

    #[test]
    fn the_home_is_never_a_folder_to_make_writable() {
        let home = std::env::home_dir().unwrap().canonicalize().unwrap();
        let home = Utf8PathBuf::try_from(home).unwrap();
        let cache = home.join(".cache");
        let folders = BTreeSet::from(["/".into(), home, cache.clone()]);
        let denials = Denials { folders, ..Denials::default() };
        assert_eq!(Vec::from_iter(denials.folders()), [&cache]);
    }

    #[test]
    fn a_new_denial_explains_any_failure_and_a_usual_one_only_its_own_error() {
        for (met, is_silent_explained, is_error_explained) in
            [(&[][..], false, false), (&["cache"], false, true), (&["cache", "log"], true, true)]
        {
            let mut denials = of(met);
            denials.set_aside(&of(&["cache"]));
            assert_eq!(denials.may_have_caused_red("assertion failed"), !met.is_empty());
            assert_eq!(denials.may_explain("assertion failed"), is_silent_explained);
            assert_eq!(denials.may_explain("(os error 13)"), is_error_explained);
        }
    }
}
