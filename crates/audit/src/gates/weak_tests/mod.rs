//! `tests`: the kill matrix, and the tests and functions that it shows to be weak.

mod findings;
mod pairs;
mod select;

use std::collections::BTreeMap;

use redden_model::{ItemKind, Report, Test, TestName};
use redden_project::Project;
use redden_runner::Detail;

pub(super) use self::findings::RULES;
use super::without_reach;
use crate::source::code;
use crate::source::markers::Markers;
use crate::source::suite_tests::SuiteTests;
use crate::store::lapse::mark_accepted;
use crate::{Audit, Error};

pub(crate) fn run(audit: &Audit<'_>) -> Result<Report, Error> {
    let project = audit.project;
    without_reach::refuse_early(audit, "tests")?;
    let (proposals, guards) = select::select(audit)?;
    let mut judged = audit.judge(proposals.candidates, Detail::Matrix)?;
    judged.findings.extend(without_reach::of_judged(audit, "tests", &judged)?);
    mark_accepted(audit, &mut judged);

    // Which pairs are worth a run follows from the verdicts on single guards.
    let (chosen, notes) = select::pairs(project, &guards, &judged.entries);
    let both_deleted = audit.judge(select::deletions(project, &chosen)?, Detail::Matrix)?;
    let masking = pairs::masking(&chosen, &both_deleted.entries);

    let markers = Markers::of(project);
    let places = places_of(project, &judged.tests);
    let findings = findings::findings(&judged.entries, &masking, &markers, &places);
    let tables = Vec::from_iter(pairs::table_of(&masking));
    judged.findings.extend(findings.into_iter().chain(proposals.findings));
    judged.interrupted |= both_deleted.interrupted;
    let mut report = Report { tables, ..audit.report("tests", judged) };
    report.notes.extend(notes);
    audit.conclude(&mut report);
    Ok(report)
}

/// Where each test is written; failing that, its target.
fn places_of(project: &Project, tests: &[Test]) -> BTreeMap<TestName, String> {
    let mut places: BTreeMap<_, _> =
        tests.iter().map(|test| (test.name.clone(), test.target.to_string())).collect();
    let of_rust = code::read(project, |_, text| text.contains("test"));
    let of_suites = SuiteTests::read(project);
    for file in of_rust.values().chain(of_suites.files().values()) {
        for item in file.anatomy.items.iter().filter(|item| item.kind == ItemKind::Test) {
            let instances = code::instances(project, file.path, item, tests).into_iter();
            places.extend(instances.map(|test| (test.clone(), file.place_of(item))));
        }
    }
    places
}
