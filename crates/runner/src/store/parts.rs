//! Tells the parts of the code that a record does not rest on from the rest.

use std::collections::HashMap;

use camino::Utf8Path;
use redden_model::Span;
use redden_project::{Project, Role};
use redden_syntax::Function;

use super::digest;
use super::pieces::Pieces;

/// Makes the code outside these parts the rest of `pieces`.
pub(super) fn leave_rest(project: &Project, parts: &Parts<'_>, pieces: &mut Pieces) {
    let mut rest = Vec::new();
    for (file, source) in &project.sources {
        // The text that we have of a file that does not parse may not be all of it.
        if source.role != Role::Unparsed {
            pieces.files.insert(file.clone());
        }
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
    pieces.rest = digest(rest);
}

/// By file, the parts that a verdict rests on only if they ran.
pub(super) type Parts<'a> = HashMap<&'a Utf8Path, Vec<(&'a Function, Span)>>;
