//! Tells the parts of the code that a record does not rest on from the rest.

use std::cell::LazyCell;
use std::collections::HashMap;

use camino::Utf8Path;
use redden_model::Span;
use redden_project::{Project, Role, Source};
use redden_syntax::{Function, in_parallel};
use redden_weave::InertMacros;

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
    let outward = outward_code(project, parts, |function| !function.is_test);
    rest.extend(outward.iter().map(|(_, code)| code.as_str()));
    pieces.rest = digest(rest);
}

/// For each file that has any, a digest of the code in the wanted parts that other code may notice,
/// since a macro can make items of it.
pub(super) fn outward_code<'a>(
    project: &'a Project,
    parts: &Parts<'_>,
    is_wanted: fn(&Function) -> bool,
) -> Vec<(&'a Source, String)> {
    let sources = Vec::from_iter(&project.sources);
    let digests = in_parallel(&sources, |(file, source)| {
        let mut all = Vec::new();
        let inert = LazyCell::new(|| InertMacros::of(&source.text));
        for (function, part) in &parts[file.as_path()] {
            let body = &source.text[function.body.range()];
            if !is_wanted(function) || !body.contains(['!', '#']) {
                continue;
            }
            let mut code = inert.outward_code(body, source.edition);
            if !code.is_empty() {
                // A test's attributes decide whether it is compiled.
                let head = &source.text[part.start..function.body.start];
                all.extend([file.to_string(), function.path.clone(), head.to_owned()]);
                all.append(&mut code);
            }
        }
        (!all.is_empty()).then(|| digest(all))
    });
    project.sources.values().zip(digests).filter_map(|(source, it)| Some((source, it?))).collect()
}

/// By file, the parts that a verdict rests on only if they ran.
pub(super) type Parts<'a> = HashMap<&'a Utf8Path, Vec<(&'a Function, Span)>>;
