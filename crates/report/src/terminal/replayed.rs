//! What `replay` prints.

use redden_model::{JudgedMutant, Report, Summary, count};

use super::{list, snippet, verdict_line};
use crate::diagnosis::Evidence;

const MOST_IN_FULL: usize = 10;
const MOST_LINES: usize = 10;

/// `named` were asked for, and `others` were judged with them. All are entries of `report`.
pub fn replayed(report: &Report, named: &[&JudgedMutant], others: &[&JudgedMutant]) -> String {
    let evidence = Evidence::of(report);
    let mut blocks = Vec::new();
    let in_full = if named.len() <= MOST_IN_FULL { named } else { &[] };
    blocks.extend(in_full.iter().map(|it| snippet::entry(&evidence, it)));
    if named.len() > 1 {
        blocks.push(tally(
            &format!("Replayed {}", count(named.len(), "mutant")),
            named,
            in_full.is_empty(),
        ));
    }
    if !others.is_empty() {
        blocks.push(tally(
            &format!("Also judged {}", count(others.len(), "related survivor")),
            others,
            true,
        ));
    }
    blocks.join("\n")
}

fn tally(title: &str, entries: &[&JudgedMutant], lists_rest: bool) -> String {
    let counts = Summary::of(entries.iter().map(|it| &it.judgement.verdict)).counts();
    let counts = counts.iter().filter(|(_, n)| *n > 0).map(|(word, n)| format!("{n} {word}"));
    let title = format!("{title}: {}", Vec::from_iter(counts).join(", "));
    let rest = entries.iter().filter(|it| lists_rest && it.judgement.verdict.kills().is_empty());
    let lines = rest.map(|it| verdict_line(&it.mutant, &it.judgement.verdict));
    let mut lines = Vec::from_iter(lines);
    // No other command prints these, so the usual pointer to one would be wrong.
    if let more @ 1.. = lines.len().saturating_sub(MOST_LINES) {
        lines.splice(MOST_LINES.., [format!("and {more} more")]);
    }
    list(&title, lines, usize::MAX)
}
