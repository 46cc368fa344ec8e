//! GitHub-flavoured Markdown that fits in a pull-request comment, and so in a job summary.

use redden_gaps::Gap;
use redden_model::{Finding, JudgedMutant, Report, Table, count};

use crate::diagnosis::{self, Evidence};
use crate::headline::Headline;
use crate::patch::hunk;
use crate::text::{clip, code_span, longest_backtick_run, one_line, quoted, visible};
use crate::{Listing, advice};

/// A comment holds 65,536 characters. The rest is kept for the lines that say what was left out.
const LIMIT: usize = 60_000;
const DIFF_LINES: usize = 16;
const LINE_LENGTH: usize = 1_000;

/// A heading and the items under it, which are dropped from the end when room runs out.
struct Section {
    opening: String,
    items: Vec<String>,
    noun: &'static str,
}

pub(crate) fn render(report: &Report, listing: &Listing) -> String {
    let evidence = Evidence::of(report);
    let headline = Headline::of(&evidence);
    let mut text = format!(
        "## redden {}: {}\n\n",
        escape(&one_line(&report.command)),
        prose(&headline.verdict)
    );
    text.extend(headline.lead.iter().map(|it| format!("{}\n\n", prose(it))));
    text += &figures(report, &headline);
    text.extend(headline.next.iter().map(|step| format!("\n**Next:** {}\n", prose(step))));

    let mut sections = vec![
        section("Notes", "note", headline.notes.iter().map(|note| format!("- {}\n", prose(note)))),
        section("Findings", "finding", report.findings.iter().map(finding)),
    ];
    sections.extend(report.tables.iter().map(table));
    sections.extend([
        section(
            "Survivors",
            "survivor group",
            listing.split(&evidence.gaps).0.into_iter().map(|gap| survivors(&evidence, gap)),
        ),
        section("Accepted", "accepted mutant", report.mutants.iter().filter_map(accepted)),
        section(
            "Fixed",
            "fixed survivor",
            report
                .ratchet
                .iter()
                .flat_map(|it| it.fixed.values())
                .map(|name| format!("- {}\n", code(name))),
        ),
    ]);
    sections.extend(crate::settled::appendices(report).iter().map(table));
    sections.retain(|section| !section.items.is_empty());

    let mut left_out = Vec::new();
    for (at, section) in sections.iter().enumerate() {
        // Each later section keeps a claim to its share, so that one long list hides no other.
        let share = LIMIT / sections.len();
        let claimed: usize = sections[at + 1..].iter().map(|later| later.size().min(share)).sum();
        let shown = section.write(&mut text, LIMIT - claimed);
        if shown < section.items.len() {
            left_out.push(count(section.items.len() - shown, section.noun));
        }
    }
    if !left_out.is_empty() {
        let list = clip(&left_out.join(", "), LINE_LENGTH);
        text +=
            &format!("\n**Left out to fit GitHub's limit:** {list}. `index.html` has them all.\n");
    }
    text
}

impl Section {
    fn size(&self) -> usize {
        self.opening.len() + self.items.iter().map(String::len).sum::<usize>()
    }

    /// Returns how many items fitted.
    fn write(&self, text: &mut String, limit: usize) -> usize {
        let mut size = text.len() + self.opening.len();
        let fitting = self.items.iter().take_while(|item| {
            size += item.len();
            size <= limit
        });
        let shown = fitting.count();
        if shown > 0 {
            text.push_str(&self.opening);
            text.extend(self.items[..shown].iter().map(String::as_str));
        }
        shown
    }
}

fn section(title: &str, noun: &'static str, items: impl Iterator<Item = String>) -> Section {
    Section { opening: format!("\n### {title}\n\n"), items: items.collect(), noun }
}

fn figures(report: &Report, headline: &Headline) -> String {
    let counts = report.summary.counts();
    let words = counts.map(|(word, _)| word).join(" | ");
    let numbers = counts.map(|(_, number)| number.to_string()).join(" | ");
    let candidates = report.summary.candidates;
    let score = escape(headline.score.trim_start_matches("score "));
    let rule = "--:|".repeat(counts.len() + 2);
    format!("| candidates | {words} | score |\n|{rule}\n| {candidates} | {numbers} | {score} |\n")
}

