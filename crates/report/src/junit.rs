//! JUnit XML: a test case for each mutant and each finding.

use std::collections::BTreeMap;

use redden_model::{Entry, Finding, Gate, Report, Severity, Verdict};

use crate::diagnosis::Evidence;
use crate::headline::Headline;
use crate::text::{finding_line, one_line, table_lines, visible};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed,
    Failure,
    Error,
    Skipped,
}

struct Case {
    name: String,
    status: Status,
    /// The cause or the rule.
    kind: String,
    detail: String,
}

pub(crate) fn render(report: &Report) -> String {
    let evidence = Evidence::of(report);
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for entry in &report.mutants {
        files.entry(entry.mutant.file.as_str()).or_default().push(mutant(&evidence, entry));
    }
    let mut audit = vec![overall(&evidence)];
    audit.extend(report.findings.iter().map(finding));
    let suites: Vec<_> = [("redden", audit)].into_iter().chain(files).collect();

    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    let all: Vec<_> = suites.iter().flat_map(|(_, cases)| cases).collect();
    xml += &format!("<testsuites name=\"redden\" {}>\n", totals(&all));
    for (name, cases) in &suites {
        let (name, totals) = (attribute(name), totals(&cases.iter().collect::<Vec<_>>()));
        xml += &format!("  <testsuite name=\"{name}\" {totals}>\n");
        xml.extend(cases.iter().map(|case| case.xml(&name)));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// Carries the verdict, the figures, the notes and the tables.
fn overall(evidence: &Evidence<'_>) -> Case {
    let report = evidence.report;
    let mut lines = Headline::of(evidence).lines();
    lines.extend(report.tables.iter().flat_map(table_lines));
    let status = match report.gate {
        Some(Gate::Block) => Status::Failure,
        _ if !report.complete => Status::Error,
        None if report.summary.score.is_none() => Status::Error,
        _ => Status::Passed,
    };
    let (name, kind) = (report.command.clone(), "audit".to_owned());
    Case { name, status, kind, detail: lines.join("\n") }
}

fn mutant(evidence: &Evidence<'_>, entry: &Entry) -> Case {
    let (word, cause) = entry.judgement.verdict.words();
    let status = match entry.judgement.verdict {
        Verdict::KilledByTest { .. } => Status::Passed,
        Verdict::Survived { .. } if entry.is_open() && !entry.old => Status::Failure,
        Verdict::Inconclusive { .. } => Status::Error,
        _ => Status::Skipped,
    };
    let age = if entry.old { "Old survivor. " } else { "" };
    Case {
        name: format!("{} [{}]", entry.mutant.name, entry.mutant.id),
        status,
        kind: format!("{word}/{cause}"),
        detail: format!("{age}{}", evidence.explain(entry)),
    }
}

fn finding(finding: &Finding) -> Case {
    let Finding { severity, rule, reference, location, .. } = finding;
    Case {
        name: format!("{rule}: {reference} {location}"),
        status: match severity {
            Severity::Blocker => Status::Failure,
            Severity::Major | Severity::Minor => Status::Skipped,
        },
        kind: rule.clone(),
        detail: format!("{severity}: {}", finding_line(finding)),
    }
}

impl Case {
    fn xml(&self, class: &str) -> String {
        let (name, kind, detail) =
            (attribute(&self.name), attribute(&self.kind), escape(&self.detail));
        let message = attribute(self.detail.lines().next().unwrap_or_default());
        let red = |tag| format!("<{tag} type=\"{kind}\" message=\"{message}\">{detail}</{tag}>");
        let body = match self.status {
            Status::Passed => format!("<system-out>{detail}</system-out>"),
            Status::Skipped => format!("<skipped message=\"{message}\"/>"),
            Status::Failure => red("failure"),
            Status::Error => red("error"),
        };
        format!("    <testcase classname=\"{class}\" name=\"{name}\">{body}</testcase>\n")
    }
}

fn totals(cases: &[&Case]) -> String {
    let [failures, errors, skipped] = [Status::Failure, Status::Error, Status::Skipped]
        .map(|status| cases.iter().filter(|case| case.status == status).count());
    let tests = cases.len();
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\"")
}

fn attribute(text: &str) -> String {
    escape(&one_line(text)).replace('"', "&quot;")
}

/// XML has no way to spell most control characters, so they become pictures.
fn escape(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
