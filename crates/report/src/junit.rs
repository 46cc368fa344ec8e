//! JUnit XML: a test case for each mutant and each finding.

use std::collections::BTreeMap;

use quick_junit::NonSuccessKind::{Error, Failure};
use quick_junit::{TestCase, TestCaseStatus, TestSuite};
use redden_model::{Finding, Gate, JudgedMutant, Report, Severity, Verdict};

use crate::diagnosis::Evidence;
use crate::headline::Headline;
use crate::text::{finding_line, one_line, table_lines, visible};

struct Case {
    name: String,
    status: TestCaseStatus,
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

    let mut junit = quick_junit::Report::new("redden");
    for (name, cases) in [("redden", audit)].into_iter().chain(files) {
        let name = one_line(name);
        let mut suite = TestSuite::new(&name);
        suite.add_test_cases(cases.iter().map(|case| case.to_junit(&name)));
        junit.add_test_suite(suite);
    }
    junit.to_string().expect("writing to a string cannot fail")
}

/// Carries the verdict, the figures, the notes and the tables.
fn overall(evidence: &Evidence<'_>) -> Case {
    let report = evidence.report;
    let mut lines = Headline::of(evidence).lines();
    lines.extend(report.tables.iter().chain(&report.unmutated_table()).flat_map(table_lines));
    let status = match report.gate {
        Some(Gate::Block) => TestCaseStatus::non_success(Failure),
        _ if !report.complete => TestCaseStatus::non_success(Error),
        None if report.summary.score.is_none() => TestCaseStatus::non_success(Error),
        _ => TestCaseStatus::success(),
    };
    let name = report.command.clone();
    let kind = "audit".to_owned();
    Case { name, status, kind, detail: lines.join("\n") }
}

fn mutant(evidence: &Evidence<'_>, entry: &JudgedMutant) -> Case {
    let (word, cause) = entry.judgement.verdict.words();
    let status = match entry.judgement.verdict {
        Verdict::KilledByTest { .. } => TestCaseStatus::success(),
        Verdict::Survived { .. } if entry.is_open() && !entry.old => {
            TestCaseStatus::non_success(Failure)
        }
        Verdict::Inconclusive { repeats: false, .. } => TestCaseStatus::non_success(Error),
        _ => TestCaseStatus::skipped(),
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
            Severity::Blocker => TestCaseStatus::non_success(Failure),
            Severity::Major | Severity::Minor => TestCaseStatus::skipped(),
        },
        kind: rule.clone(),
        detail: format!("{severity}: {}", finding_line(finding)),
    }
}

impl Case {
    /// quick-junit drops control characters, so they become pictures first, and a tab a space.
    fn to_junit(&self, class: &str) -> TestCase {
        let detail = visible(&self.detail).replace('\t', " ");
        let mut case = TestCase::new(one_line(&self.name), self.status.clone());
        case.set_classname(class);
        if let TestCaseStatus::Success { .. } = self.status {
            case.system_out = Some(detail.as_str().into());
        } else if let TestCaseStatus::NonSuccess { .. } = self.status {
            case.status.set_type(one_line(&self.kind)).set_description(&detail);
        }
        // A case that passed has no message, and ignores this.
        case.status.set_message(one_line(detail.lines().next().unwrap_or_default()));
        case
    }
}
