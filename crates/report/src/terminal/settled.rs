//! What `settle` prints when it ends.

use std::collections::BTreeSet;

use redden_model::{JudgedMutant, Report, Settlement, count};

use super::{BAD, BOLD, DOUBTFUL, GOOD, Screen, left_out};
use crate::diagnosis::description;
use crate::settled::{self, CAVEAT, SCOPE};
use crate::text::{clip, one_line};

/// Of each sort of entry.
const MOST_SHOWN: usize = 5;

/// `patch` is the path of `witnesses.patch`, as a shell takes it.
pub fn settled(report: &Report, patch: &str) -> Screen {
    let settlements = report.settlements();
    let mut blocks = Vec::new();
    for rank in 0..3 {
        let all =
            report.mutants.iter().filter_map(|it| Some((it, settlements.get(&it.mutant.id)?)));
        let all = Vec::from_iter(all.filter(|(_, it)| Settlement::rank(Some(it)) == rank));
        // One survivor stands for all that the same test kills.
        let mut tests = BTreeSet::new();
        let distinct = all.iter().filter(|(_, it)| match it {
            Settlement::Witness { test, .. } => tests.insert(test),
            _ => true,
        });
        let shown = Vec::from_iter(distinct.take(MOST_SHOWN).map(|(entry, it)| outcome(entry, it)));
        let noun = ["witnessed survivor", "open survivor", "same-code survivor"][rank as usize];
        let rest = left_out(all.len() - shown.len(), noun);
        blocks.extend(shown.into_iter().chain(rest));
    }
    for bug in report.possible_bugs.iter().take(MOST_SHOWN) {
        let outcome = line(&bug.outcome);
        let code = indented(&bug.code);
        blocks.push(format!("{BAD}possible bug:{BAD:#} the original {outcome}\n{code}"));
    }
    blocks.extend(left_out(report.possible_bugs.len().saturating_sub(MOST_SHOWN), "possible bug"));
    let mut ending = format!("{BOLD}{}{BOLD:#}\n", settled::tally(&settlements));
    if !report.uncalled.is_empty() {
        let functions = count(report.uncalled.len(), "public function");
        ending += &format!("  {functions} could not be called; `cargo redden report` says why.\n");
    }
    let same = settlements.iter().find(|(_, it)| matches!(it, Settlement::SameCode { .. }));
    match (settled::next(&settlements, patch), same.and_then(|(id, it)| settled::step(id, it))) {
        (Some(next), _) => ending += &format!("  {CAVEAT}\n{BOLD}Next:{BOLD:#} {next}\n"),
        (None, Some(next)) => ending += &format!("{BOLD}Next:{BOLD:#} {next}\n"),
        (None, None) => {}
    }
    Screen { blocks, ending }
}

fn outcome(JudgedMutant { mutant, .. }: &JudgedMutant, settlement: &Settlement) -> String {
    let (style, word, evidence) = match settlement {
        Settlement::Witness { code, original, mutant, .. } => (
            BAD,
            "witness",
            format!(
                "{}    original  {}\n    mutant    {}\n",
                indented(code),
                line(original),
                line(mutant)
            ),
        ),
        Settlement::SameCode { scope } => {
            (GOOD, "same code", indented(&format!("{SCOPE}: {scope}")))
        }
        Settlement::Open { reason } => (DOUBTFUL, "open", indented(reason)),
    };
    let place = one_line(&format!("{}:{}, {}", mutant.file, mutant.line, mutant.id));
    format!("{style}{word}:{style:#} {} ({place})\n{evidence}", description(mutant))
}

/// Spaces stay, since they may be what differs.
fn line(text: &str) -> String {
    clip(&crate::visible(text).replace(['\n', '\t'], " "), 300)
}

fn indented(text: &str) -> String {
    text.lines().map(|it| format!("    {}\n", line(it))).collect()
}
