//! `spec`: is each requirement cited by a test, and does that test pin it?

mod definitions;
mod findings;
mod markdown;
mod prose;
mod select;
mod text_findings;
mod ties;
mod trace;
mod values;

use camino::Utf8PathBuf;
use redden_model::{Report, Table};
use redden_runner::Detail;

pub(super) use self::findings::RULES;
use self::trace::Trace;
use super::without_reach;
use crate::select::discover;
use crate::source::code;
use crate::source::markers::Markers;
use crate::source::suite_tests::SuiteTests;
use crate::store::lapse::mark_accepted;
use crate::{Audit, Error};

pub(crate) fn run(audit: &Audit<'_>, paths: &[Utf8PathBuf]) -> Result<Report, Error> {
    let project = audit.project;
    let pattern = definitions::id_pattern(&audit.settings)?;
    let (definitions, passages) = definitions::read(&project.root, paths, &pattern)?;
    without_reach::refuse_early(audit, "spec")?;
    let suite_tests = SuiteTests::read(project);
    let markers = Markers::of(project);
    let mut files = code::read(project, |_, _| true);
    files.extend(suite_tests.files());
    let guards = discover::guards(audit)?;
    let known = definitions.keys().map(String::as_str).collect();
    let citations = ties::citations(&files, &known, &pattern);
    let ties = ties::ties(&definitions, &files, &markers, &guards);
    let parameters = prose::parameters(&passages);
    let values = values::values(&parameters, &definitions, &pattern, &ties, &files);

    let candidates = select::select(audit, &citations, &ties, &values)?;
    let mut judged = audit.judge(candidates, Detail::Matrix)?;
    judged.findings.extend(without_reach::of_judged(audit, "spec", &judged)?);
    mark_accepted(audit, &mut judged);

    let traces = trace::traces(project, &definitions, &citations, &ties, &markers, &judged);
    let words = audit
        .settings
        .unbounded_words
        .as_deref()
        .map_or(prose::UNBOUNDED.into(), |it| Vec::from_iter(it.iter().map(String::as_str)));
    let findings = [
        findings::findings(&traces, &citations, &markers),
        text_findings::undefined_ids(&passages, &definitions, &pattern),
        text_findings::conflicts(&parameters),
        text_findings::unpinned(&values, &judged.entries),
        text_findings::unbounded(&definitions, &pattern, &parameters, &words),
    ]
    .concat();
    let columns = ["id", "statement", "tests", "code", "status"];
    let tables = Vec::from_iter(Table::of("Traceability", columns, traces.iter().map(Trace::row)));
    judged.findings.extend(findings);
    let mut report = Report { tables, ..audit.report("spec", judged) };
    report.notes.push(
        "Only stated values, and code that is tied to a cited id, were mutated. What the prose means is not checked.".into(),
    );
    audit.conclude(&mut report);
    Ok(report)
}
