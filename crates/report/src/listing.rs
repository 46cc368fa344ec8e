//! Which entries of survivors are printed.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use redden_gaps::Gap;

/// By default, all. The counts and the findings are of the whole report whatever this says.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// Only the first so many.
    pub top: Option<usize>,
    /// Only those with a survivor in one of these files.
    pub files: Option<BTreeSet<Utf8PathBuf>>,
}

impl Listing {
    /// Those that are printed, and those that only `top` leaves out.
    pub(crate) fn split<'g, 'a>(
        &self,
        gaps: &'g [Gap<'a>],
    ) -> (Vec<&'g Gap<'a>>, Vec<&'g Gap<'a>>) {
        let is_wanted = |gap: &&Gap<'_>| {
            let holds =
                |files: &BTreeSet<_>| gap.entries.iter().any(|it| files.contains(&it.mutant.file));
            self.files.as_ref().is_none_or(holds)
        };
        let mut shown = Vec::from_iter(gaps.iter().filter(is_wanted));
        let rest = shown.split_off(self.top.map_or(shown.len(), |top| top.min(shown.len())));
        (shown, rest)
    }
}
