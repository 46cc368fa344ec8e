//! The macros that each package can call. One file's macro may hide the cfg of another's items.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use redden_model::Span;
use redden_syntax::{Macros, Outline, in_parallel};

use crate::{Project, Role, Source};

impl Project {
    /// By package, its own macros and those that the members it depends on export.
    pub fn macros(&self) -> BTreeMap<String, Macros> {
        by_package(&self.sources)
    }
}

fn by_package(sources: &BTreeMap<Utf8PathBuf, Source>) -> BTreeMap<String, Macros> {
    let defines = |it: &&Source| it.role == Role::Product && it.text.contains("macro_rules");
    let files = Vec::from_iter(sources.values().filter(defines));
    let defined = in_parallel(&files, |source| {
        let cfg = source.outline.condition_at(whole(source));
        Macros::defined_in(&source.text, source.edition, cfg)
    });
    let mut packages = BTreeMap::<String, Macros>::new();
    for (source, macros) in files.iter().zip(&defined) {
        packages.entry(source.package.clone()).or_default().extend(macros);
    }
    let own = packages.clone();
    let dependents = BTreeMap::from_iter(files.iter().map(|it| (&it.package, &it.tested_by)));
    for (package, dependents) in dependents {
        for dependent in dependents {
            packages.entry(dependent.clone()).or_default().import(&own[package]);
        }
    }
    packages
}

/// Outlines again each file that may call a macro of its package, now that all files are known.
/// Gives the outlines that have gained links, by file, since the files behind those are not yet known.
pub(crate) fn complete_outlines(
    sources: &mut BTreeMap<Utf8PathBuf, Source>,
) -> Vec<(Utf8PathBuf, Outline)> {
    let macros = by_package(sources);
    let calls = |source: &Source| {
        source.role == Role::Product
            && macros.get(&source.package).is_some_and(|it| it.may_be_called_in(&source.text))
    };
    let mut callers = Vec::from_iter(sources.iter_mut().filter(|(_, source)| calls(source)));
    let outlines = in_parallel(&callers, |(_, source)| {
        Outline::with_macros(&source.text, source.edition, &macros[&source.package])
    });
    let mut grown = Vec::new();
    for ((file, source), outlined) in callers.iter_mut().zip(outlines) {
        let Ok((mut outline, _)) = outlined else { continue };
        if outline.links.len() > source.outline.links.len() {
            grown.push((file.to_path_buf(), outline.clone()));
        }
        // The cfg of the file as a whole comes from the `mod` that leads to it.
        if let Some(cfg) = source.outline.condition_at(whole(source)) {
            outline.conditional.insert(0, (whole(source), cfg));
        }
        source.outline = outline;
    }
    grown
}

fn whole(source: &Source) -> Span {
    Span::new(0, source.text.len())
}
