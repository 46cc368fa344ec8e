//! Reads the requirements of all of a spec's files.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::settings::read_text;
use regex::Regex;

use super::markdown::{self, Requirement};
use super::prose::Passage;
use crate::{Error, Settings};

/// Shapes like `INV-07`, `ERR-293-02` and `TC-NOM-07`.
pub(super) const ID_PATTERN: &str = r"\b[A-Z]{2,}(?:-[A-Z0-9]+)*-[0-9]{2,}\b";

/// By id, each definition and where it is.
pub(super) type Definitions = BTreeMap<String, Vec<(Requirement, String)>>;

pub(super) fn id_pattern(settings: &Settings) -> Result<Regex, Error> {
    Regex::new(settings.id_pattern.as_deref().unwrap_or(ID_PATTERN))
        .map_err(|error| Error::Usage(format!("the setting `id-pattern` is not valid: {error}")))
}

pub(super) fn read(
    root: &Utf8Path,
    paths: &[Utf8PathBuf],
    pattern: &Regex,
) -> Result<(Definitions, Vec<Passage>), Error> {
    let mut definitions = Definitions::new();
    let mut passages = Vec::new();
    for path in paths {
        let path = if path.exists() { path.clone() } else { root.join(path) };
        let text = read_text(&path)?;
        let requirements = markdown::requirements(&text, pattern);
        if requirements.is_empty() {
            return Err(Error::Usage(format!(
                "{path} defines no requirement: no item, row or heading starts \
                 with an id that matches `{pattern}`; \
                 set `id-pattern` in redden.toml if yours look different"
            )));
        }
        let name = redden_project::relative(root, &path.canonicalize_utf8()?);
        for (text, line) in markdown::passages(&text) {
            passages.push(Passage { text, location: format!("{name}:{line}") });
        }
        for requirement in requirements {
            let location = format!("{name}:{}", requirement.line);
            definitions.entry(requirement.id.clone()).or_default().push((requirement, location));
        }
    }
    Ok((definitions, passages))
}

/// The id itself, those that it mentions, and so on.
pub(super) fn mentioned<'a>(definitions: &'a Definitions, id: &str) -> BTreeSet<&'a str> {
    let mut found = BTreeSet::new();
    let mut open = vec![id];
    while let Some(id) = open.pop() {
        if let Some((id, all)) =
            definitions.get_key_value(id).filter(|(id, _)| !found.contains(id.as_str()))
        {
            found.insert(id.as_str());
            open.extend(all.iter().flat_map(|(it, _)| &it.mentions).map(String::as_str));
        }
    }
    found
}
