//! The ways to put a mutant in place. An engine never decides what a red test proves.

mod command;
mod environments;
mod hand_over;
mod plain;
mod suite_tool;
mod woven;
mod woven_suite;

use redden_model::{EngineKind, Mutant, SurvivalCause, Verdict};

pub(crate) use self::command::{CommandEngine, CommandWorker, not_under_test};
pub(crate) use self::environments::Environments;
pub(crate) use self::hand_over::HandOver;
pub(crate) use self::plain::{Plain, PlainBuilder, PlainWorker, WovenFacts};
pub(crate) use self::suite_tool::ToolCommand;
pub(crate) use self::woven::{Woven, WovenSetup, weave, woven_files};
pub(crate) use self::woven_suite::{SuiteSetup, WovenSuite};
use crate::error::Result;
use crate::judge::{Baseline, LimitRules, Policy, Scope, TestRunner};
use crate::store::VerdictCache;
use crate::{Detail, Options};

pub(crate) trait Engine: Sync {
    type Worker: Send;

    const KIND: EngineKind;
    /// Whether killers are checked on all workers at once, or on the first alone.
    const CHECKS_KILLERS_ON_EVERY_WORKER: bool;

    fn baseline(&self) -> &Baseline;

    fn policy(&self) -> Policy;

    fn cache(&self) -> &dyn VerdictCache;

    /// What can be said of a mutant with no build and no test.
    fn route(&self, mutant: &Mutant) -> Route<'_>;

    /// Why a verdict that this engine has come to must be left to the next.
    fn hand_over_after(&self, _mutant: &Mutant, _verdict: &Verdict) -> Option<HandOver> {
        None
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
        least_unmutated_runs: 1,
        limits: LimitRules {
            timeout: options.timeout,
            memory: options.memory_limit,
            written: options.write_limit,
            time_factor: options.time_factor,
        },
    }
}
