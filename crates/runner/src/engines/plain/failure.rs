//! What a failed build says of its one edit.

use redden_model::{CompilerCause, InconclusiveCause, Mutant, Verdict};
use redden_project::Project;
use redden_syntax::{Outline, on_big_stack};
use redden_weave::Place;

use super::built_copy::edited_texts;
use crate::judge::Limit;
use crate::rust::{Failure, libtest};
use crate::sandbox::End;

/// Whether the failure shows by itself that the edit has caused it.
pub(super) fn has_evidence(failure: &Failure) -> bool {
    match failure.end.limit() {
        Some(Limit::Cpu | Limit::Memory) => failure.slow_constant.is_some(),
        Some(_) => false,
        None => failure.diagnosis().is_some(),
    }
}

/// The verdict on a mutant that does not build. A failure with no evidence must have come twice,
/// with a good build of the unedited code between.
pub(super) fn verdict(failure: &Failure, runs_at_build_time: bool) -> Verdict {
    let killed = |cause, message: &str| Verdict::KilledByCompiler {
        cause,
        code: String::new(),
        message: message.into(),
    };
    let has_run_and_failed =
        failure.is_of_a_build_script() || runs_at_build_time && failure.errors.is_empty();
    let is_the_edit_s_doing =
        has_evidence(failure) || has_run_and_failed && !crate::rust::is_killed(&failure.shown);
    if !is_the_edit_s_doing {
        let seen = match (failure.end.limit(), failure.errors.first()) {
            (Some(_), _) => "the build passed one of its limits",
            (None, Some(error)) => &error.message,
            (None, None) => "the compiler crashed, or was killed",
        };
        let why = format!("its build failed with no error of the compiler about the code: {seen}");
        return Verdict::inconclusive(InconclusiveCause::WrongReason, why);
    }
    match (failure.end.limit(), failure.diagnosis()) {
        (Some(Limit::Memory), _) => {
            killed(CompilerCause::Const, "code that runs while compiling takes all memory")
        }
        (Some(Limit::Writes), _) => {
            killed(CompilerCause::Const, "code that runs while compiling fills the disk")
        }
        (Some(_), _) => killed(CompilerCause::Const, "code that runs while compiling does not end"),
        (None, Some(error)) => error.verdict(),
        (None, None) => {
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
        (End::Exit(_), _) => match failure.diagnosis() {
            Some(error) if error.is_slow_constant() => &error.related,
            Some(error) => &error.places,
            None => &[],
        },
        _ => &[],
    };
    let edited = edited_texts(project, &[mutant]);
    let is_in_one = |place: &Place| {
        let Some(source) = project.sources.get(&place.file) else { return false };
        let holds = |it: &Outline| it.free_constants.iter().any(|span| span.contains(place.span));
        match edited.iter().find(|it| it.0 == place.file) {
            Some((_, text)) => {
                on_big_stack(|| Outline::of(text, source.edition)).is_ok_and(|it| holds(&it))
            }
            None => holds(&source.outline),
        }
    };
    !project.sources[&mutant.file].runs_at_build_time && places.last().is_some_and(is_in_one)
}
