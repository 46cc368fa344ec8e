//! What the build tells the weave about the variants of constants.

use redden_project::Project;
use redden_weave::Weave;

use super::build::woven_files;
use crate::rust::Cargo;

/// Adds the variants, and gives the cargo whose builds list the uses of their constants.
pub(super) fn add<'a>(weave: &mut Weave<'_>, cargo: &Cargo<'a>) -> Cargo<'a> {
    weave.add_variants(&unwoven_texts(cargo.project));
    let mut cargo = cargo.clone();
    if let Some(runtime) = &mut cargo.runtime {
        runtime.has_variants = weave.has_variants();
    }
    cargo
}

fn unwoven_texts(project: &Project) -> Vec<&str> {
    let woven = woven_files(project);
    let others = project.sources.iter().filter(|(file, _)| !woven.contains(*file));
    others.map(|(_, source)| &*source.text).collect()
}

/// Whether rustdoc, which printed this, has compiled any doctest. It shows no warning of theirs.
pub(super) fn has_compiled_doctests(output: &str) -> bool {
    let mut results =
        output.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
    results.any(|(_, result)| !result.starts_with("ignored"))
}
