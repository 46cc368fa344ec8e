//! The entries of a report as plain text, for a program that shows them beside the code.

use redden_model::{JudgedMutant, Mutant, Report};

use crate::diagnosis::{Evidence, description};
use crate::patch::hunk;
use crate::place::file_and_line;
use crate::text::{clip, longest_backtick_run, one_line, visible};
use crate::{Listing, advice};

const MOST_EDITS: usize = 5;
const MOST_LINES_OF_AN_EDIT: usize = 8;

/// One missing test.
pub struct Entry<'a> {
    /// Never empty. The first stands for all.
    pub survivors: Vec<&'a JudgedMutant>,
    /// What is missing and what to do, on one line.
    pub message: String,
    /// Markdown with the edits, the evidence and any witness.
    pub details: String,
}

/// The most pressing first.
pub fn entries(report: &Report) -> Vec<Entry<'_>> {
    let evidence = Evidence::of(report);
    let entry = |gap: &redden_gaps::Gap<'_>| {
        let diagnosis = evidence.diagnose(gap);
        let shown = gap.entries.iter().take(MOST_EDITS).map(|survivor| &survivor.mutant);
        let mut lines = Vec::from_iter(shown.flat_map(|mutant| lines_of_edit(&evidence, mutant)));
        if let more @ 1.. = gap.entries.len().saturating_sub(MOST_EDITS) {
            lines.push(format!("  and {more} more"));
        }
        let edits = lines.join("\n");
        let fence = "`".repeat(longest_backtick_run(&edits).max(2) + 1);
        let message = one_line(&format!("{}. {}", advice::title(gap), diagnosis.step));
        let sentences = crate::markdown::prose(&diagnosis.sentences());
        (message, format!("{fence}diff\n{edits}\n{fence}\n\n{sentences}"))
    };
    let entries = evidence.gaps.iter().map(|gap| {
        let (message, details) = entry(gap);
        Entry { survivors: gap.entries.clone(), message, details }
    });
    entries.collect()
}

fn lines_of_edit(evidence: &Evidence<'_>, mutant: &Mutant) -> Vec<String> {
    let mut lines = vec![format!("@@ {}", description(mutant))];
    let hunk = visible(&evidence.source(mutant).map(|it| hunk(mutant, it)).unwrap_or_default());
    for sign in ['-', '+'] {
        let mut own = hunk.lines().filter(|line| line.starts_with(sign));
        lines.extend(own.by_ref().take(MOST_LINES_OF_AN_EDIT).map(|line| clip(line, 200)));
        lines.extend(own.next().map(|_| format!("{sign} …")));
    }
    lines
}

/// A line `file:line:column: message` for each finding that has a file, and for each entry.
pub(crate) fn render_short(report: &Report, listing: &Listing) -> String {
    let mut text = String::new();
    let mut add = |file: &str, line: usize, column: usize, message: &str| {
        let file = visible(file).replace('\n', " ");
        text += &format!("{file}:{line}:{column}: {}\n", one_line(message));
    };
    for finding in &report.findings {
        if let Some((file, line)) = file_and_line(finding) {
            let message = format!("{}: {} {}", finding.rule, finding.message, finding.remedy);
            add(file, line.unwrap_or(1), 1, &message);
        }
    }
    let evidence = Evidence::of(report);
    for gap in listing.split(&evidence.gaps).0 {
        let mutant = &gap.lead().mutant;
        let step = evidence.diagnose(gap).step;
        let message = format!("{}. {step} [{}]", advice::title(gap), mutant.id);
        add(mutant.file.as_str(), mutant.line, mutant.column, &message);
    }
    text
}
