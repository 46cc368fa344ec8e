//! Workflow commands that GitHub Actions turns into annotations.

use redden_gaps::Gap;
use redden_model::{Finding, Report, Severity, count};

use crate::diagnosis::Evidence;
use crate::headline::Headline;
use crate::place::{Region, file_and_line, in_repository};
use crate::text::{clip, finding_line, one_line, table_lines, visible};
use crate::{Listing, advice};

/// GitHub shows this many annotations of each level from one step, and drops the rest unsaid.
const PER_LEVEL: usize = 10;
const MESSAGE_LENGTH: usize = 4_000;
const TITLE_LENGTH: usize = 250;

struct Annotation {
    place: Vec<(&'static str, String)>,
    title: String,
    lines: Vec<String>,
}

pub(crate) fn render(report: &Report, listing: &Listing) -> String {
    let evidence = Evidence::of(report);
    let findings = |severity| {
        report
            .findings
            .iter()
            .filter(move |it| it.severity == severity)
            .map(|it| finding(report, it))
    };
    let (listed, _) = listing.split(&evidence.gaps);
    let gaps = |old| {
        listed.iter().filter(move |it| it.lead().old == old).map(|it| survivors(&evidence, it))
    };
    let tables = report.tables.iter().map(|table| Annotation {
        place: Vec::new(),
        title: table.title.clone(),
        lines: table_lines(table).split_off(1),
    });
    let levels: [(_, Vec<_>, _); 3] = [
        ("error", findings(Severity::Blocker).collect(), PER_LEVEL),
        ("warning", findings(Severity::Major).chain(gaps(false)).collect(), PER_LEVEL),
        // The last notice is the summary.
        (
            "notice",
            tables.chain(findings(Severity::Minor)).chain(gaps(true)).collect(),
            PER_LEVEL - 1,
        ),
    ];

    let mut text = String::new();
    let mut left_out = Vec::new();
    for (level, annotations, limit) in levels {
        text.extend(annotations.iter().take(limit).map(|it| it.command(level)));
        if annotations.len() > limit {
            left_out.push(count(annotations.len() - limit, level));
        }
    }
    let mut lines = Headline::of(&evidence).lines();
    if !left_out.is_empty() {
        let list = left_out.join(", ");
        lines
            .insert(2, format!("Left out to fit GitHub's limit: {list}. index.html has them all."));
    }
    let title = format!("redden {}", report.command);
    text + &Annotation { place: Vec::new(), title, lines }.command("notice")
}

fn finding(report: &Report, finding: &Finding) -> Annotation {
    let mut place = Vec::new();
    if let Some((file, line)) = file_and_line(finding) {
        place.push(("file", in_repository(report, file)));
        place.extend(line.map(|line| ("line", line.to_string())));
    }
    Annotation {
        place,
        title: format!("{} ({})", finding.rule, finding.severity),
        lines: vec![finding_line(finding)],
    }
}

fn survivors(evidence: &Evidence<'_>, gap: &Gap<'_>) -> Annotation {
    let mutant = &gap.lead().mutant;
    let Region { start, end } = Region::of(mutant);
    let mut numbers = vec![("line", start.line), ("endLine", end.line)];
    // GitHub takes columns only within one line.
    if start.line == end.line {
        numbers.extend([("col", start.column), ("endColumn", end.column)]);
    }
    let mut place = vec![("file", in_repository(evidence.report, mutant.file.as_str()))];
    place.extend(numbers.into_iter().map(|(key, number)| (key, number.to_string())));
    Annotation {
        place,
        title: format!("survived: {}", advice::title(gap)),
        lines: vec![evidence.diagnose(gap).sentences(), format!("cargo redden show {}", mutant.id)],
    }
}

impl Annotation {
    fn command(&self, level: &str) -> String {
        let title = ("title", clip(&one_line(&self.title), TITLE_LENGTH));
        let properties: Vec<_> = (self.place.iter().chain([&title]))
            .map(|(key, value)| {
                format!("{key}={}", data(&visible(value)).replace(':', "%3A").replace(',', "%2C"))
            })
            .collect();
        format!("::{level} {}::{}\n", properties.join(","), data(&self.message()))
    }

    fn message(&self) -> String {
        let mut message = String::new();
        for (at, line) in self.lines.iter().enumerate() {
            let line = clip(&one_line(line), MESSAGE_LENGTH);
            if at > 0 && message.len() + line.len() > MESSAGE_LENGTH {
                return message + &format!("({} left out)", count(self.lines.len() - at, "line"));
            }
            message.extend([&line, "\n"]);
        }
        message.trim_end().to_owned()
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
