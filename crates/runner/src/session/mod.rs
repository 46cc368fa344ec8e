//! A job from start to end, and what is kept from one job to the next.

mod job;
mod rust;
mod suite;
mod test_names;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use redden_model::{Event, Mutant};
use redden_project::{Mirror, Project};
use tracing::debug;

use self::job::Context;
use self::rust::Rust;
use self::suite::Scripts;
pub use self::suite::can_weave;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::rust::{Packages, Runtime, Toolchain};
use crate::sandbox::{Sandbox, can_confine};
use crate::schedule::Scheduler;
use crate::store::{CacheDir, HeldFolder, NamedInputs, Overturned, digest, trim_cache};
use crate::{Copies, Job, Options, Outcome, Survey};

/// Holds the cache folders that its jobs have used, so that each job finds the copies and builds
/// of the last, whatever other audits do meanwhile. Each job looks at the project and the
/// toolchain anew, since either may have changed.
#[derive(Default)]
pub struct Session {
    held: BTreeMap<String, HeldFolder>,
    /// The limit to bring the cache within, once a job has added to it.
    trim_to: Option<u64>,
}

/// Whose files a part of a job has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part<'a> {
    /// Cargo joins the features of all that it builds. So a package outside the user's selection,
    /// as a gate may bring in, has a build of its own, and changes no other mutant's features.
    Rust { unselected: Option<&'a str> },
    /// By its place in the settings.
    Suite(usize),
}

