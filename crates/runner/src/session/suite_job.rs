//! A job on the files of one `[[suite]]`, judged by the command engine.

use std::collections::BTreeSet;
use std::time::Duration;

use redden_model::{Phase, Test, UntriedCause, Verdict};
use redden_project::Suite;

use super::conditions::named_inputs;
use super::{Facilities, SessionOptions};
use crate::activity::Stage;
use crate::engines::{CommandEngine, CommandWorker, Engine, not_under_test, policy_of};
use crate::error::Result;
use crate::sandbox::{WorkCopy, Worker};
use crate::schedule::Scheduler;
use crate::store::UnchangedCache;
use crate::{Job, Outcome, parallel};

/// Adds the suite's tests and findings to `outcome` as soon as they are known.
pub(super) fn judge(
    job: Job<'_>,
    asked: &SessionOptions,
    suite: &Suite,
    Facilities { cache_dir, sandbox, progress }: Facilities<'_>,
    scheduler: &mut Scheduler<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let Job { project, mutants, options, .. } = job;
    let open = |number| {
        let folder = cache_dir.copy_folder(project, &format!("command-{number}"));
        let mut copy = WorkCopy::open(project, folder, &BTreeSet::new())?;
        copy.snapshot()?;
        Ok(CommandWorker { worker: Worker::start(sandbox, &copy, None)?, copy })
    };
    let count = options.jobs.min(mutants.len());
    let mut workers =
        progress.timed(Phase::Copy, || (0..count).map(open).collect::<Result<Vec<_>>>())?;
    let mut inputs = named_inputs(project, options, asked, &workers[0].copy.mirror);
    inputs.add("the suite's settings", &format!("{suite:?}"));
    let journal = cache_dir.folder.join("command-journal");
    let cache = UnchangedCache::open(&journal, &inputs.digest_of_all(), options.fresh)?;
    if project.root == project.origin
        && let Some(note) = inputs.store(cache_dir, &format!("{:?}", suite.files))?.note(false)
        && cache.is_empty()
        && !options.fresh
    {
        progress.note(&note);
    }
    progress.activity.begin(Stage::Baseline(None));
    let engine = progress.timed(Phase::Baseline, || {
        CommandEngine::start(
            project,
            options,
            policy_of(options, asked.time_factor),
            suite,
            &mut workers[0],
            cache,
            &mut scheduler.health,
        )
    })?;
    let cases = engine.baseline().tests.0.iter().flat_map(|command| &command.tests);
    outcome.tests =
        cases.map(|case| Test { name: case.name.clone(), target: "redden.toml".into() }).collect();

    let files = Vec::from_iter(BTreeSet::from_iter(mutants.iter().map(|it| it.file.as_path())));
    let unused = parallel::share(&mut workers, &files, |worker, &file| {
        Ok((!engine.is_under_test(worker, file)?).then_some(file))
    })?;
    let unused: BTreeSet<_> = unused.into_iter().flatten().collect();
    outcome.findings.extend(unused.iter().map(|file| not_under_test(file)));
    for (index, mutant) in mutants.iter().enumerate() {
        if unused.contains(mutant.file.as_path()) {
            let why = "the suite stays green with its file broken outright";
            let verdict = Verdict::untried(UntriedCause::Unsupported, why);
            scheduler.tally.record(index, verdict.into(), Duration::ZERO);
        }
    }
    progress.activity.begin(Stage::Judging(scheduler.tally.open().len()));
    progress.timed(Phase::Judge, || scheduler.run(&engine, &mut workers))
}
