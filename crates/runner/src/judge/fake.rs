//! A scripted [`TestRunner`] and [`WarmRunner`], and small test lists to run them on.

use std::collections::VecDeque;

use redden_model::{Kill, KillCause, Mutant, MutantId, Span, Verdict};

use super::{
    Batch, Binary, Case, Cost, Limit, LimitRules, Policy, Red, RunOptions, RunOutcome, RunResult,
    Seen, SharedState, SiteId, Start, TestList, TestRunner, Trace, WarmRunner,
};
use crate::error::{Error, Result};

pub(crate) const POLICY: Policy = Policy {
    wants_all_killers: false,
    confirms_exclusively: false,
    confirms_after_earlier_tests: false,
    least_unmutated_runs: 1,
    limits: LimitRules {
        timeout: None,
        min_timeout: std::time::Duration::ZERO,
        memory: None,
        written: None,
        time_factor: 1.0,
    },
};

/// A divisible binary whose tests take no time.
pub(crate) fn binary(name: &str, tests: &str) -> Binary {
    let case = |name: &str| Case::new(name.into(), Cost::default());
    Binary {
        name: name.into(),
        package: name.into(),
        tests: tests.split_whitespace().map(case).collect(),
        cost: Cost::default(),
        is_divisible: true,
        overhead: Cost::default(),
        is_doc: false,
        has_threads: false,
        has_unlisted_tests: false,
        shared_state: SharedState::Unseen,
        joined_tests: 0,
    }
}

pub(crate) fn mutant(name: &str) -> Mutant {
    let (mutator, file, function, original, replacement) = Default::default();
    let id = MutantId::from_parts([name]);
    let name = name.into();
    let span = Span::new(0, 0);
    Mutant { id, name, mutator, file, function, line: 1, column: 1, span, original, replacement }
}

pub(crate) fn kill(test: &str) -> Kill {
    let (message, location, output) = Default::default();
    Kill { test: test.into(), cause: KillCause::Assertion, message, location, output }
}

/// A batch as `a b`, or by its binary's name if it is whole.
pub(crate) fn spell(tests: &TestList, batch: &Batch) -> String {
    match batch.tests {
        None => tests[batch.binary].name.to_string(),
        Some(_) => Vec::from_iter(tests.names(batch).map(|name| name.as_str())).join(" "),
    }
}

/// Such as `killed-by-test/assertion by a b`.
pub(crate) fn spell_verdict(verdict: &Verdict) -> String {
    let (word, cause) = verdict.words();
    let killers = Vec::from_iter(verdict.kills().iter().map(|kill| kill.test.as_str()));
    match verdict {
        Verdict::KilledByTest { .. } => format!("{word}/{cause} by {}", killers.join(" ")),
        Verdict::Inconclusive { message, .. } => format!("{word}/{cause}: {message}"),
        _ => format!("{word}/{cause}"),
    }
}

/// Reads `green`, `files` (green, and leaves files), `red a b`, `denied a`, `unjudged`,
/// `unloaded`, or one of `aside`, `stop`, `crash`, `spin` and `wait` with the test at which the run
/// is aborted.
pub(crate) fn outcome(tests: &TestList, batch: &Batch, reply: &str) -> RunOutcome {
    let (word, names) = reply.split_once(' ').unwrap_or((reply, ""));
    let binary = &tests[batch.binary];
    let red = |name: &str, cause| Red {
        test: binary.test_ids().into_iter().find(|&test| binary[test].name.as_str() == name),
        kill: Kill { cause, ..kill(name) },
        limit: [("spin", Limit::Steps), ("wait", Limit::Waiting)]
            .into_iter()
            .find(|it| it.0 == word)
            .map(|it| it.1),
        is_denied: word == "denied",
        refused_folders: Vec::from_iter((word == "denied").then(|| "/cache".into())),
        is_certain: word == "spin",
    };
    match word {
        "green" | "files" => RunOutcome::Green,
        "red" | "denied" => {
            RunOutcome::Red(names.split(' ').map(|it| red(it, KillCause::Assertion)).collect())
        }
        "stop" => RunOutcome::Aborted(red(names, KillCause::Assertion)),
        "crash" => RunOutcome::Aborted(red(names, KillCause::Crash)),
        "spin" | "wait" => RunOutcome::Aborted(red(names, KillCause::Hang)),
        "aside" => RunOutcome::SetAside(red(names, KillCause::Hang).test),
        "unjudged" => RunOutcome::Unjudged("it did not start".into()),
        "unloaded" => RunOutcome::FailsToLoad("no such module".into()),
        _ => panic!("{reply} is no reply"),
    }
}

