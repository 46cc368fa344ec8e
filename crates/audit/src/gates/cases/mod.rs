//! `cases`: the user's own mutations, each of which names what must be seen.

mod case;
mod findings;
mod select;

use camino::Utf8Path;
use redden_model::{JudgedMutant, Report, Table};
use redden_runner::Detail;

pub(super) use self::findings::RULES;
use self::select::Selected;
use crate::source::markers::Markers;
use crate::wording::some_of;
use crate::{Audit, Error};

pub(crate) fn run(audit: &Audit<'_>, path: Option<&Utf8Path>) -> Result<Report, Error> {
    let default = audit.project.root.join(case::FILE);
    let cases = case::read(path.unwrap_or(&default))?;
    let (selected, candidates) = select::select(audit, &cases)?;
    let mut judged = audit.judge(candidates, Detail::Transcript)?;
    let markers = Markers::of(audit.project);
    judged.findings.extend(findings::findings(&cases, &selected, &judged.entries, &markers));
    for (case, entry) in selected.live.iter().zip(&mut judged.entries) {
        case.hold_to_expectation(&mut entry.judgement.verdict);
    }

    let tables = Vec::from_iter(table_of_cases(&selected, &judged.entries));
    let mut report = Report { tables, ..audit.report("cases", judged) };
    report.notes.push("Cases are chosen by hand, so this score is not that of an audit.".into());
    audit.conclude(&mut report);
    Ok(report)
}

fn table_of_cases(selected: &Selected<'_>, entries: &[JudgedMutant]) -> Option<Table> {
    let mut rows = Vec::new();
    for (case, _) in &selected.stale {
        rows.push([case.name.clone(), "stale".into(), String::new()]);
    }
    for (case, entry) in selected.live.iter().zip(entries) {
        let (verdict, cause) = entry.judgement.verdict.words();
        let tests = some_of(entry.judgement.verdict.kills().iter().map(|kill| &kill.test), ", ");
        rows.push([case.name.clone(), format!("{verdict}/{cause}"), tests]);
    }
    Table::of("Cases", ["case", "verdict", "red"], rows)
}