/// The places of a job's mutants, by the part that they belong to.
fn parts_of(job: Job<'_>) -> BTreeMap<Part<'_>, Vec<usize>> {
    let mut parts = BTreeMap::<_, Vec<usize>>::new();
    for (index, mutant) in job.mutants.iter().enumerate() {
        let part = match job.project.scripts.get(&mutant.file) {
            Some(script) => Part::Suite(script.suite),
            None => Part::Rust { unselected: Packages::unselected(job, mutant) },
        };
        parts.entry(part).or_default().push(index);
    }
    parts
}

fn picked(job: Job<'_>, indices: &[usize]) -> Vec<Mutant> {
    indices.iter().map(|&index| job.mutants[index].clone()).collect()
}

/// A part that is ready to start its engines.
enum Opened<'a> {
    Rust(Box<Rust<'a>>),
    Suite(Box<Scripts<'a>>),
}

impl Session {
    /// Gives each of the job's mutants a verdict. A cancelled job gives a partial outcome.
    pub fn judge(&mut self, job: Job<'_>) -> Result<Outcome> {
        (job.events)(Event::Started { mutants: job.mutants.len() });
        let parts = parts_of(job);
        let started = Instant::now();
        let mut outcomes = Vec::new();
        for (done, (&part, indices)) in parts.iter().enumerate() {
            let share = |budget: Duration| {
                budget.saturating_sub(started.elapsed()) / (parts.len() - done) as u32
            };
            let options = Options { budget: job.options.budget.map(share), ..job.options.clone() };
            let job = Job { mutants: &picked(job, indices), options: &options, ..job };
            outcomes.push(until_undisturbed(|| self.judge_part(job, part))?);
        }
        let rust_parts = parts.keys().filter(|part| matches!(part, Part::Rust { .. })).count();
        if rust_parts > 1 {
            test_names::tell_apart(&mut outcomes[..rust_parts]);
        }
        let mut whole = Outcome::default();
        let mut judgements = BTreeMap::new();
        for (indices, outcome) in parts.values().zip(outcomes) {
            judgements.extend(indices.iter().zip(outcome.judgements));
            whole.tests.extend(outcome.tests);
            whole.findings.extend(outcome.findings);
            whole.timings.add(outcome.timings);
            whole.reused += outcome.reused;
            whole.interrupted |= outcome.interrupted;
        }
        whole.tests.sort();
        whole.tests.dedup();
        whole.findings.sort();
        whole.findings.dedup();
        Ok(Outcome { judgements: judgements.into_values().collect(), ..whole })
    }

    fn judge_part(&mut self, job: Job<'_>, part: Part<'_>) -> Result<Outcome> {
        let progress = Progress::new(job.events, job.options);
        let mut scheduler = Scheduler::new(job.mutants, job.options, &progress);
        let mut outcome = Outcome::default();
        let result = self.with_part(job, part, &progress, |opened, context| {
            let result = match opened {
                Opened::Rust(rust) => job::judge(*rust, context, &mut scheduler, &mut outcome),
                Opened::Suite(suite) => job::judge(*suite, context, &mut scheduler, &mut outcome),
            };
            outcome.timings.launches = context.sandbox.launches();
            result
        });
        outcome.interrupted = matches!(result, Err(Error::Interrupted));
        scheduler.report_health(&mut outcome);
        scheduler.tally.close(&mut outcome);
        outcome.timings.phase_seconds = progress.phase_seconds();
        if outcome.interrupted {
            return Ok(outcome);
        }
        if outcome.reused < job.mutants.len() {
            self.trim_to = Some(job.options.cache_limit);
        }
        result.map(|()| outcome)
    }

    /// Builds and runs the baseline, and judges nothing.
    pub fn survey(&mut self, job: Job<'_>) -> Result<Survey> {
        let mut options = job.options.clone();
        // No mutant runs, so there is no need to refuse.
        if !can_confine()? {
            options.writable.push("/".into());
        }
        (job.events)(Event::Started { mutants: job.mutants.len() });
        let mut survey = Survey { toolchain: "no Rust is audited".into(), ..Survey::default() };
        for (part, indices) in parts_of(job) {
            let job = Job { mutants: &picked(job, &indices), options: &options, ..job };
            let progress = Progress::new(job.events, job.options);
            until_undisturbed(|| {
                self.with_part(job, part, &progress, |opened, context| match opened {
                    Opened::Rust(rust) => {
                        survey.toolchain = rust.compiler().into();
                        job::survey(*rust, context, &mut survey)
                    }
                    Opened::Suite(suite) => job::survey(*suite, context, &mut survey),
                })
            })?;
        }
        Ok(survey)
    }

    fn with_part(
        &mut self,
        job: Job<'_>,
        part: Part<'_>,
        progress: &Progress<'_>,
        work: impl for<'a> FnOnce(Opened<'a>, Context<'a>) -> Result<()>,
    ) -> Result<()> {
        let is_rust = matches!(part, Part::Rust { .. });
        let toolchain = is_rust.then(|| Toolchain::find(job)).transpose()?;
        self.in_cache(job.project, toolchain.as_ref(), |cache_dir| {
            let sandbox = &Sandbox::new(job.options, cache_dir);
            // A refusal must not wait behind a build.
            sandbox.confinement()?;
            let overturned = &Overturned::open(&cache_dir.folder)?;
            let context = Context { job, cache_dir, sandbox, progress, overturned };
            let opened = match part {
                Part::Suite(at) => {
                    Opened::Suite(Scripts::open(context, &job.project.suites[at])?.into())
                }
                Part::Rust { .. } => {
                    let toolchain = toolchain.as_ref().expect("a job on Rust has a toolchain");
                    Opened::Rust(Rust::open(context, toolchain)?.into())
                }
            };
            work(opened, context)
        })
    }

    /// Lends copies of the project, in which `work` builds and runs programs of its own. The job's
    /// mutants decide which packages are built, and a woven copy holds them.
    pub fn with_copies<T>(
        &mut self,
        job: Job<'_>,
        work: impl FnOnce(&Copies<'_>) -> Result<T>,
    ) -> Result<T> {
        let progress = Progress::new(job.events, job.options);
        self.trim_to = Some(job.options.cache_limit);
        let toolchain = Toolchain::find(job)?;
        let inputs = |mirror: &Mirror| {
            NamedInputs::of("Rust", job, mirror.data_digests()).digest_without(&BTreeSet::new())
        };
        self.in_cache(job.project, Some(&toolchain), |cache_dir| {
            let sandbox = Sandbox::new(job.options, cache_dir);
            sandbox.end_baseline();
            let packages = Packages::of(job);
            work(&Copies::new(job, packages, &toolchain, cache_dir, &sandbox, &progress, &inputs)?)
        })
    }

    /// Lets go of the cache, and brings it within its limit.
    fn release(&mut self) -> Result<()> {
        let Some(limit) = self.trim_to.take() else { return Ok(()) };
        for held in std::mem::take(&mut self.held).into_values() {
            held.record_size()?;
        }
        trim_cache(limit)
    }

    /// Does a job's work in the project's cache folder, of which each toolchain has its own.
    fn in_cache<T>(
        &mut self,
        project: &Project,
        toolchain: Option<&Toolchain>,
        work: impl FnOnce(&CacheDir) -> Result<T>,
    ) -> Result<T> {
        let mut key = vec![project.origin.to_string()];
        if let Some(toolchain) = toolchain {
            key.extend([toolchain.version.clone(), toolchain.target.clone(), Runtime::digest()]);
        }
        let held = match self.held.entry(digest(key)) {
            Entry::Occupied(held) => held.into_mut(),
            Entry::Vacant(free) => {
                let held = HeldFolder::take(&project.origin, free.key())?;
                free.insert(held)
            }
        };
        let cache_dir = CacheDir::begin(held, project)?;
        let result = work(&cache_dir).map_err(|error| error.masked(project.secrets()));
        if let Err(error) = cache_dir.end(held, project) {
            debug!(%error, "cache miss in the next run: the copies could not be put away");
            held.remove_leftovers()?;
        }
        result
    }
}

/// Each try shares fewer files among the copies than the last, or watches less, so there is an end to them.
fn until_undisturbed<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    loop {
        match work() {
            Err(Error::SharedFileWritten) => {
                debug!("retry the job: a shared file was written into")
            }
            Err(Error::WatchHindered) => {
                debug!("retry the job: reads cannot be watched unconfined")
            }
            result => return result,
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.release();
    }
}
