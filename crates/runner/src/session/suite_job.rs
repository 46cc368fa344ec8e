//! A job on the files of one `[[suite]]`: the woven engine where the test tool allows, the command
//! engine for the rest, and the recheck.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use redden_model::{EngineKind, Phase, Rechecked, Test, UntriedCause, Verdict, count};
use redden_project::Suite;

use super::Facilities;
use super::conditions::named_inputs;
use crate::activity::Stage;
use crate::engines::{
    CommandEngine, CommandWorker, Engine, Environments, SuiteSetup, ToolCommand, WovenSuite,
    not_under_test, policy_of,
};
use crate::error::Result;
use crate::recheck::recheck_suite;
use crate::sandbox::{WorkCopy, Worker};
use crate::schedule::Scheduler;
use crate::store::{ChangedInputs, LastKillers, Overturned, SuiteInputs, UnchangedCache};
use crate::{Detail, Job, Outcome, parallel};

/// Whether the suite's command starts a test tool that can tell which test reaches what.
pub fn can_weave(suite: &Suite) -> bool {
    ToolCommand::of(suite).is_some_and(ToolCommand::can_be_woven)
}

/// Adds the suite's tests and findings to `outcome` as soon as they are known.
pub(super) fn judge(
    job: Job<'_>,
    suite: &Suite,
    facilities: Facilities<'_>,
    scheduler: &mut Scheduler<'_>,
    outcome: &mut Outcome,
) -> Result<Rechecked> {
    let (Job { project, mutants, options, .. }, Facilities { cache_dir, sandbox, progress }) =
        (job, facilities);
    let environments = progress.timed(Phase::Copy, || {
        Environments::prepare(project, suite, cache_dir, sandbox, progress)
    })?;
    let copy = |name: &str, number| -> Result<WorkCopy> {
        let name = format!("{name}-{number}");
        let mut copy = WorkCopy::open(project, cache_dir, &name, &BTreeSet::new())?;
        environments.furnish(&mut copy)?;
        Ok(copy)
    };
    let open = |number| {
        let mut copy = copy("command", number)?;
        copy.snapshot()?;
        Ok(CommandWorker { worker: Worker::start(sandbox, &copy, None)?, copy })
    };
    let numbers = 0..options.jobs.min(mutants.len());
    let mut workers =
        progress.timed_again(Phase::Copy, || numbers.map(open).collect::<Result<Vec<_>>>())?;
    let mut inputs = named_inputs(project, options, workers[0].copy.mirror.data_digests());
    inputs.add("the suite's settings", &format!("{suite:?}"));
    let folder = |name| cache_dir.folder.join(name);
    let cache =
        UnchangedCache::open(&folder("command-journal"), &inputs.digest_of_all(), options.fresh)?;
    // A job on another revision is not the user's last run.
    let changed = match project.root == project.origin {
        true => {
            Some(inputs.store(cache_dir, &format!("{:?}", suite.files))?).filter(|_| !options.fresh)
        }
        false => None,
    };
    let explain_reuse = |reuses_some: bool| {
        let note =
            changed.as_ref().filter(|_| !reuses_some).and_then(|it: &ChangedInputs| it.note(false));
        note.inspect(|it| progress.note(it));
    };
    let (has_verdicts, stores) =
        (!cache.is_empty(), (cache, LastKillers::open(&folder("last-killers"), options.fresh)?));
    progress.activity.begin(Stage::Baseline(None));
    let command = progress.timed(Phase::Baseline, || {
        let policy = policy_of(options);
        CommandEngine::start(
            (project, suite, &environments),
            options,
            policy,
            &mut workers[0],
            stores,
            &mut scheduler.health,
        )
    })?;
    sandbox.end_baseline();
    let cases = command.baseline().tests.0.iter().flat_map(|command| &command.tests);
    outcome.tests =
        cases.map(|case| Test { name: case.name.clone(), target: "redden.toml".into() }).collect();

    // A case looks through all that the command prints.
    let wants_woven = options.engine == EngineKind::Woven && options.detail != Detail::Transcript;
    let Some(tool) = ToolCommand::of(suite).filter(|it| wants_woven && it.can_be_woven()) else {
        explain_reuse(has_verdicts);
        return judge_unwoven(job, facilities, (&command, &mut workers), scheduler, outcome);
    };
    let overturned = Overturned::open(&folder("overturned"))?;
    let inputs = SuiteInputs {
        folder: folder("suite-journal"),
        digests: inputs.sources.into_iter().chain(inputs.others).collect(),
        is_fresh: options.fresh,
    };
    let pairs =
        workers.into_iter().enumerate().map(|(at, plain)| Ok((plain, copy("woven-suite", at)?)));
    let pairs = progress.timed_again(Phase::Copy, || pairs.collect::<Result<Vec<_>>>())?;
    let setup = SuiteSetup {
        project,
        mutants,
        command: &command,
        tool,
        overturned: &overturned,
        sandbox,
        inputs,
    };
    let (woven, mut workers) =
        progress.timed_again(Phase::Baseline, || WovenSuite::start(setup, pairs))?;
    if let Ok(woven) = &woven {
        outcome.tests = woven.tests();
        explain_reuse(woven.has_earlier_verdicts());
        woven.red_file().inspect(|why| {
            progress.note(&format!("each survivor also gets the whole command, since {why}"))
        });
        progress.activity.begin(Stage::Judging(mutants.len()));
        // A test that is unsteady in a warm process may be steady under its command, which decides.
        let health = scheduler.health.clone();
        progress.timed(Phase::Judge, || scheduler.run(woven, &mut workers))?;
        scheduler.health = health;
    }
    let mut workers = Vec::from_iter(workers.into_iter().map(|it| it.plain));
    if let Err(why) = woven {
        progress
            .note(&format!("the suite is not woven, so each mutant gets the whole command: {why}"));
        return judge_unwoven(job, facilities, (&command, &mut workers), scheduler, outcome);
    }
    let open = scheduler.tally.open().len();
    if open > 0 && !progress.is_over_budget() {
        progress.note(&format!(
            "the whole command is needed for {open} of {}",
            count(mutants.len(), "mutant")
        ));
        progress.activity.begin(Stage::Judging(open));
        progress.timed_again(Phase::Plain, || scheduler.run(&command, &mut workers))?;
    }
    let started = Instant::now();
    let (asked, engine) = ((options.recheck, mutants), (&command, &mut workers[..]));
    let mut counts =
        recheck_suite(asked, engine, scheduler, (&overturned, progress), &mut outcome.findings)?;
    counts.seconds =
        if counts == Rechecked::default() { 0.0 } else { started.elapsed().as_secs_f64() };
    Ok(counts)
}

/// With no reach, only breaking a file outright shows that the command loads it.
fn judge_unwoven<'a>(
    Job { mutants, .. }: Job<'_>,
    Facilities { progress, .. }: Facilities<'_>,
    (command, workers): (&CommandEngine<'a>, &mut [CommandWorker<'a>]),
    scheduler: &mut Scheduler<'_>,
    outcome: &mut Outcome,
) -> Result<Rechecked> {
    let files = Vec::from_iter(BTreeSet::from_iter(mutants.iter().map(|it| it.file.as_path())));
    let unused = parallel::share(workers, &files, |worker, &file| {
        Ok((!command.is_under_test(worker, file)?).then_some(file))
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
    progress.timed(Phase::Judge, || scheduler.run(command, workers))?;
    Ok(Rechecked::default())
}
