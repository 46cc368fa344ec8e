//! A mutant in its context, laid out like a rustc diagnostic.

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use redden_gaps::Gap;
use redden_model::{JudgedMutant, Moment, Mutant, Verdict};

use crate::advice;
use crate::diagnosis::{self, Diagnosis, Evidence};
use crate::patch::surroundings;
use crate::text::{one_line, quoted, visible};

const CONTEXT_LINES: usize = 2;
const UNFOLDED_LINES: usize = 6;
const SHORT_COMMIT: usize = 10;

/// Names at most `limit` of the gap's other survivors.
pub(super) fn gap(evidence: &Evidence<'_>, gap: &Gap<'_>, limit: usize) -> String {
    let mut notes = notes(evidence.diagnose(gap));
    let lead = &gap.lead().mutant;
    let others = &gap.entries[1..];
    notes.extend(others.iter().take(limit).map(|JudgedMutant { mutant, .. }| {
        let file = if mutant.file == lead.file { "line " } else { &format!("{}:", mutant.file) };
        (
            "also",
            format!("{file}{}: {} [{}]", mutant.line, diagnosis::description(mutant), mutant.id),
        )
    }));
    if others.len() > limit {
        notes.push(("also", format!("{} more, which `show` lists", others.len() - limit)));
    }
    notes.push(("id", lead.id.to_string()));
    diagnostic(evidence, gap.lead(), &advice::title(gap), notes)
}

pub(super) fn entry(evidence: &Evidence<'_>, entry: &JudgedMutant) -> String {
    let mutant = &entry.mutant;
    let mut notes = match entry.is_open() {
        true => notes(evidence.survivor(entry)),
        false => vec![("note", evidence.explain(entry))],
    };
    notes.push(("mutator", mutant.mutator.clone()));
    notes.extend(diagnosis::engine(entry).map(|engine| ("engine", engine)));
    notes.push(("id", mutant.id.to_string()));
    diagnostic(evidence, entry, &diagnosis::description(mutant), notes)
}

fn notes(diagnosis: Diagnosis) -> Vec<(&'static str, String)> {
    let mut notes = vec![("note", diagnosis.evidence)];
    notes.extend(diagnosis.neighbour.map(|neighbour| ("note", neighbour)));
    notes.extend(diagnosis.settlement.map(|settlement| ("settle", settlement)));
    notes.push(("help", diagnosis.step));
    notes
}

fn diagnostic(
    evidence: &Evidence<'_>,
    entry: &JudgedMutant,
    title: &str,
    mut notes: Vec<(&str, String)>,
) -> String {
    let (word, cause) = entry.judgement.verdict.words();
    let level = match entry.judgement.verdict {
        Verdict::Survived { .. } if entry.is_open() && !entry.old => Level::ERROR,
        Verdict::Survived { .. } | Verdict::Inconclusive { .. } => Level::WARNING,
        _ => Level::NOTE,
    };
    let age = match (entry.old, &evidence.report.ratchet) {
        (true, _) => " (old)",
        (false, Some(_)) if entry.is_open() => " (new)",
        _ => "",
    };
    let history = evidence.report.standing.as_ref().and_then(|it| it.history.get(&entry.mutant.id));
    let staleness = if history.is_some_and(|it| it.stale) { " (stale)" } else { "" };
    if let Some(Moment { date, commit }) = history.and_then(|it| it.first_seen.as_ref()) {
        let commit =
            commit.as_ref().map(|it| format!(", at {}", it.get(..SHORT_COMMIT).unwrap_or(it)));
        notes.insert(
            notes.len() - 1,
            ("first seen", format!("{date}{}", commit.unwrap_or_default())),
        );
    }
    let notes =
        notes.into_iter().map(|(name, text)| Level::NOTE.with_name(name).message(one_line(&text)));
    let title = level.with_name(word).primary_title(format!("{title}{age}{staleness}")).id(cause);
    let group =
        title.element(context(&entry.mutant, evidence.source(&entry.mutant))).elements(notes);
    Renderer::styled().render(&[group]) + "\n"
}

fn context(mutant: &Mutant, source: Option<&str>) -> Element<'static> {
    let path = one_line(mutant.file.as_str());
    let Some(source) = source else {
        return Origin::path(path).line(mutant.line).char_column(mutant.column).into();
    };
    let (before, after) = surroundings(mutant, source, CONTEXT_LINES);
    let before = visible(before.trim_start_matches('\u{feff}'));
    let original = visible(&mutant.original);
    let after = visible(after);
    let span = before.len()..before.len() + original.len();
    let label = match mutant.replacement.trim() {
        "" => "deleted".to_owned(),
        replacement if original.is_empty() => format!("{} is inserted", quoted(replacement)),
        replacement => format!("becomes {}", quoted(replacement)),
    };
    Snippet::source([&before, &original, after.trim_end()].concat())
        .path(path)
        .line_start(mutant.line.saturating_sub(before.matches('\n').count()))
        .fold(original.lines().count() > UNFOLDED_LINES)
        .annotation(AnnotationKind::Primary.span(span).label(label))
        .into()
}