fn finding(finding: &Finding) -> String {
    let place = match finding.location.as_str() {
        "" => String::new(),
        location => format!(" at {}", code(location)),
    };
    let [message, impact, remedy] =
        [&finding.message, &finding.impact, &finding.remedy].map(|text| prose(text));
    let severity = finding.severity;
    let rule = code(&finding.rule);
    let reference = code(&finding.reference);
    format!(
        "- **{severity}** {rule}: {reference}{place}. {message}\n  - Impact: {impact}\n  - Remedy: {remedy}\n"
    )
}

fn table(table: &Table) -> Section {
    let row = |cells: &Vec<String>| {
        let cells: Vec<_> = cells.iter().map(|cell| escape(&line(cell))).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let mut section = section(&prose(&table.title), "table row", table.rows.iter().map(row));
    section.opening += &format!("{}|{}\n", row(&table.columns), "---|".repeat(table.columns.len()));
    section
}

fn survivors(evidence: &Evidence<'_>, gap: &Gap<'_>) -> String {
    let JudgedMutant { mutant, judgement, old, .. } = gap.lead();
    let place = code(&format!("{}:{}", mutant.file, mutant.line));
    let title = prose(&advice::title(gap));
    let cause = judgement.verdict.words().1;
    let id = quoted(mutant.id.as_str());
    let age = if *old { ", old" } else { "" };
    let diff = evidence.source(mutant).map(|source| diff(&hunk(mutant, source)));
    let sentences = prose(&evidence.diagnose(gap).sentences());
    format!(
        "**{place}**: {title} ({cause}{age}, {id})\n\n{}{sentences}\n\n",
        diff.unwrap_or_default()
    )
}

fn diff(hunk: &str) -> String {
    let hunk = visible(hunk);
    let mut lines: Vec<_> = hunk.lines().map(|line| clip(line, 200)).collect();
    if lines.len() > DIFF_LINES {
        // The replacement is at the end, so the middle goes.
        let middle = DIFF_LINES / 2..lines.len() - DIFF_LINES / 2;
        let gap = format!("@@ {} left out @@", count(middle.len(), "line"));
        lines.splice(middle, [gap]);
    }
    let body = lines.join("\n");
    let fence = "`".repeat(longest_backtick_run(&body).max(2) + 1);
    format!("{fence}diff\n{body}\n{fence}\n\n")
}

fn accepted(entry: &JudgedMutant) -> Option<String> {
    let why = diagnosis::acceptance(entry)?;
    Some(format!("- {}. {}\n", code(&entry.mutant.name), prose(&why)))
}

fn line(text: &str) -> String {
    clip(&one_line(text), LINE_LENGTH)
}

fn code(text: &str) -> String {
    match line(text) {
        line if line.is_empty() => line,
        line => code_span(&line),
    }
}

/// Keeps the code spans of a sentence, which are inert, and escapes the rest.
pub(crate) fn prose(text: &str) -> String {
    let text = line(text);
    let mut done = String::new();
    let mut rest = text.as_str();
    while let Some(open) = rest.find('`') {
        let after = rest[open..].trim_start_matches('`');
        let fence = &rest[open..rest.len() - after.len()];
        done += &escape(&rest[..open]);
        rest = match after.split_once(fence) {
            Some((inner, tail)) if !inner.ends_with('`') && !tail.starts_with('`') => {
                done.extend([fence, inner, fence]);
                tail
            }
            _ => {
                done += &"&#96;".repeat(fence.len());
                after
            }
        };
    }
    done + &escape(rest)
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    // These could open a list or a quote where a line starts.
    let opening = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    for (at, c) in text.char_indices() {
        match c {
            // A word joiner keeps GitHub from notifying a user or linking an issue or a site.
            '@' | '#' => escaped.extend(["\\", &text[at..=at], "&#8288;"]),
            ':' if text[at..].starts_with("://") => escaped += ":&#8288;",
            '.' if text[..at].ends_with("www") => escaped += "&#8288;.",
            '`' | '|' | '\\' => escaped += &format!("&#{};", u32::from(c)),
            '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' => escaped.extend(['\\', c]),
            '-' | '+' | '.' | ')' | '=' | ':' if at == opening => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
