//! The scheduler, with an engine whose tests are a function.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use camino::Utf8Path;
use redden_model::{CompilerCause, EngineKind, Span};
use redden_weave::Infection;
use tempfile::TempDir;

use super::*;
use crate::judge::fake::{self, POLICY, mutant, spell_verdict};
use crate::judge::{Baseline, Batch, Cost, Policy, RunOptions, RunResult, Scope, TestList};
use crate::judge::{BinaryId, Reach, SiteId, Unit};
use crate::store::{NamedInputs, Pieces, Reuse, Verdicts};

const INFECTED: u16 = 1;
const UNINFECTED: u16 = 2;

/// One test's run: with this mutant or with "", whether nothing else runs, and how many runs with
/// no mutant have come before.
struct Run<'a> {
    test: &'a str,
    mutant: &'a str,
    is_alone: bool,
    has_threads: bool,
    unmutated_before: usize,
}

struct FakeEngine {
    baseline: Baseline,
    is_red: fn(&Run<'_>) -> bool,
    unmutated_runs: AtomicUsize,
    runs_with_threads: AtomicUsize,
    /// For each run with mutants, their names.
    mutated_runs: Mutex<Vec<String>>,
    cache: TempDir,
    verdicts: Verdicts,
}

/// Its text has the names of the mutants that are in place.
struct FakeRunner<'a>(&'a FakeEngine, String);

impl TestRunner for FakeRunner<'_> {
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult> {
        let Self(engine, ref mutant) = *self;
        let has_threads = how.threads == Threads::Usual;
        engine.runs_with_threads.fetch_add(has_threads.into(), Ordering::Relaxed);
        let unmutated_before =
            engine.unmutated_runs.fetch_add(mutant.is_empty().into(), Ordering::Relaxed);
        if !mutant.is_empty() {
            locked(&engine.mutated_runs).push(mutant.clone());
        }
        let tests = &engine.baseline.tests;
        let mut red = Vec::from_iter(tests.names(batch).map(TestName::as_str));
        red.retain(|test| {
            (engine.is_red)(&Run {
                test,
                mutant,
                is_alone: how.exclusive,
                has_threads,
                unmutated_before,
            })
        });
        let reply = if red.is_empty() { "green".into() } else { format!("red {}", red.join(" ")) };
        Ok(RunResult {
            outcome: fake::outcome(tests, batch, &reply),
            cost: Cost::default(),
            trace: None,
            leaves_files: false,
        })
    }
}

impl Engine for FakeEngine {
    type Worker = ();

    const KIND: EngineKind = EngineKind::Woven;
    const CHECKS_KILLERS_ON_EVERY_WORKER: bool = true;

    fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    fn policy(&self) -> Policy {
        POLICY
    }

    fn verdicts(&self) -> &Verdicts {
        &self.verdicts
    }

    /// Where there is reach, the idle mutants are at site 1 and all others at site 0.
    fn route(&self, mutant: &Mutant) -> Route<'_> {
        if self.baseline.reach.is_none() {
            return Route::Test(Scope::All);
        }
        let site = SiteId(mutant.name.contains("idle").into());
        let infection = Infection::Comparison(INFECTED);
        Route::Test(Scope::Site { site, own_site: site, infection, cause_rule: None })
    }

    fn hand_over_after(&self, mutant: &Mutant, verdict: &Verdict) -> Option<HandOver> {
        let is_blind = mutant.name.starts_with("read") && verdict.kills().is_empty();
        is_blind.then_some(HandOver::ReadByATest)
    }

    fn activate<'w>(
        &'w self,
        (): &'w mut (),
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>> {
        let name = mutant.map(|it| it.name.clone()).unwrap_or_default();
        if name == "ill-typed" {
            let cause = CompilerCause::Type;
            let refusal = Verdict::KilledByCompiler { cause, code: String::new(), message: name };
            return Ok(Activation::Decided(refusal));
        }
        Ok(Activation::Ready(Box::new(FakeRunner(self, name))))
    }

    fn shares_last_runs(&self) -> bool {
        true
    }

    fn activate_several<'w>(
        &'w self,
        (): &'w mut (),
        mutants: &[&Mutant],
    ) -> Result<Option<Box<dyn TestRunner + 'w>>> {
        let names = Vec::from_iter(mutants.iter().map(|it| it.name.as_str()));
        Ok(Some(Box::new(FakeRunner(self, names.join(" ")))))
    }
}

