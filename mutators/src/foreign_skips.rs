//! The comments with which users of mutmut and Stryker have marked code to be left alone.

use redden_model::Span;

use crate::skips::Skip;

/// Stryker's mutators, and ours that make the like edits.
const STRYKER: [(&str, &[&str]); 12] = [
    ("ArithmeticOperator", &["operator"]),
    ("AssignmentOperator", &["operator"]),
    ("BlockStatement", &["body", "delete-call", "delete-assignment", "return-value"]),
    ("BooleanLiteral", &["boolean", "unary"]),
    ("ConditionalExpression", &["condition", "delete-guard", "drop-operand"]),
    ("EqualityOperator", &["boundary", "operator"]),
    ("LogicalOperator", &["operator", "drop-operand"]),
    ("OptionalChaining", &["optional-chain"]),
    ("Regex", &["regex"]),
    ("StringLiteral", &["text"]),
    ("UnaryOperator", &["unary"]),
    ("UpdateOperator", &["operator"]),
];

/// None of them is ever reported as stale, since the other tool reads it too.
pub(crate) fn of_comments(text: &str, comments: &[Span], statements: &[Span]) -> Vec<Skip> {
    let said = |comment: &Span| text[comment.range()].trim_matches(['/', '*', ' ', '\r']);
    let mut skips = Vec::new();
    for (index, comment) in comments.iter().enumerate() {
        let mut later = comments[index + 1..].iter();
        let rest_until =
            |end: Option<&Span>| Span::new(comment.end, end.map_or(text.len(), |it| it.start));
        let mut add = |covers, mutator: Option<&str>, reason: &str| {
            let mutator = mutator.map(String::from);
            let reason = reason.into();
            skips.push(Skip { covers, mutator, names: None, reason, line: None });
        };
        if let Some(extent) = pragma(said(comment)) {
            let line = line_at(text, comment.start);
            let covers = match extent {
                "start" => rest_until(later.find(|it| pragma(said(it)) == Some("end"))),
                "end" => continue,
                "block" => *statements.iter().find(|it| it.start >= line.start).unwrap_or(&line),
                _ => line,
            };
            add(covers, None, "# pragma: no mutate");
        } else if let Some(order) = said(comment).strip_prefix("Stryker disable ") {
            let (names, reason) = order.split_once(':').unwrap_or((order, ""));
            let reason = if reason.is_empty() { "// Stryker disable" } else { reason.trim() };
            for name in names.trim_start_matches("next-line").split(',').map(str::trim) {
                let restores = |it: &&Span| {
                    let names = said(it).strip_prefix("Stryker restore ").unwrap_or_default();
                    names.split([',', ':']).any(|it| [name, "all"].contains(&it.trim()))
                };
                let covers = match names.starts_with("next-line") {
                    true => line_at(text, text.len() - text[comment.end..].trim_start().len()),
                    false => rest_until(later.clone().find(restores)),
                };
                match STRYKER.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
                    Some((_, ours)) => ours.iter().for_each(|it| add(covers, Some(it), reason)),
                    None if name == "all" => add(covers, None, reason),
                    None => {}
                }
            }
        }
    }
    skips
}

/// The word after `no mutate`, which may be empty.
fn pragma(comment: &str) -> Option<&str> {
    let (_, rest) = comment.split_once("pragma:")?.1.split_once("no mutate")?;
    comment.starts_with('#').then(|| rest.split_whitespace().next().unwrap_or_default())
}

fn line_at(text: &str, at: usize) -> Span {
    let end = text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
    Span::new(text[..at].rfind('\n').map_or(0, |start| start + 1), end)
}
