//! A job from start to end, and what is kept from one job to the next.

mod conditions;
mod rust_job;
mod suite_job;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::{Duration, Instant};

use redden_model::Event;
use redden_project::{Mirror, Project};
use tracing::debug;

use self::rust_job::RustJob;
pub use self::suite_job::can_weave;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::rust::{Packages, Runtime, Toolchain};
use crate::sandbox::{Sandbox, can_confine};
use crate::schedule::Scheduler;
use crate::store::{CacheDir, HeldFolder, digest, trim_cache};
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

/// What a job works with from start to end.
#[derive(Clone, Copy)]
struct Facilities<'a> {
    cache_dir: &'a CacheDir,
    sandbox: &'a Sandbox,
    progress: &'a Progress<'a>,
}

impl Session {
    /// Builds and runs the baseline, and judges nothing.
    pub fn survey(&mut self, job: Job<'_>) -> Result<Survey> {
        let mut options = job.options.clone();
        // No mutant runs, so there is no need to refuse.
        if !can_confine()? {
            options.writable.push("/".into());
        }
        let job = Job { options: &options, ..job };
        let (mutants, of_suites): (Vec<_>, Vec<_>) =
            job.mutants.iter().cloned().partition(|it| job.project.sources.contains_key(&it.file));
        // With no time to spend, a suite gets as far as its baseline.
        let options = Options { budget: Some(Duration::ZERO), ..job.options.clone() };
        let suites = self.judge(Job { mutants: &of_suites, options: &options, ..job })?;
        let mut survey = Survey { toolchain: "no Rust is audited".into(), ..Survey::default() };
        if !mutants.is_empty() {
            (job.events)(Event::Started { mutants: mutants.len() });
            let job = Job { mutants: &mutants, ..job };
            let progress = Progress::new(job.events, job.options.activity.clone(), None);
            let toolchain = self.toolchain(job)?;
            survey = until_nothing_shared_is_written(|| {
                self.in_cache(job.project, Some(&toolchain), |cache_dir| {
                    let writable = job.options.writable.clone();
                    let sandbox = Sandbox::new(job.options.cancel.clone(), writable, cache_dir);
                    let facilities =
                        Facilities { cache_dir, sandbox: &sandbox, progress: &progress };
                    RustJob::open(job, &toolchain, facilities)?.survey()
                })
            })?;
        }
        survey.tests += suites.tests.len();
        survey.findings.extend(suites.findings);
        Ok(survey)
    }

    /// Gives each of the job's mutants a verdict. A cancelled job gives a partial outcome.
    pub fn judge(&mut self, job: Job<'_>) -> Result<Outcome> {
        (job.events)(Event::Started { mutants: job.mutants.len() });
        // By suite; `None` is Rust.
        let mut parts = BTreeMap::<Option<usize>, Vec<usize>>::new();
        for (index, mutant) in job.mutants.iter().enumerate() {
            let suite = job.project.scripts.get(&mutant.file).map(|script| script.suite);
            parts.entry(suite).or_default().push(index);
        }
        let (started, mut whole, mut judgements) =
            (Instant::now(), Outcome::default(), BTreeMap::new());
        for (done, (&suite, indices)) in parts.iter().enumerate() {
            let mutants = Vec::from_iter(indices.iter().map(|&index| job.mutants[index].clone()));
            let share = |budget: Duration| {
                budget.saturating_sub(started.elapsed()) / (parts.len() - done) as u32
            };
            let options = Options { budget: job.options.budget.map(share), ..job.options.clone() };
            let part = Job { mutants: &mutants, options: &options, ..job };
            let outcome = until_nothing_shared_is_written(|| self.judge_part(part, suite))?;
            judgements.extend(indices.iter().zip(outcome.judgements));
            whole.tests.extend(outcome.tests);
            whole.findings.extend(outcome.findings);
            whole.timings.add(outcome.timings);
            whole.reused += outcome.reused;
            whole.interrupted |= outcome.interrupted;
        }
        whole.tests.sort();
        Ok(Outcome { judgements: judgements.into_values().collect(), ..whole })
    }

    /// Lends copies of the project, in which `work` builds and runs programs of its own. The job's
    /// mutants decide which packages are built, and a woven copy holds them.
    pub fn with_copies<T>(
        &mut self,
        job: Job<'_>,
        work: impl FnOnce(&Copies<'_>) -> Result<T>,
    ) -> Result<T> {
        let progress = Progress::new(job.events, job.options.activity.clone(), job.options.budget);
        self.trim_to = Some(job.options.cache_limit);
        let toolchain = self.toolchain(job)?;
        let inputs = |mirror: &Mirror| {
            conditions::named_inputs(job.project, job.options, mirror.data_digests())
                .digest_of_all()
        };
        let packages = Packages::of(job);
        self.in_cache(job.project, Some(&toolchain), |cache_dir| {
            let sandbox =
                Sandbox::new(job.options.cancel.clone(), job.options.writable.clone(), cache_dir);
            sandbox.end_baseline();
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

    /// Judges mutants that are all of one suite, or all Rust.
    fn judge_part(&mut self, job: Job<'_>, suite: Option<usize>) -> Result<Outcome> {
        let progress = Progress::new(job.events, job.options.activity.clone(), job.options.budget);
        let mut scheduler = Scheduler::new(job.mutants, job.options, &progress);
        let mut outcome = Outcome::default();
        let mut launches = 0;
        let toolchain = if suite.is_none() { self.toolchain(job).map(Some) } else { Ok(None) };
        let result = toolchain.and_then(|toolchain| {
            self.in_cache(job.project, toolchain.as_ref(), |cache_dir| {
                let sandbox = Sandbox::new(
                    job.options.cancel.clone(),
                    job.options.writable.clone(),
                    cache_dir,
                );
                // A refusal must not wait behind a build.
                sandbox.confinement()?;
                let facilities = Facilities { cache_dir, sandbox: &sandbox, progress: &progress };
                let result = match (suite, &toolchain) {
                    (Some(suite), _) => {
                        let suite = &job.project.suites[suite];
                        suite_job::judge(job, suite, facilities, &mut scheduler, &mut outcome)
                    }
                    (None, Some(toolchain)) => RustJob::open(job, toolchain, facilities)?
                        .judge(&mut scheduler, &mut outcome),
                    (None, None) => unreachable!("a job on Rust has a toolchain"),
                };
                launches = sandbox.launches();
                result
            })
        });
        outcome.interrupted = matches!(result, Err(Error::Interrupted));
        scheduler.report_health(&mut outcome);
        scheduler.tally.close(&mut outcome);
        outcome.timings.phase_seconds = progress.phase_seconds();
        outcome.timings.launches = launches;
        if outcome.interrupted {
            return Ok(outcome);
        }
        if outcome.reused < job.mutants.len() {
            self.trim_to = Some(job.options.cache_limit);
        }
        outcome.timings.rechecked = Some(result?);
        Ok(outcome)
    }

    fn toolchain(&self, job: Job<'_>) -> Result<Toolchain> {
        Toolchain::find(job.project, job.options.folder.as_deref(), &job.options.cargo_args)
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

/// Each try shares fewer files among the copies than the last, so there is an end to them.
fn until_nothing_shared_is_written<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    loop {
        match work() {
            Err(Error::SharedFileWritten) => {
                debug!("retry the job: a shared file was written into")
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
