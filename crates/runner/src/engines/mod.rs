//! The ways to put a mutant in place. An engine never decides what a red test proves.

mod command;
mod environments;
mod hand_over;
mod plain;
mod suite_tool;
mod woven;
mod woven_suite;

use std::time::Duration;

use redden_model::{EngineKind, Mutant, Phase, Stage, SurvivalCause, Verdict};

pub(crate) use self::command::{CommandEngine, CommandSetup, CommandWorker};
pub(crate) use self::environments::Environments;
pub(crate) use self::hand_over::HandOver;
pub(crate) use self::plain::{Plain, PlainBuilder, WovenFacts};
pub(crate) use self::suite_tool::{FirstStep, ToolCommand};
pub(crate) use self::woven::{Woven, WovenSetup, build_until_it_compiles, weave, woven_files};
pub(crate) use self::woven_suite::{SuiteSetup, Weaving, WovenSuite};
use crate::error::Result;
use crate::judge::{Baseline, LimitRules, Policy, Scope, TestRunner};
use crate::progress::Progress;
use crate::store::Verdicts;
use crate::{Detail, Options};

pub(crate) trait Engine: Sync {
    type Worker: Send;

    const KIND: EngineKind;
    /// Whether killers are checked on all workers at once, or on the first alone.
    const CHECKS_KILLERS_ON_EVERY_WORKER: bool;

    fn baseline(&self) -> &Baseline;

    fn policy(&self) -> Policy;

    fn verdicts(&self) -> &Verdicts;

    /// What can be said of a mutant with no build and no test.
    fn route(&self, mutant: &Mutant) -> Route<'_>;

    /// Whether it pays to judge this mutant before the others.
    fn comes_first(&self, _mutant: &Mutant) -> bool {
        false
    }

    /// May do some of the next engine's work on a mutant whose route is [`Route::HandOver`]. It takes
    /// the time of one worker, and the round waits for it.
    fn prepare_hand_over(&self, _mutant: &Mutant) -> Result<()> {
        Ok(())
    }

    /// Why a verdict that this engine has come to must be left to the next.
    fn hand_over_after(&self, _mutant: &Mutant, _verdict: &Verdict) -> Option<HandOver> {
        None
    }

    /// False if the tests that the baseline gives for a mutant may run only some code round its edit.
    fn measures_reach(&self, _: &Mutant) -> bool {
        true
    }

    /// Why a mutant has survived, where the engine can say more than its plan did.
    fn cause_of_survival(&self, _: &mut Self::Worker, _: &Mutant) -> Result<Option<SurvivalCause>> {
        Ok(None)
    }

    /// What the judge's verdict means, where the engine knows more of what was printed.
    fn reread(&self, verdict: Verdict) -> Verdict {
        verdict
    }

    /// Takes note of a mutant that a test has killed.
    fn note_kill(&self, _mutant: &Mutant) {}

    /// Puts in place a mutant whose route is [`Route::Test`]. `None` is the unmutated code.
    fn activate<'w>(
        &'w self,
        worker: &'w mut Self::Worker,
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>>;

    /// Whether the last runs of its own plans are shared, through [`Self::activate_several`]. If a
    /// woven engine's are not, it cannot run the tests as the user does, and its survivors get their
    /// last runs from the reference engine.
    fn shares_last_runs(&self) -> bool {
        false
    }

    /// Puts in place, with no build, survivors whose routes are [`Route::Test`]. `None` if it cannot.
    fn activate_several<'w>(
        &'w self,
        _worker: &'w mut Self::Worker,
        _mutants: &[&Mutant],
    ) -> Result<Option<Box<dyn TestRunner + 'w>>> {
        Ok(None)
    }
}

/// An engine that holds every mutant at once, behind switches.
pub(crate) trait WovenEngine: Engine {
    /// A test that is unsteady in a warm process may be steady under its own command.
    const DECIDES_WHAT_IS_FLAKY: bool;

    /// A guess at what one mutant costs the reference engine.
    fn time_of_a_reference_run(&self) -> Duration;

    /// What the reference engine's compiler has said of a mutant in an earlier job, if that stands.
    fn earlier_refusal(&self, _mutant: &Mutant) -> Option<&Verdict> {
        None
    }

    /// Holds the engine's reds against the order in which the user runs the tests, once all verdicts
    /// are in. Gives the index of each that does not stand.
    fn doubted_reds(
        &self,
        _: &mut [Self::Worker],
        _: &[LikelyVerdict<'_>],
        _: &Progress<'_>,
    ) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }
}

/// A verdict that a woven engine has come to by its short cuts.
pub(crate) struct LikelyVerdict<'a> {
    /// In the job.
    pub(crate) index: usize,
    pub(crate) mutant: &'a Mutant,
    pub(crate) verdict: &'a Verdict,
}

/// An engine that makes plain edits. Where the woven engine disagrees with it, it is right.
pub(crate) trait ReferenceEngine: Engine {
    /// What the user knows it as.
    const NAME: &str;
    /// What it takes for each mutant.
    const ONE_RUN: &str;
    const PHASE: Phase;
    /// The most edits that the recheck may put in place at once.
    const MOST_EDITS: usize;

    /// The stage in which it judges so many mutants.
    fn stage(mutants: usize) -> Stage;

    /// Puts all these edits in place. `None` if they do not compile.
    fn activate_together<'w>(
        &'w self,
        worker: &'w mut Self::Worker,
        mutants: &[&'w Mutant],
    ) -> Result<Option<Box<dyn TestRunner + 'w>>>;
}

/// An engine that has run its baseline.
pub(crate) struct Started<E: Engine> {
    // The workers come first, so that their processes end before the engine's copy is let go.
    pub(crate) workers: Vec<E::Worker>,
    pub(crate) engine: E,
}

pub(crate) enum Route<'a> {
    Test(Scope<'a>),
    Decided(Verdict),
    HandOver(HandOver),
}

pub(crate) enum Activation<'w> {
    Ready(Box<dyn TestRunner + 'w>),
    /// No test need run: the edit does not parse, its build fails, or no test reads it.
    Decided(Verdict),
}

/// The user's part of a policy.
pub(crate) fn policy_of(options: &Options) -> Policy {
    Policy {
        wants_all_killers: options.detail >= Detail::Matrix,
        confirms_exclusively: false,
        confirms_after_earlier_tests: false,
        least_unmutated_runs: 1,
        limits: LimitRules {
            timeout: options.timeout,
            min_timeout: options.min_timeout,
            memory: options.memory_limit,
            written: options.write_limit,
            time_factor: options.time_factor,
        },
    }
}
