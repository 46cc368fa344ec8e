//! Text for a terminal. It holds colour escapes, which the caller strips where they are unwanted.

mod brief;
mod finding;
mod replayed;
mod settled;
mod snippet;
mod table;

use std::fmt;

use anstyle::{AnsiColor, Style};
use redden_model::{JudgedMutant, Mutant, Report, Verdict, count};

pub use self::brief::brief_screen;
pub use self::replayed::replayed;
pub use self::settled::settled;
use crate::Listing;
use crate::diagnosis::{self, Evidence};
use crate::headline::{Headline, Tone, entries};
use crate::patch::patch;
use crate::text::{clip, one_line, picture, visible};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// A text in two parts. A terminal shows the end of a text, so there the ending comes last.
pub struct Screen {
    pub blocks: Vec<String>,
    /// The counts, the verdict and the next step.
    pub ending: String,
}

impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.blocks.iter().try_for_each(|block| writeln!(f, "{block}"))?;
        f.write_str(&self.ending)
    }
}

/// How many entries of each list are shown.
struct Limits {
    /// Of the other survivors of an entry.
    members: usize,
    findings: usize,
    lines: usize,
    /// Otherwise a note only counts the code that got no mutant.
    lists_unmutated: bool,
}

/// One line, without a line break, for a verdict as it comes in.
pub fn verdict_line(mutant: &Mutant, verdict: &Verdict) -> String {
    let (word, cause) = verdict.words();
    let style = style(verdict);
    let name = clip(&one_line(&mutant.name), 200);
    let id = one_line(mutant.id.as_str());
    format!("{style}{word}{style:#} {name} {DIM}[{cause}, {id}]{DIM:#}")
}

/// What an audit prints when it ends: the most pressing survivors, the tables and findings, the
/// counts, the verdict, and last the next step.
pub fn last_screen(report: &Report) -> Screen {
    // A gate's findings already pick out the survivors that decide it.
    let top = Some(if report.gate.is_some() { 0 } else { 10 });
    let limits = Limits { members: 2, findings: 30, lines: 10, lists_unmutated: false };
    screen(report, &Listing { top, files: None }, &limits)
}

pub fn whole_report(report: &Report, listing: &Listing) -> Screen {
    let all = usize::MAX;
    let limits = Limits { members: 5, findings: all, lines: all, lists_unmutated: true };
    screen(report, listing, &limits)
}

fn screen(report: &Report, listing: &Listing, limits: &Limits) -> Screen {
    let evidence = Evidence::of(report);
    let (shown, hidden) = listing.split(&evidence.gaps);
    let mut blocks: Vec<_> =
        shown.iter().map(|it| snippet::gap(&evidence, it, limits.members)).collect();
    if !shown.is_empty() && !hidden.is_empty() {
        let survivors = count(hidden.iter().map(|it| it.entries.len()).sum(), "more survivor");
        let more = format!("{survivors} in {}", entries(hidden.len()));
        blocks.push(format!("{DIM}{more}: `cargo redden report --top all` prints all.{DIM:#}\n"));
    }

    let accepted = report.mutants.iter().filter_map(|entry| {
        Some(format!("{}. {}", entry.mutant.name, diagnosis::acceptance(entry)?))
    });
    blocks.extend(list_of_any("Accepted", accepted.collect(), limits.lines));
    let fixed = report.ratchet.iter().flat_map(|ratchet| ratchet.fixed.values().cloned());
    blocks.extend(list_of_any("Fixed", fixed.collect(), limits.lines));
    let inconclusive = report.mutants.iter().filter_map(|entry| {
        let Verdict::Inconclusive { cause, message, .. } = &entry.judgement.verdict else {
            return None;
        };
        Some(format!("{} [{cause}, {}] {}", entry.mutant.name, entry.mutant.id, clip(message, 200)))
    });
    blocks.extend(list_of_any("Inconclusive", inconclusive.collect(), limits.lines));

    blocks.extend(report.tables.iter().map(table::render));
    if limits.lists_unmutated {
        blocks.extend(crate::settled::appendices(report).iter().map(table::render));
    }
    blocks.extend(report.findings.iter().take(limits.findings).map(finding::render));
    blocks.extend(left_out(report.findings.len().saturating_sub(limits.findings), "finding"));
    let headline = Headline::of(&evidence);
    blocks.splice(..0, headline.lead.iter().map(|it| format!("{BOLD}{it}{BOLD:#}\n")));
    Screen { blocks, ending: ending(&headline) }
}

