//! What a failed build says of its one edit.

use redden_model::{CompilerCause, Mutant, Verdict};
use redden_project::Project;
use redden_weave::Place;

use super::built_copy::edited_texts;
use crate::judge::Limit;
use crate::rust::{Failure, libtest};
use crate::sandbox::End;

/// The verdict on a mutant that does not build.
pub(super) fn verdict(mut failure: Failure) -> Verdict {
    let killed = |cause, message: &str| Verdict::KilledByCompiler {
        cause,
        code: String::new(),
        message: message.into(),
    };
    failure.errors.sort();
    match (&failure.end, failure.errors.first()) {
        (End::Exceeded(Limit::Memory), _) => {
            killed(CompilerCause::Const, "code that runs while compiling takes all memory")
        }
        (End::Exceeded(_), _) => {
            killed(CompilerCause::Const, "code that runs while compiling does not end")
        }
        (_, Some(error)) => error.verdict(),
        (_, None) => {
            let panics = libtest::panics(&failure.shown);
            let said =
                panics.last().map_or("", |panic| panic.message.lines().next().unwrap_or_default());
            killed(
                CompilerCause::Other,
                format!("code that runs while building failed. {said}").trim(),
            )
        }
    }
}

/// Whether the error that gives the verdict is in a constant or static of a module. The compiler
/// evaluates those whether or not any function uses them, so no edit of a body can mend it.
pub(super) fn is_in_a_free_constant(failure: &Failure, project: &Project, mutant: &Mutant) -> bool {
    let places: &[Place] = match (&failure.end, &failure.slow_constant) {
        (End::Exceeded(Limit::Cpu), Some(warning)) => &warning.related,
        (End::Exit(_), _) => failure.errors.iter().min().map_or(&[], |error| &error.places),
        _ => &[],
    };
    let edited = edited_texts(project, &[mutant]);
    let is_in_one = |place: &Place| {
        let Some(source) = project.sources.get(&place.file) else { return false };
        let text = edited.iter().find(|it| it.0 == place.file).map_or(&source.text, |it| &it.1);
        let constants = redden_syntax::free_constants(text, source.edition);
        constants.iter().any(|constant| constant.contains(place.span))
    };
    !project.sources[&mutant.file].runs_at_build_time && places.last().is_some_and(is_in_one)
}
