//! Runs the tests where code files have changed and nothing is judged, so that a project that is
//! red, or does not build, never passes.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::Span;
use redden_mutators::{Candidate, CustomEdit};
use redden_project::Project;
use redden_runner::Detail;

use super::change::{Sources, is_test_of, package_with_test_data};
use crate::judge::{judge_in, options_for};
use crate::select::discover::product_files;
use crate::source::{code, reach};
use crate::{Audit, Error};

/// Files whose tests are run together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Unit<'a> {
    Package(&'a str),
    Suite(usize),
}

fn unit_of<'a>(project: &'a Project, file: &Utf8Path) -> Option<Unit<'a>> {
    let package = project.sources.get(file).map(|it| Unit::Package(&it.package));
    package.or_else(|| Some(Unit::Suite(project.scripts.get(file)?.suite)))
}

/// The runner runs tests only for a mutant, so each changed unit that has none of the `candidates`
/// gets a probe, whose verdict is of no interest. Says whether the run was interrupted.
pub(super) fn run(
    audit: &Audit<'_>,
    sources: &Sources<'_>,
    candidates: &[Candidate],
) -> Result<bool, Error> {
    let project = sources.project;
    let mut units = BTreeSet::new();
    for file in sources.revision.changed.keys() {
        units.extend(unit_of(project, file).or(unit_of(sources.earlier, file)));
        units.extend(package_with_test_data(project, file).map(|it| Unit::Package(&it.name)));
        if file.ends_with("Cargo.toml") && sources.may_change_the_build(file) {
            let folder = file.parent().unwrap_or(file);
            let beneath = project.packages.iter().filter(|it| it.folder.starts_with(folder));
            units.extend(beneath.map(|package| Unit::Package(&package.name)));
        }
        let suites = project.suites.iter().enumerate();
        let testing = suites.filter(|(_, suite)| is_test_of(suite, file));
        units.extend(testing.map(|(index, _)| Unit::Suite(index)));
    }
    for open in candidates.iter().filter(|it| it.verdict.is_none()) {
        if let Some(unit) = unit_of(project, &open.mutant.file) {
            units.remove(&unit);
        }
    }
    let mut probes = Vec::new();
    for unit in units {
        let mut files = product_files(project);
        files.retain(|it| audit.selects_file(it) && unit_of(project, it).as_ref() == Some(&unit));
        // A function's probe shares the build of the baseline, and a line break may need another.
        let of_function = files.iter().find_map(|&path| {
            let read = code::read(project, |it, _| it == path && matches!(unit, Unit::Package(_)));
            let file = read.get(path)?;
            Some((path, file.code().find_map(|item| reach::probe(file, item))?))
        });
        let of_file = files.first().map(|&path| (path, line_break_at_end(project, path)));
        if let Some((file, edit)) = of_function.or(of_file) {
            probes.extend(code::candidates(project, file, vec![edit])?);
        }
    }
    for probe in &mut probes {
        probe.verdict = None;
    }
    if probes.is_empty() {
        return Ok(false);
    }
    Ok(judge_in(audit, project, probes, options_for(audit, Detail::Baseline))?.interrupted)
}

fn line_break_at_end(project: &Project, file: &Utf8Path) -> CustomEdit {
    let end = project.text_of(file).map_or(0, str::len);
    CustomEdit {
        mutator: "baseline-probe".into(),
        span: Span::new(end, end),
        replacement: "\n".into(),
        description: None,
    }
}