fn left_out(number: usize, noun: &str) -> Option<String> {
    let more = count(number, &format!("more {noun}"));
    (number > 0)
        .then(|| format!("{DIM}{more}: `cargo redden report --top all` prints all.{DIM:#}\n"))
}

fn list_of_any(title: &str, lines: Vec<String>, limit: usize) -> Option<String> {
    let lines = Vec::from_iter(lines.iter().map(|it| one_line(it)));
    (!lines.is_empty()).then(|| list(title, lines, limit))
}

/// `lines` are safe to print.
fn list(title: &str, lines: Vec<String>, limit: usize) -> String {
    let shown = lines.iter().take(limit).map(|line| format!("  {line}\n"));
    let rest = left_out(lines.len().saturating_sub(limit), "line").map(|line| format!("  {line}"));
    format!("{BOLD}{title}{BOLD:#}\n{}", String::from_iter(shown.chain(rest)))
}

fn ending(headline: &Headline) -> String {
    let style = match headline.tone {
        Tone::Good => GOOD,
        Tone::Doubtful => DOUBTFUL,
        Tone::Bad => BAD,
    };
    let mut text = format!("{BOLD}{}{BOLD:#}\n", headline.figures);
    text.extend(headline.notes.iter().map(|note| format!("  {note}\n")));
    text += &format!("{style}{}{style:#}\n", headline.verdict);
    text.extend(headline.next.iter().map(|step| format!("{BOLD}Next:{BOLD:#} {step}\n")));
    text
}

/// All the evidence for one mutant, and last its patch, so that `git apply` takes the whole text.
pub fn show(report: &Report, entry: &JudgedMutant) -> String {
    let evidence = Evidence::of(report);
    let JudgedMutant { mutant, judgement, .. } = entry;
    let mut blocks = vec![snippet::entry(&evidence, entry)];
    for kill in judgement.verdict.kills() {
        let title = format!("Red: {}", one_line(kill.test.as_str()));
        blocks.push(verbatim(&title, &diagnosis::failure(kill)));
    }
    if let Verdict::KilledByCompiler { message, .. } | Verdict::Inconclusive { message, .. } =
        &judgement.verdict
        && message.trim_end().contains('\n')
    {
        blocks.push(verbatim("In full", message));
    }
    let reaching = judgement.reached_by.iter().map(|test| match evidence.target(test) {
        Some(target) => format!("{test} ({target})"),
        None => test.to_string(),
    });
    blocks.extend(list_of_any("Reached by", reaching.collect(), usize::MAX));
    let others = evidence.gap_of(entry).into_iter().flat_map(|it| &it.entries);
    let others = others.filter(|it| it.mutant.id != mutant.id);
    let others = others.map(|it| format!("{} [{}]", it.mutant.name, it.mutant.id));
    blocks.extend(list_of_any("In the same entry", others.collect(), usize::MAX));
    if let Some(source) = evidence.source(mutant) {
        blocks.push(coloured(&patch(mutant, source)));
    }
    blocks.join("\n")
}

/// Behind a bar, so that no line of it can pass for a patch or a command to a CI runner.
fn verbatim(title: &str, text: &str) -> String {
    let lines: String = visible(text).lines().map(|line| format!("  | {line}\n")).collect();
    format!("{BOLD}{title}{BOLD:#}\n{lines}")
}

fn coloured(patch: &str) -> String {
    let paint = |line: &str| {
        let text = line.trim_end_matches('\n');
        let text = text.strip_suffix('\r').unwrap_or(text);
        let style = match text.bytes().next() {
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'+') => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        let shown: String = text.chars().map(picture).collect();
        format!("{style}{shown}{style:#}{}", &line[text.len()..])
    };
    patch.split_inclusive('\n').map(paint).collect()
}

fn style(verdict: &Verdict) -> Style {
    match verdict {
        Verdict::KilledByTest { .. } => GOOD,
        Verdict::Survived { .. } => BAD,
        Verdict::Inconclusive { .. } => DOUBTFUL,
        _ => BOLD,
    }
}
