//! Runs one batch of tests on a stage, within its limits and safe from what other workers do.

use std::sync::atomic::Ordering;

use redden_model::TestName;

use crate::context::Context;
use crate::error::Result;
use crate::evidence::{Locate, Reader, Seen};
use crate::libtest;
use crate::map::Map;
use crate::process::{Cost, Ended, Launch, Launcher, Limits, Setup};
use crate::stage::Stage;
use crate::suite::{Batch, Binary};

const LEAST_MEMORY: u64 = 1 << 30;

/// What one thread needs to launch tests.
pub(crate) struct Worker {
    pub(crate) launcher: Launcher,
    /// Only woven workers have one, and only they share a stage.
    pub(crate) map: Option<Map>,
}

impl Worker {
    pub(crate) fn start(context: &Context<'_>, stage: &Stage, map: Option<Map>) -> Result<Self> {
        let writable = Some([stage.writable(), context.job.options.writable.clone()].concat());
        let setup = Setup { writable, map: map.as_ref().map(|map| map.path.clone()) };
        Ok(Self { launcher: Launcher::start(&setup)?, map })
    }

    /// Also says whether it wrote to the stage, which is then as it was before.
    pub(crate) fn launch(
        &mut self,
        (context, stage): (&Context<'_>, &Stage),
        launch: &Launch,
        limits: &Limits,
        is_solitary: bool,
    ) -> Result<(Ended, bool)> {
        let is_shared = self.map.is_some();
        let mut run = || {
            self.map.iter_mut().for_each(Map::arm);
            context.launches.fetch_add(1, Ordering::Relaxed);
            self.launcher.run(launch, limits)
        };
        if !is_solitary {
            let _turn = context.turn.read();
            let ended = run()?;
            if !is_shared {
                return Ok((ended, stage.restore()?));
            }
            // Whoever wrote, this launch may have seen it; it is made again, alone.
            if !stage.is_changed() {
                return Ok((ended, false));
            }
        }
        let _turn = context.turn.write();
        stage.restore()?;
        Ok((run()?, stage.restore()?))
    }
}

pub(crate) struct Seat<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) stage: &'a Stage,
    pub(crate) binaries: &'a [Binary],
    pub(crate) locate: Locate<'a>,
    pub(crate) worker: &'a mut Worker,
}

/// How a batch is run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Manner {
    pub(crate) is_solitary: bool,
    pub(crate) stops_at_red: bool,
    /// There is nothing yet to derive limits from.
    pub(crate) is_baseline: bool,
    /// The mutant is known to hang, so steps alone show that it does so again.
    pub(crate) has_hung: bool,
}

pub(crate) struct Ran {
    pub(crate) seen: Seen,
    pub(crate) ended: Ended,
    pub(crate) has_written: bool,
}

impl Seat<'_> {
    pub(crate) fn names<'b>(&'b self, batch: &'b Batch) -> impl Iterator<Item = &'b TestName> {
        let cases = &self.binaries[batch.binary].tests;
        let all = batch.tests.is_none().then_some(cases).into_iter().flatten();
        all.chain(batch.tests.iter().flatten().map(|&test| &cases[test])).map(|case| &case.name)
    }

    pub(crate) fn run(&mut self, batch: &Batch, manner: Manner) -> Result<Ran> {
        self.run_in(&self.binaries[batch.binary], batch, manner)
    }

    /// `binary` stands in for the one that the batch names.
    pub(crate) fn run_in(&mut self, binary: &Binary, batch: &Batch, manner: Manner) -> Result<Ran> {
        let tests = batch.tests.as_deref();
        let mut limits = self.limits(binary.cost_of(tests), manner);
        if manner.stops_at_red && !binary.traits.cries_wolf {
            limits.stop_on = Some(libtest::FAILED.into());
        }
        let is_solitary = manner.is_solitary || self.context.trust.any_solitary(self.names(batch));
        let place = (self.context, self.stage);
        let (ended, has_written) =
            self.worker.launch(place, &binary.launch_of(tests), &limits, is_solitary)?;
        let (project, root) = (self.context.job.project, self.stage.mirror.root());
        let reader = Reader {
            project,
            root,
            temp: &self.worker.launcher.temp,
            locate: self.locate,
            keeps_output: self.context.job.options.detail == crate::Detail::Transcript,
        };
        Ok(Ran { seen: reader.read(binary, &ended), ended, has_written })
    }

    fn limits(&self, usual: Cost, manner: Manner) -> Limits {
        if manner.is_baseline {
            // A deadlock of the weave's making must not stall the audit.
            let asleep = self.worker.map.as_ref().map(|_| 300.0);
            return Limits { asleep, ..Limits::default() };
        }
        let limits = limits(self.context, usual);
        let spin = limits.spin.map(|(steps, cpu)| (steps, if manner.has_hung { 0.0 } else { cpu }));
        Limits { spin, ..limits }
    }
}

/// For a launch that unmutated has the `usual` cost.
pub(crate) fn limits(context: &Context<'_>, usual: Cost) -> Limits {
    let options = context.job.options;
    let memory = Some(options.memory_limit.unwrap_or(LEAST_MEMORY.max(4 * usual.peak)));
    match options.timeout {
        Some(timeout) => Limits { memory, wall: Some(timeout.as_secs_f64()), ..Limits::default() },
        None => Limits {
            memory,
            spin: Some((1_000_000 + 10 * usual.steps, 1.25 + 4.0 * usual.cpu)),
            cpu: Some(3.0 + 8.0 * usual.cpu),
            asleep: Some(5.0 + 5.0 * usual.asleep + usual.cpu),
            ..Limits::default()
        },
    }
}
