//! What the build tells the weave about the variants of constants and enums.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use redden_project::Project;
use redden_weave::{CodeText, Weave};

use crate::rust::Cargo;

/// Adds the variants, and gives the cargo whose builds list the uses of their constants.
pub(super) fn add<'a>(
    weave: &mut Weave<'_>,
    cargo: &Cargo<'a>,
    woven_files: &BTreeSet<Utf8PathBuf>,
) -> Cargo<'a> {
    let unwoven = cargo.project.sources.iter().filter(|(file, _)| !woven_files.contains(*file));
    weave.add_variants(&Vec::from_iter(unwoven.map(|(_, source)| &*source.text)));
    let pages = included_pages(cargo.project);
    let no_roots = BTreeSet::new();
    let mut texts = Vec::new();
    for (path, source) in &cargo.project.sources {
        texts.push(CodeText { path, text: &source.text, roots: &source.roots });
    }
    texts.extend(pages.iter().map(|(path, text)| CodeText { path, text, roots: &no_roots }));
    weave.add_enums(&texts);
    let mut cargo = cargo.clone();
    if let Some(runtime) = &mut cargo.runtime {
        runtime.has_variants = weave.has_variants();
    }
    cargo
}

/// The Markdown files that sources may include as their docs, and so with doctests.
fn included_pages(project: &Project) -> BTreeMap<Utf8PathBuf, String> {
    let mut paths = BTreeSet::new();
    for (file, source) in &project.sources {
        for page in source.outline.included_text.iter().flatten().filter(|it| it.ends_with(".md")) {
            // Where only its name is written out, it is most often in the package's folder.
            let folders = file.ancestors().skip(1);
            paths.extend(folders.map(|folder| folder.join(page.trim_start_matches('/'))));
        }
    }
    let read = |path| Some((fs_err::read_to_string(project.root.join(&path)).ok()?, path));
    paths.into_iter().filter_map(read).map(|(text, path)| (path, text)).collect()
}
