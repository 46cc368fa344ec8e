//! The builds of a command that follows up earlier reports: `replay`, `accept` and `settle`.
//!
//! A verdict is of one build, so a mutant is judged again in that one, unless flags ask for another.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use redden_model::{BuildSettings, Mutant, MutantId, Report};
use redden_mutators::Candidate;
use redden_project::{Project, Source};
use redden_runner::{Detail, Options};

use crate::judge::{judge_in, options_for};
use crate::options::{arguments, with_build};
use crate::{Audit, Error, Judged};

/// What stands in a stored argument in place of a secret.
const MASK: &str = "***";

pub(crate) struct FollowUp<'a> {
    audit: &'a Audit<'a>,
    /// The build of each verdict that the reports have.
    recorded: HashMap<&'a MutantId, &'a BuildSettings>,
    /// For all other mutants. `None` if there is no report.
    of_last_report: Option<BuildSettings>,
    /// The notes that have been given, so that none comes twice.
    notes: RefCell<BTreeSet<String>>,
}

impl<'a> FollowUp<'a> {
    /// `reports` has the last one first.
    pub(crate) fn new(audit: &'a Audit<'a>, reports: &[&'a Report]) -> Self {
        let mut recorded = HashMap::new();
        for report in reports.iter().rev() {
            let tried = report.mutants.iter().filter(|it| !it.is_untried()).map(|it| &it.mutant.id);
            recorded.extend(tried.filter_map(|id| Some((id, report.build_of(id)?))));
        }
        let of_last_report = reports
            .first()
            .map(|it| it.build.clone().unwrap_or_else(|| unrecorded(audit, reports)));
        Self { audit, recorded, of_last_report, notes: RefCell::default() }
    }

    /// The build in which this mutant is judged now.
    pub(crate) fn build_for(&self, mutant: &Mutant) -> Result<BuildSettings, Error> {
        let earlier = self.recorded.get(&mutant.id).copied().or(self.of_last_report.as_ref());
        let build = self.follow(earlier)?;
        Ok(with_package_of(&build, self.audit.project, mutant).unwrap_or(build))
    }

    /// The build for work on the last report as a whole.
    pub(crate) fn build_for_last_report(&self) -> Result<BuildSettings, Error> {
        self.follow(self.of_last_report.as_ref())
    }

    pub(crate) fn options(&self, build: &BuildSettings, detail: Detail) -> Options {
        if arguments(build) != arguments(&self.audit.build) {
            let (cargo_args, test_args) = arguments(&masked(build.clone(), self.audit.project));
            let words = [vec!["cargo test".into()], cargo_args, test_args].concat();
            self.note(format!("building as the earlier run did: `{}`", words.join(" ")));
        }
        with_build(options_for(self.audit, detail), self.audit.project, build)
    }

    /// Judges each candidate in its own build. Every limit on time is `time_factor` times longer.
    pub(crate) fn judge(
        &self,
        candidates: Vec<Candidate>,
        time_factor: f64,
    ) -> Result<Judged, Error> {
        let mut groups = Vec::<(BuildSettings, Vec<Candidate>)>::new();
        for candidate in candidates {
            let build = self.build_for(&candidate.mutant)?;
            match groups.iter_mut().find(|(known, _)| *known == build) {
                Some((_, group)) => group.push(candidate),
                None => groups.push((build, vec![candidate])),
            }
        }
        let mut all = Judged::default();
        for (build, group) in groups {
            let options = Options { time_factor, ..self.options(&build, Detail::Reach) };
            let judged = judge_in(self.audit, self.audit.project, group, options)?;
            all.entries.extend(judged.entries);
            all.tests.extend(judged.tests);
            all.findings.extend(judged.findings);
            all.reused += judged.reused;
            all.interrupted |= judged.interrupted;
        }
        all.tests.sort();
        all.tests.dedup();
        Ok(all)
    }

    /// Records in the report of a replay which build each verdict is of.
    pub(crate) fn record_builds(&self, report: &mut Report) -> Result<(), Error> {
        for mutant in Vec::from_iter(report.mutants.iter().map(|it| it.mutant.clone())) {
            let build = masked(self.build_for(&mutant)?, self.audit.project);
            if self.recorded.get(&mutant.id).is_some_and(|it| !it.has_same_tests(&build)) {
                self.note(
                    "these flags build or test otherwise than the earlier run did, so its report \
                     keeps its verdicts"
                        .into(),
                );
            }
            report.set_build_of(&mutant.id, Some(&build));
        }
        Ok(())
    }

    fn follow(&self, earlier: Option<&BuildSettings>) -> Result<BuildSettings, Error> {
        let Audit { build: asked, build_without_flags, project, .. } = self.audit;
        let Some(earlier) = earlier else { return Ok(asked.clone()) };
        let mut build = with_flags(earlier, asked, build_without_flags);
        for (args, given) in
            [(&mut build.cargo_args, &asked.cargo_args), (&mut build.test_args, &asked.test_args)]
        {
            if args == given || !args.iter().any(|arg| arg.contains(MASK)) {
                continue;
            }
            if *args != masked_args(given, project) {
                return Err(Error::Usage(format!(
                    "the earlier run had a secret in its arguments, which its report does not hold: {}\n\
                     Give those arguments again.",
                    args.join(" ")
                )));
            }
            args.clone_from(given);
        }
        Ok(build)
    }

    fn note(&self, line: String) {
        if self.notes.borrow_mut().insert(line.clone()) {
            self.audit.note(&line);
        }
    }
}

/// The `earlier` build, with each part that a flag has changed as it is `asked` for.
fn with_flags(
    earlier: &BuildSettings,
    asked: &BuildSettings,
    without_flags: &BuildSettings,
) -> BuildSettings {
    let mut build = earlier.clone();
    macro_rules! take_if_flagged {
        ($($($field:ident).+),*) => {$(
            if asked.$($field).+ != without_flags.$($field).+ {
                build.$($field).+.clone_from(&asked.$($field).+);
            }
        )*};
    }
    take_if_flagged!(features, all_features, no_default_features, profile, cargo_args);
    take_if_flagged!(test_args, test_packages, test_tool);
    take_if_flagged!(limits.timeout, limits.min_timeout, limits.memory_limit, limits.write_limit);
    // To name some of the earlier packages picks among their mutants, and leaves the build alone.
    if asked.packages.iter().any(|name| !earlier.packages.contains(name)) {
        take_if_flagged!(packages);
    }
    build
}

/// For reports that do not say how they were built, the tests of all that they covered count.
fn unrecorded(audit: &Audit<'_>, reports: &[&Report]) -> BuildSettings {
    let mut build = audit.build.clone();
    if audit.settings.packages.is_empty() {
        let files = reports.iter().flat_map(|report| {
            report.sources.keys().chain(report.tests.iter().map(|test| &test.target))
        });
        let sources = files.filter_map(|file| audit.project.sources.get(file));
        add_packages(&mut build, sources);
    }
    build
}

/// The build of a mutant outside the selected packages, which adds its own. `None` for any other.
pub(crate) fn with_package_of(
    build: &BuildSettings,
    project: &Project,
    mutant: &Mutant,
) -> Option<BuildSettings> {
    let source = project.sources.get(&mutant.file)?;
    if build.packages.contains(&source.package) {
        return None;
    }
    let mut build = build.clone();
    add_packages(&mut build, [source].into_iter());
    Some(build)
}

fn add_packages<'s>(build: &mut BuildSettings, sources: impl Iterator<Item = &'s Source>) {
    let names = sources.map(|source| &source.package);
    let new = BTreeSet::from_iter(names.filter(|name| !build.packages.contains(name)));
    if !new.is_empty() {
        build.packages.extend(new.into_iter().cloned());
        build.packages.sort();
    }
}

pub(crate) fn masked(build: BuildSettings, project: &Project) -> BuildSettings {
    BuildSettings {
        cargo_args: masked_args(&build.cargo_args, project),
        test_args: masked_args(&build.test_args, project),
        ..build
    }
}

fn masked_args(args: &[String], project: &Project) -> Vec<String> {
    args.iter().map(|arg| project.secrets().mask(arg)).collect()
}