fn open_verdicts(cache: &TempDir) -> Verdicts {
    let cache_folder = Utf8Path::from_path(cache.path()).unwrap();
    let reuse = Reuse {
        cache_folder,
        inputs: &NamedInputs::default(),
        stand_ins: &Default::default(),
        options: &Options::default(),
    };
    reuse.verdicts("journal", Pieces::default()).unwrap()
}

impl FakeEngine {
    /// Its tests are a and b.
    fn new(is_red: fn(&Run<'_>) -> bool) -> Self {
        let binary = judge::Binary { has_threads: true, ..fake::binary("lib", "a b") };
        let baseline = Baseline { tests: TestList(vec![binary]), reach: None };
        let cache = TempDir::new().unwrap();
        let verdicts = open_verdicts(&cache);
        Self {
            baseline,
            is_red,
            unmutated_runs: AtomicUsize::default(),
            runs_with_threads: AtomicUsize::default(),
            mutated_runs: Mutex::default(),
            cache,
            verdicts,
        }
    }

    fn judge(&mut self, names: &[&str], budget: Option<Duration>) -> Outcome {
        self.schedule(names, budget, |engine, scheduler| scheduler.run(engine, &mut [()]).unwrap())
    }

    /// Plays the reference engine, for mutants that a woven one has all called survivors. Also gives
    /// whether the recheck of the `sampled` one was green.
    fn have_the_last_word(
        &mut self,
        names: &[&str],
        sampled: Option<usize>,
    ) -> (Outcome, Option<bool>) {
        let mut rechecked = None;
        self.baseline.tests.0[0].has_threads = false;
        let outcome = self.schedule(names, None, |engine, scheduler| {
            let survivors = scheduler.tally.open();
            for &index in &survivors {
                scheduler.tally.reuse(index, Verdict::survived(SurvivalCause::Reached).into());
            }
            let word = scheduler.run_last_as_plain_edits(engine, &mut [()], &survivors, sampled);
            rechecked = word.unwrap().rechecked.map(|it| it.is_green);
            scheduler.run(engine, &mut [()]).unwrap();
        });
        (outcome, rechecked)
    }

    fn schedule(
        &mut self,
        names: &[&str],
        budget: Option<Duration>,
        work: impl FnOnce(&Self, &mut Scheduler<'_>),
    ) -> Outcome {
        self.verdicts = open_verdicts(&self.cache);
        // A name's first letter is its function.
        let named = |(at, name): (usize, &&str)| Mutant {
            function: name[..1].into(),
            span: Span::new(2 * at, 2 * at + 1),
            ..mutant(name)
        };
        let mutants = Vec::from_iter(names.iter().enumerate().map(named));
        let options = Options { budget, ..Options::default() };
        let progress = Progress::new(&|_| {}, &options);
        let mut scheduler = Scheduler::new(&mutants, &options, &progress);
        let mut outcome = Outcome::default();
        work(self, &mut scheduler);
        scheduler.report_health(&mut outcome);
        scheduler.tally.close(&mut outcome);
        outcome
    }

    /// Every verdict that was ever written to the journal, in order.
    fn stored(&self) -> Vec<String> {
        let journal = walkdir::WalkDir::new(self.cache.path().join("journal")).into_iter().last();
        let text = fs_err::read_to_string(journal.unwrap().unwrap().path()).unwrap();
        let spell = |line| {
            let (_, record): (String, serde_json::Value) = serde_json::from_str(line).unwrap();
            spell_verdict(&serde_json::from_value(record["verdict"].clone()).unwrap())
        };
        text.lines().filter(|line| !line.is_empty()).map(spell).collect()
    }
}

fn verdicts(outcome: &Outcome) -> Vec<String> {
    outcome.judgements.iter().map(|it| spell_verdict(&it.verdict)).collect()
}

#[test]
fn a_steady_kill_stands_and_is_reused() {
    let mut engine = FakeEngine::new(|run| run.test == "b" && run.mutant == "bad");
    for reused in [0, 2] {
        let outcome = engine.judge(&["bad", "harmless"], None);
        assert_eq!(verdicts(&outcome), ["killed-by-test/assertion by b", "survived/reached"]);
        assert_eq!((outcome.reused, outcome.findings.len()), (reused, 0));
    }
}

#[test]
fn a_flaky_killer_is_named_and_its_kills_go_to_a_steady_test_or_to_nobody() {
    let mut engine = FakeEngine::new(|run| match run.test {
        "a" => !run.mutant.is_empty() || run.unmutated_before % 5 == 4,
        _ => run.mutant == "bad",
    });
    let outcome = engine.judge(&["bad", "harmless"], None);
    let flaky = "inconclusive/flaky: `a` is flaky, and no other test kills it";
    assert_eq!(verdicts(&outcome), ["killed-by-test/assertion by b", flaky]);
    assert_eq!(Vec::from_iter(outcome.findings.iter().map(|it| &it.reference)), ["a"]);
    assert_eq!(
        engine.stored(),
        ["killed-by-test/assertion by b", flaky],
        "a withdrawn kill is never stored"
    );
}

#[test]
fn a_kill_by_a_test_that_is_red_only_beside_others_is_withdrawn() {
    let mut engine =
        FakeEngine::new(|run| run.test == "a" && (!run.is_alone || run.mutant == "bad"));
    for _ in 0..2 {
        let outcome = engine.judge(&["bad", "harmless"], None);
        assert_eq!(verdicts(&outcome), ["killed-by-test/assertion by a", "survived/reached"]);
        assert!(outcome.findings.is_empty());
    }
}

#[test]
fn only_a_survivor_is_handed_over_for_a_blind_spot() {
    let mut engine = FakeEngine::new(|run| run.mutant == "read and bad");
    let outcome = engine.judge(&["read and bad", "read"], None);
    assert_eq!(verdicts(&outcome), ["killed-by-test/assertion by a", "untried/budget"]);
}

#[test]
fn survivors_of_different_functions_share_their_last_run() {
    let mut engine = FakeEngine::new(|_| false);
    let outcome = engine.judge(&["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"], None);
    assert_eq!(verdicts(&outcome), ["survived/reached"; 10]);
    assert_eq!(engine.runs_with_threads.into_inner(), 5);
}

#[test]
fn uninfected_survivors_do_not_cost_an_infected_one_its_runs_of_a_slow_test_that_varies() {
    let runs_of_the_infected_one = |names: &[&str]| {
        let mut engine = FakeEngine::new(|_| false);
        let binary = &mut engine.baseline.tests.0[0];
        binary.tests[0].varies = true;
        binary.tests[0].cost.cpu = 0.3;
        let unit = Unit { binary: BinaryId(0), test: Some(binary.test_ids()[0]) };
        let hits = vec![(SiteId(0), INFECTED), (SiteId(1), UNINFECTED)];
        engine.baseline.reach = Some(Reach::new(&[(unit, hits)], Default::default()));
        engine.judge(names, None);
        locked(&engine.mutated_runs).iter().filter(|it| *it == "f").count()
    };
    let crowded = ["f", "f idle 1", "f idle 2", "f idle 3", "f idle 4", "f idle 5", "f idle 6"];
    // Its own run, its last run, and four more chances.
    assert_eq!([runs_of_the_infected_one(&["f"]), runs_of_the_infected_one(&crowded)], [6, 6]);
}

#[test]
fn two_mutants_that_hide_each_other_are_both_killed() {
    let mut engine = FakeEngine::new(|run| {
        run.has_threads
            && run.test == "b"
            && run.mutant.contains("take") != run.mutant.contains("give")
    });
    let names = ["take", "take too", "give", "give too", "a", "b", "c", "d"];
    let found = verdicts(&engine.judge(&names, None));
    assert_eq!(found[..4], ["killed-by-test/assertion by b"; 4]);
    assert_eq!(found[4..], ["survived/reached"; 4]);
}

#[test]
fn only_a_mutant_that_is_red_with_threads_by_itself_is_killed() {
    let mut engine = FakeEngine::new(|run| {
        run.test == "b" && run.has_threads && (run.mutant.contains("unlock") || run.mutant == "f g")
    });
    let found = verdicts(&engine.judge(&["f", "g", "unlock", "h"], None));
    let survived = "survived/reached";
    assert_eq!(found, [survived, survived, "killed-by-test/assertion by b", survived]);
}

#[test]
fn a_binary_that_is_red_with_threads_and_no_mutant_kills_nothing_by_them() {
    let mut engine = FakeEngine::new(|run| run.has_threads);
    assert_eq!(verdicts(&engine.judge(&["f", "g"], None)), ["survived/reached"; 2]);
    assert_eq!(engine.stored(), ["survived/reached"; 2]);
}

#[test]
fn a_survivor_that_is_red_in_its_last_run_is_judged_once_and_stored() {
    let mut engine = FakeEngine::new(|run| run.test == "b" && run.mutant == "bad");
    let (outcome, _) = engine.have_the_last_word(&["bad"], None);
    assert_eq!(verdicts(&outcome), ["killed-by-test/assertion by b"]);
    assert_eq!(engine.stored(), ["killed-by-test/assertion by b"]);
    // The shared run, the run by itself, and the run that confirms the red.
    assert_eq!(*locked(&engine.mutated_runs), ["bad"; 3]);
}

#[test]
fn a_kill_in_a_last_run_is_withdrawn_if_its_killer_is_flaky() {
    let mut engine = FakeEngine::new(|run| {
        run.test == "a" && (!run.mutant.is_empty() || run.unmutated_before % 5 == 4)
    });
    let flaky = "inconclusive/flaky: `a` is flaky, and no other test kills it";
    assert_eq!(verdicts(&engine.have_the_last_word(&["any"], None).0), [flaky]);
}

#[test]
fn the_recheck_is_the_last_run_of_a_survivor_that_shares_none() {
    let mut engine = FakeEngine::new(|_| false);
    let (outcome, rechecked) = engine.have_the_last_word(&["f", "f too"], Some(1));
    assert_eq!(verdicts(&outcome), ["survived/reached"; 2]);
    assert_eq!(rechecked, Some(true));
    assert_eq!(*locked(&engine.mutated_runs), ["f too", "f"]);
}

#[test]
fn a_sampled_survivor_that_is_red_does_not_count_as_rechecked() {
    let mut engine = FakeEngine::new(|run| run.test == "b" && run.mutant == "bad");
    let (outcome, rechecked) = engine.have_the_last_word(&["bad"], Some(0));
    assert_eq!(verdicts(&outcome), ["killed-by-test/assertion by b"]);
    assert_eq!(rechecked, Some(false));
}

#[test]
fn a_sampled_survivor_that_another_hides_is_left_to_the_recheck() {
    let mut engine = FakeEngine::new(|run| run.test == "b" && run.mutant == "give");
    // So slow a binary is not run again to part two survivors.
    engine.baseline.tests.0[0].cost.cpu = 60.0;
    let (outcome, rechecked) = engine.have_the_last_word(&["give", "take"], Some(0));
    assert_eq!(verdicts(&outcome), ["untried/budget", "survived/reached"]);
    assert_eq!(rechecked, Some(false));
}

#[test]
fn a_sampled_survivor_that_is_refused_gets_its_last_run_and_is_left_to_the_recheck() {
    let mut engine = FakeEngine::new(|_| false);
    let (outcome, rechecked) = engine.have_the_last_word(&["ill-typed"], Some(0));
    assert_eq!(verdicts(&outcome), ["untried/budget"]);
    assert_eq!(rechecked, Some(false));
    assert_eq!(*locked(&engine.mutated_runs), ["ill-typed"]);
}

#[test]
fn no_mutant_is_begun_once_the_budget_is_spent() {
    let outcome = FakeEngine::new(|_| false).judge(&["any"], Some(Duration::ZERO));
    assert_eq!(verdicts(&outcome), ["untried/budget"]);
}
