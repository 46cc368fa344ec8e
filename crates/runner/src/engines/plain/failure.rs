//! What a failed build says of its one edit.

use redden_model::{CompilerCause, InconclusiveCause, Mutant, Span, Verdict};
use redden_project::{Project, Source};
use redden_weave::{Diagnostic, Place};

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

/// The places of the edit and of an error that lasts while the code round those, and all interfaces,
/// stay as they are. They are in the unedited text. `None` if each error may rest on other bodies.
pub(super) fn places_of_a_lasting_error(
    failure: &Failure,
    project: &Project,
    mutant: &Mutant,
) -> Option<Vec<Place>> {
    let (said, others) = match failure.end {
        _ if project.sources[&mutant.file].runs_at_build_time => return None,
        End::Exceeded(Limit::Cpu) => (failure.slow_constant.as_ref()?, &[][..]),
        End::Exit(_) => (failure.diagnosis()?, &failure.errors[..]),
        _ => return None,
    };
    let is_lasting = |error: &&Diagnostic| {
        // Only its help names the constant that is slow.
        let is_slow = error.is_slow_constant() || failure.slow_constant.as_ref() == Some(error);
        let Some(place) = (if is_slow { &error.related } else { &error.places }).last() else {
            return false;
        };
        let Place { file, span } = before_the_edit(place, mutant);
        let source = project.sources.get(&file);
        source.is_some_and(|it| error.is_of_definition() || is_in_a_free_constant(it, span))
    };
    let lasting = std::iter::once(said).chain(others).find(is_lasting)?;
    let places = [said, lasting].into_iter().flat_map(|it| it.places.iter().chain(&it.related));
    let edit = Place { file: mutant.file.clone(), span: mutant.span };
    Some(places.map(|place| before_the_edit(place, mutant)).chain([edit]).collect())
}

/// The compiler evaluates such a constant or static whether or not any code uses it. That is not so
/// of the generic code that one may declare.
fn is_in_a_free_constant(source: &Source, place: Span) -> bool {
    let free = source.outline.const_items.iter().filter(|it| it.is_free_value());
    let holders = free.map(|it| it.whole).filter(|span| span.contains(place));
    holders.min_by_key(|span| span.range().len()).is_some_and(|constant| {
        let before = &source.text[constant.start..place.start];
        let mut words = before.split(|it: char| !it.is_alphanumeric() && it != '_');
        !words.any(|word| ["impl", "trait", "fn"].contains(&word))
    })
}

/// An end of the place that lies in the replacement becomes that end of the edit.
fn before_the_edit(place: &Place, mutant: &Mutant) -> Place {
    if place.file != mutant.file {
        return place.clone();
    }
    let edit = mutant.span;
    let end_of_replacement = edit.start + mutant.replacement.len();
    let moved = |offset: usize, inside: usize| match offset.checked_sub(end_of_replacement) {
        _ if offset <= edit.start => offset,
        Some(distance) => edit.end + distance,
        None => inside,
    };
    let span = Span::new(moved(place.span.start, edit.start), moved(place.span.end, edit.end));
    Place { file: place.file.clone(), span }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::fake::mutant;

    #[test]
    fn a_place_in_the_edited_text_is_found_in_the_original() {
        let edit = Mutant { span: Span::new(10, 12), replacement: "four".into(), ..mutant("") };
        let before = |start, end| {
            let place = Place { file: edit.file.clone(), span: Span::new(start, end) };
            before_the_edit(&place, &edit).span.range()
        };
        assert_eq!(before(2, 10), 2..10);
        assert_eq!(before(11, 13), 10..12);
        assert_eq!(before(8, 20), 8..18);
        assert_eq!(before(14, 15), 12..13);
    }
}
