//! Cuts off the Rust code that cannot decide whether other code compiles: tests, and most bodies.

use std::collections::{HashMap, HashSet};

use redden_project::{Project, Role};
use redden_syntax::Function;
use redden_weave::Weave;

use super::digest;
use super::parts::{Parts, leave_rest};
use super::pieces::Pieces;

/// What the compiler has refused rests on its rest, and on the hidden parts that the error is about.
pub(crate) fn cut_interfaces(project: &Project, weave: &Weave<'_>) -> Pieces {
    let hidden = HashSet::<_>::from_iter(weave.hidden_bodies());
    let mut parts = Parts::new();
    for (file, source) in &project.sources {
        let part = |function: &Function| {
            let is_hidden = match source.role {
                Role::Test => {
                    function.is_test && !source.text[function.span.range()].contains("impl")
                }
                _ => hidden.contains(&(file.as_path(), function.body)),
            };
            is_hidden.then_some(if function.is_test { function.span } else { function.body })
        };
        let functions = source.outline.functions.iter();
        parts.insert(file, functions.filter_map(|it| Some((it, part(it)?))).collect());
    }
    let mut pieces = Pieces::default();
    leave_rest(project, weave, &parts, &mut pieces);
    for (file, own_parts) in parts {
        let mut namesakes = HashMap::<&str, usize>::new();
        let hidden_parts = pieces.hidden_parts.entry(file.to_owned()).or_default();
        for (function, part) in own_parts {
            let ordinal = namesakes.entry(&function.path).or_default();
            *ordinal += 1;
            let code = &project.sources[file].text[part.range()];
            let named = [file.as_str(), &function.path, &ordinal.to_string(), code];
            hidden_parts.push((part, digest(named)));
        }
    }
    pieces
}
