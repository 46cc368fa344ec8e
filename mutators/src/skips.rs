//! What the user has marked to be left alone: `// redden: skip`, and cargo-mutants' attributes.

use camino::Utf8Path;
use redden_model::{Finding, Lines, Mutant, Severity, Span};
use regex::Regex;

use crate::attributes::{Marking, Order};
use crate::precheck::{Grammar, Pieces};

pub(crate) struct Skip {
    /// A mutant that starts here is skipped.
    pub covers: Span,
    pub mutator: Option<String>,
    /// Only the mutants whose names match.
    pub names: Option<Regex>,
    pub reason: String,
    /// Of a comment. An attribute is never reported as stale, since cargo-mutants reads it too.
    pub line: Option<usize>,
}

impl Skip {
    pub(crate) fn applies_to(&self, mutant: &Mutant) -> bool {
        self.mutator.as_ref().is_none_or(|named| *named == mutant.mutator)
            && self.names.as_ref().is_none_or(|names| names.is_match(&mutant.name))
    }
}

/// The skip of an attribute, or a finding if it cannot be read.
pub(crate) fn of_marking(
    path: &Utf8Path,
    pieces: &Pieces<'_>,
    marking: Marking,
) -> Result<Skip, Box<Finding>> {
    let Marking { attribute, expression, order } = marking;
    let (names, reason) = match order {
        Order::Skip => (None, "#[mutants::skip]".to_owned()),
        Order::Exclude(names) => {
            let reason = format!("#[mutants::exclude_re({:?})]", names.as_str());
            (Some(names), reason)
        }
        Order::Malformed(why) => {
            let line = Lines::new(pieces.text).line(attribute.start);
            let message = format!("This attribute skips nothing: {why}.");
            let remedy = "Write `#[mutants::exclude_re(\"REGEX\")]`.";
            return Err(malformed(path, line, message, remedy).into());
        }
    };
    let holder = pieces.around(attribute).find(|(_, grammar)| *grammar != Grammar::Body);
    let holder = holder.map_or(attribute, |(span, _)| span);
    // At the start of a statement, it is on the whole statement.
    let covers = expression.filter(|it| it.start > holder.start).unwrap_or(holder);
    Ok(Skip { covers, mutator: None, names, reason, line: None })
}

fn malformed(path: &Utf8Path, line: usize, message: String, remedy: &str) -> Finding {
    Finding {
        severity: Severity::Major,
        rule: "skip-malformed".into(),
        reference: path.to_string(),
        location: format!("{path}:{line}"),
        message,
        impact: "The mutants that it was meant for are judged.".into(),
        remedy: remedy.into(),
    }
}

/// The skips of a file's comments, and a finding for each that cannot be read.
pub(crate) fn of_comments(
    path: &Utf8Path,
    pieces: &Pieces<'_>,
    comments: &[Span],
    is_mutator: impl Fn(&str) -> bool,
) -> (Vec<Skip>, Vec<Finding>) {
    let text = pieces.text;
    let mut skips = Vec::new();
    let mut findings = Vec::new();
    let lines = Lines::new(text);
    for (index, comment) in comments.iter().enumerate() {
        let said =
            text[comment.range()].trim_end_matches("*/").trim_start_matches(['/', '*', '#']).trim();
        // A doc comment may well describe the syntax.
        let is_doc =
            text[comment.range()].starts_with("///") || text[comment.range()].starts_with("//!");
        if is_doc {
            continue;
        }
        let Some(order) = said.strip_prefix("redden:") else { continue };
        let line = lines.line(comment.start);
        match read(order, &is_mutator) {
            Ok((mutator, reason)) => skips.push(Skip {
                covers: covered(pieces, &comments[index..]),
                mutator,
                names: None,
                reason,
                line: Some(line),
            }),
            Err(why) => {
                let message = format!("This comment skips nothing: {why}.");
                findings.push(malformed(
                    path,
                    line,
                    message,
                    "Write `// redden: skip [MUTATOR] -- reason`.",
                ));
            }
        }
    }
    (skips, findings)
}

fn read(
    order: &str,
    is_mutator: impl Fn(&str) -> bool,
) -> Result<(Option<String>, String), String> {
    let (words, reason) = order.split_once("--").or(order.split_once('—')).unwrap_or((order, ""));
    let words = words.to_lowercase();
    let mutator = words
        .trim()
        .strip_prefix("skip")
        .ok_or("it does not say `skip`")?
        .trim()
        .trim_matches(['[', ']']);
    match (mutator, reason.trim()) {
        (_, "") => Err("it gives no reason after `--`".into()),
        ("", reason) => Ok((None, reason.into())),
        (name, reason) if is_mutator(name) => Ok((Some(name.into()), reason.into())),
        (name, _) => Err(format!("there is no mutator `{name}`")),
    }
}

/// After code, the first of `comments` covers its own line; alone, what comes next.
fn covered(pieces: &Pieces<'_>, comments: &[Span]) -> Span {
    let text = pieces.text;
    let line_of = |at: usize| {
        let end = text[at..].find('\n').map_or(text.len(), |end| at + end);
        Span::new(text[..at].rfind('\n').map_or(0, |start| start + 1), end)
    };
    let own = line_of(comments[0].start);
    if !text[own.start..comments[0].start].trim_start_matches('\u{feff}').trim().is_empty() {
        return own;
    }
    let after = |comment: &Span| text.len() - text[comment.end..].trim_start().len();
    let last = comments
        .windows(2)
        .find(|pair| after(&pair[0]) != pair[1].start)
        .map_or(comments.last(), <[Span]>::first);
    let code = last.map_or(own.end, after);
    // An item's span starts at its doc comment, which may stand above the skip.
    let begins_here = |(span, grammar): &(Span, Grammar)| {
        *grammar != Grammar::File
            && (span.start >= own.start
                || grammar.is_item() && !text[span.start..own.start].contains('{'))
    };
    pieces
        .around(Span::new(code, (code + 1).min(text.len())))
        .take_while(begins_here)
        .last()
        .map_or(line_of(code), |(span, _)| span)
}

pub(crate) fn stale(path: &Utf8Path, line: usize) -> Finding {
    Finding {
        severity: Severity::Minor,
        rule: "skip-stale".into(),
        reference: path.to_string(),
        location: format!("{path}:{line}"),
        message: "This skip no longer matches any mutant.".into(),
        impact: "It may hide the mutants of code that is put there later.".into(),
        remedy: "Delete the comment, or move it to the code that it is meant for.".into(),
    }
}
