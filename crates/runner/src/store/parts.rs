//! Tells the parts of the code that a record does not rest on from the rest.

use std::collections::HashMap;

use camino::Utf8Path;
use redden_model::Span;
use redden_project::Project;
use redden_syntax::Function;

use super::digest;

/// A digest of the code outside these parts.
pub(super) fn fingerprint_rest(project: &Project, parts: &Parts<'_>) -> String {
    let mut rest = Vec::new();
    for (file, source) in &project.sources {
        rest.push(file.as_str());
        let mut done = 0;
        for (_, part) in &parts[file.as_path()] {
            if part.start >= done {
                rest.push(source.text[done..part.start].trim());
                done = part.end;
            }
        }
        rest.push(source.text[done..].trim());
    }
    rest.retain(|text| !text.is_empty());
    digest(rest)
}

/// By file, the parts that a verdict rests on only if they ran.
pub(super) type Parts<'a> = HashMap<&'a Utf8Path, Vec<(&'a Function, Span)>>;
