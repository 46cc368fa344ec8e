//! Cuts off the Rust code that cannot decide whether other code compiles: tests, and most bodies.

use std::collections::HashSet;

use redden_project::{Project, Role};
use redden_syntax::Function;
use redden_weave::Weave;

use super::parts::{Parts, leave_rest};
use super::pieces::Pieces;

/// Only its rest is of use, since what the compiler has refused rests on no piece.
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
    leave_rest(project, &parts, &mut pieces);
    pieces
}
