//! What a spec says that can be checked without understanding it: ids, parameters and numbers.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// Words that call for a number, unless the settings give others.
pub(super) const UNBOUNDED: [&str; 16] = [
    "adequate",
    "appropriate",
    "as needed",
    "as soon as possible",
    "eventually",
    "fast",
    "frequently",
    "periodic",
    "periodically",
    "promptly",
    "quickly",
    "reasonable",
    "regularly",
    "several",
    "sufficient",
    "timely",
];
const NUMBER: &str = r"\d+(?:[_,]\d{3})*(?:\.\d+)?";
/// As in `MAX_JOBS = 8`, `MAX_JOBS is 8`, `MAX_JOBS (8 s)` or a table's row.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\s*(?:[=:|(]|is)\s*({NUMBER})(?:\s*\|?\s*(%|(?:[kKMG]i?B|[nuµm]?s|min|h|d)\b|(?:milli)?sec|minute|hour|day|byte))?"
    ))
});
static NUMBERS: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?:^|[^\w.§])({NUMBER})")));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A paragraph, an item, a heading or a row.
pub(super) struct Passage {
    pub(super) text: String,
    pub(super) location: String,
}

pub(super) struct Parameter<'a> {
    pub(super) name: &'a str,
    pub(super) value: String,
    pub(super) unit: &'a str,
    pub(super) location: &'a str,
}

/// One spelling for each number, in prose or in code.
pub(super) fn plain_number(text: &str) -> Option<String> {
    if !text.starts_with(|it: char| it.is_ascii_digit()) {
        return None;
    }
    let digits = text.split(['u', 'i', 'f']).next()?.replace(['_', ','], "");
    Some(digits.parse::<f64>().ok()?.to_string())
}

pub(super) fn parameters(passages: &[Passage]) -> Vec<Parameter<'_>> {
    let mut all = Vec::new();
    for Passage { text, location } in passages {
        all.extend(PARAMETER.captures_iter(text).filter_map(|found| {
            let part = |at| found.get(at).map_or("", |it| it.as_str());
            Some(Parameter {
                name: part(1),
                value: plain_number(part(2))?,
                unit: part(3),
                location,
            })
        }));
    }
    all
}

/// The digits of an id are no number.
pub(super) fn numbers(statement: &str, ids: &Regex) -> BTreeSet<String> {
    let text = ids.replace_all(statement, "");
    NUMBERS.captures_iter(&text).filter_map(|it| plain_number(&it[1])).collect()
}

/// In any letter case, and as whole words where the language has spaces.
pub(super) fn has_phrase(text: &str, phrase: &str) -> bool {
    let text = text.to_lowercase();
    let phrase = phrase.to_lowercase();
    let is_spaced = |it: char| it.is_lowercase() || it == '_';
    !phrase.is_empty()
        && text.match_indices(&phrase).any(|(at, _)| {
            !text[..at].ends_with(is_spaced) && !text[at + phrase.len()..].starts_with(is_spaced)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_reads_the_same_however_it_is_written() {
        for text in [
            "MAX_WAIT = 1,000 ms",
            "MAX_WAIT | 1000 | ms |",
            "at most MAX_WAIT (1000ms)",
            "MAX_WAIT is 1000.0 ms.",
        ] {
            let passages = [Passage { text: text.into(), location: String::new() }];
            let [found] = &parameters(&passages)[..] else { panic!("{text}") };
            assert_eq!(
                (found.name, &*found.value, found.unit),
                ("MAX_WAIT", "1000", "ms"),
                "{text}"
            );
        }
    }

    #[test]
    fn a_phrase_is_no_part_of_a_word() {
        assert!(
            has_phrase("Retry As needed.", "as needed") && has_phrase("定期的に送る", "定期的")
        );
        assert!(!has_phrase("breakfast, faster", "fast"));
    }
}
