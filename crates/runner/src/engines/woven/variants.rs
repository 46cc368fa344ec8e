//! What the build tells the weave about the variants of constants.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use redden_weave::Weave;

use crate::rust::Cargo;

/// Adds the variants, and gives the cargo whose builds list the uses of their constants.
pub(super) fn add<'a>(
    weave: &mut Weave<'_>,
    cargo: &Cargo<'a>,
    woven_files: &BTreeSet<Utf8PathBuf>,
) -> Cargo<'a> {
    let unwoven = cargo.project.sources.iter().filter(|(file, _)| !woven_files.contains(*file));
    weave.add_variants(&Vec::from_iter(unwoven.map(|(_, source)| &*source.text)));
    let mut cargo = cargo.clone();
    if let Some(runtime) = &mut cargo.runtime {
        runtime.has_variants = weave.has_variants();
    }
    cargo
}

/// Whether rustdoc, which printed this, has compiled any doctest. It shows no warning of theirs.
pub(super) fn has_compiled_doctests(output: &str) -> bool {
    let mut results =
        output.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
    results.any(|(_, result)| !result.starts_with("ignored"))
}