/// Each line is a run that must be asked for, in this order, and its reply: `a b, alone -> red a`.
/// The request is the batch, then `alone` if it is exclusive and `to first red` if it may stop there.
/// The reply `interrupted` is an error.
///
/// As a warm process, its requests may begin with `control` and with `cold`, and `new process` is a
/// line too. The reply `missing` leaves a test out, and any reply may end in `, keeps state`.
pub(crate) struct Script<'a> {
    tests: &'a TestList,
    lines: VecDeque<&'a str>,
    /// How each run was asked for.
    pub(crate) options: Vec<RunOptions>,
    keeps_state: bool,
}

impl<'a> Script<'a> {
    pub(crate) fn new(tests: &'a TestList, script: &'a str) -> Self {
        let lines = script.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        Self { tests, lines, options: Vec::new(), keeps_state: false }
    }

    #[track_caller]
    pub(crate) fn assert_done(&self) {
        assert!(self.lines.is_empty(), "these runs were not asked for: {:?}", self.lines);
    }

    /// Checks a request, which begins with `opening`, against the next line, and gives its reply.
    fn reply(&mut self, opening: &str, batch: &Batch, how: RunOptions) -> Result<&'a str> {
        let flags = [(how.exclusive, ", alone"), (how.stops_at_red, ", to first red")];
        let flags: String = flags.iter().filter(|(is_on, _)| *is_on).map(|(_, it)| *it).collect();
        let asked = format!("{opening}{}{flags}", spell(self.tests, batch));
        let line = self.lines.pop_front().unwrap_or_else(|| panic!("one run too many: {asked}"));
        let (expected, reply) = line.split_once(" -> ").unwrap();
        assert_eq!(asked, expected, "run {}", self.options.len() + 1);
        if reply == "interrupted" {
            return Err(Error::Interrupted);
        }
        assert!(
            how.limits.early.is_some() || !reply.starts_with("aside"),
            "{line} has no early end"
        );
        self.options.push(how);
        self.keeps_state |= reply.ends_with(", keeps state");
        Ok(reply.trim_end_matches(", keeps state"))
    }
}

impl WarmRunner for &mut Script<'_> {
    fn run(&mut self, batch: &Batch, start: Start, how: RunOptions) -> Result<Seen> {
        let reply = self.reply(if start == Start::Cold { "cold " } else { "" }, batch, how)?;
        let outcome = (reply != "missing").then(|| outcome(self.tests, batch, reply));
        Ok(Seen { outcome, sites: Vec::new() })
    }

    fn is_green_unmutated(&mut self, batch: &Batch, start: Start, how: RunOptions) -> Result<bool> {
        let opening = if start == Start::Cold { "control cold " } else { "control " };
        Ok(self.reply(opening, batch, how)? == "green")
    }

    fn keeps_state(&self) -> bool {
        self.keeps_state
    }

    fn replace_process(&mut self) {
        assert_eq!(self.lines.pop_front(), Some("new process"));
    }
}

impl TestRunner for Script<'_> {
    /// The nth run takes n seconds and n steps, and reaches site n.
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult> {
        let reply = self.reply("", batch, how)?;
        let number = self.options.len() as u32;
        Ok(RunResult {
            outcome: outcome(self.tests, batch, reply),
            cost: Cost { steps: number.into(), cpu: number.into(), ..Cost::default() },
            trace: Some(Trace { sites: vec![SiteId(number)] }),
            leaves_files: reply == "files",
        })
    }
}
