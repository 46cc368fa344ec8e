//! Decides which tests to run for a mutant, and what their results prove.
//!
//! Nothing here knows a file, a process, a clock or cargo: tests run through a [`TestRunner`], and
//! the same replies always give the same decision.

#[cfg(test)]
pub(crate) mod fake;
mod flaky;
mod health;
mod last_run;
mod limits;
mod order;
mod order_by_file;
mod plan;
mod sharing;
mod test_list;
mod test_runner;
#[cfg(test)]
mod tests;
mod together;
mod verdict;
mod warm;

pub(crate) use self::flaky::{
    Reruns, find_flaky, is_often_red, red_unmutated, repeats, rerun_red_baseline,
};
pub(crate) use self::health::TestHealth;
pub(crate) use self::last_run::{begin_with_last_runs, is_steady_with_threads, run_shared};
pub(crate) use self::limits::{
    Floor, Limit, LimitRules, Limits, Usage, exceeded, is_worth_a_proof,
};
pub(crate) use self::order_by_file::Focus;
pub(crate) use self::plan::{
    Baseline, Plan, Reach, Scope, last_runs_of_a_plain_edit, plan, seconds_for_parting,
};
pub(crate) use self::sharing::{Edit, SharedEdits, groups_of, narrow_down, parted};
pub(crate) use self::test_list::{
    Batch, Binary, BinaryId, Case, Cost, SharedState, SiteId, TestId, TestList, Unit,
};
pub(crate) use self::test_runner::{
    Red, RunOptions, RunOutcome, RunResult, TestRunner, Threads, Trace,
};
pub(crate) use self::together::{
    Said, are_green, is_all_green, is_ever_red, killers_that_hold, red_by_chance, run_all,
};
pub(crate) use self::verdict::{
    Decision, LastKill, Policy, Run, SlowEnd, SlowRed, is_slow_to_repeat, judge, judge_again,
    lead_up,
};
pub(crate) use self::warm::{Controls, Seen, Start, WarmRunner, with_earlier_tests};
