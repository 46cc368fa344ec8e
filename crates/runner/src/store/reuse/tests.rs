//! The rule of reuse, with no process.

use redden_model::SurvivalCause;

use super::*;
use crate::judge::fake::{binary, kill, mutant, spell};
use crate::judge::{Binary, BinaryId, SharedState, SiteId, TestId};

/// Each letter of `functions` is a function, and each word of `tests` a test. The letter case
/// is its code. The mutant is in `m`, and test number n enters function number n.
/// A `~` after the tests says that they share state.
struct Code(&'static str, &'static str);

fn open(folder: &Utf8Path, Code(functions, tests): &Code, all: bool) -> (Verdicts, TestList) {
    let shared_state = if tests.contains('~') { SharedState::Seen } else { SharedState::Unseen };
    let tests = tests.trim_end_matches('~');
    let list = TestList(vec![Binary { shared_state, ..binary("lib", &tests.to_lowercase()) }]);
    let mut pieces = Pieces::of_tests(&list);
    pieces.files.insert("lib.rs".into());
    pieces.do_keys_cover_entered_code = true;
    for (site, function) in (0..).zip(functions.split(' ')) {
        let key = match &*function.to_lowercase() {
            "m" => PieceKey::round(&mutant("")),
            name => PieceKey::new("".into(), name, 0),
        };
        pieces.add_function(key, &[function]);
        pieces.entries.insert(SiteId(site), key);
    }
    for (at, test) in tests.split(' ').enumerate() {
        let unit = Unit { binary: BinaryId(0), test: Some(TestId(at)) };
        pieces.tests.insert(unit, TestKey::new([test]));
    }
    let detail = if all { Detail::Matrix } else { Detail::Reach };
    let options = &Options { detail, ..Options::default() };
    let reuse = Reuse {
        cache_folder: folder,
        inputs: &NamedInputs::default(),
        stand_ins: &Default::default(),
        options,
    };
    (reuse.verdicts("journal", pieces).unwrap(), list)
}

fn one_by_one(list: &TestList) -> Vec<Batch> {
    list.one_by_one(Batch::only(BinaryId(0), list.0[0].test_ids()))
}

/// Stores a verdict on `f g m` and `a b`, for which both tests ran.
fn remember(folder: &Utf8Path, verdict: &Verdict, wants_all_killers: bool) {
    let (verdicts, list) = open(folder, &Code("f g m", "a b"), wants_all_killers);
    let mut decision = Decision::without_tests(verdict.clone());
    for (site, batch) in (0..).zip(one_by_one(&list)) {
        decision.runs.push(Run { batch, sites: vec![SiteId(site)] });
    }
    verdicts.remember(&mutant(""), &list, &decision).unwrap();
}

/// Whether that verdict stands on this code.
fn stands(verdict: &Verdict, wants_all_killers: bool, now: Code) -> bool {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    remember(folder, verdict, wants_all_killers);
    let (verdicts, list) = open(folder, &now, wants_all_killers);
    let batches = one_by_one(&list);
    let survival = Verdict::survived(SurvivalCause::Reached);
    let plan = Plan { tests: &list, reaching: batches.len(), batches, survival };
    verdicts.recall(&mutant(""), &plan) == Recalled::Verdict(verdict.clone())
}

#[test]
fn a_journal_rests_on_the_stand_ins_that_the_job_has_when_it_is_opened() {
    let scratch = tempfile::tempdir().unwrap();
    let stand_ins = Mutex::default();
    let reuse = Reuse {
        cache_folder: Utf8Path::from_path(scratch.path()).unwrap(),
        inputs: &NamedInputs::default(),
        stand_ins: &stand_ins,
        options: &Options::default(),
    };
    let open = || reuse.journal::<u8>("journal", &Pieces::default()).unwrap();
    open().put("key", &1).unwrap();
    assert!(!open().is_empty());
    locked(&stand_ins).push("/home".into());
    assert!(open().is_empty());
}

#[test]
fn a_survivor_rests_on_every_test_of_its_plan_and_on_all_that_they_entered() {
    let stands = |now| stands(&Verdict::survived(SurvivalCause::Reached), false, now);
    assert!(stands(Code("f g m other", "a b")));
    assert!(stands(Code("f g m", "b")));
    for now in [Code("F g m", "a b"), Code("f g M", "a b"), Code("f m", "a b")] {
        assert!(!stands(now));
    }
    assert!(!stands(Code("f g m", "A b")));
    assert!(!stands(Code("f g m", "a b new")));
}

/// The tests that a survivor of `f g m` and `a b` is run with again.
fn run_again(now: Code) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    let survival = Verdict::survived(SurvivalCause::Reached);
    remember(folder, &survival, false);
    let (verdicts, list) = open(folder, &now, false);
    let batches = one_by_one(&list);
    let mut plan = Plan { tests: &list, reaching: batches.len(), batches, survival };
    verdicts.take_green_runs(&mutant(""), &mut plan);
    assert_eq!(plan.reaching, plan.batches.len());
    Vec::from_iter(plan.batches.iter().map(|batch| spell(&list, batch))).join(" ")
}

#[test]
fn a_survivor_gets_only_the_runs_that_an_edit_has_touched() {
    assert_eq!(run_again(Code("F g m", "a b")), "a");
    assert_eq!(run_again(Code("f g m", "a B new")), "b new");
    assert_eq!(run_again(Code("f g M", "a b")), "a b");
}

#[test]
fn a_killer_is_steady_until_it_changes_is_seen_red_or_meets_more_workers() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    let names = |names: &str| BTreeSet::from_iter(names.split(' ').map(TestName::from));
    let (verdicts, list) = open(folder, &Code("m", "a b c"), false);
    verdicts.remember_steady(&list, &names("a b c"), 2).unwrap();
    verdicts.remember_steady(&list, &names("c"), 0).unwrap();
    let (verdicts, list) = open(folder, &Code("m", "a B c"), false);
    assert_eq!(verdicts.unchecked(&list, &names("a b c"), 2), names("b c"));
    assert_eq!(verdicts.unchecked(&list, &names("a"), 3), names("a"));
}

#[test]
fn a_kill_rests_on_its_killer_and_on_what_that_entered() {
    let stands = |now| stands(&Verdict::killed(vec![kill("b")]).unwrap(), false, now);
    assert!(stands(Code("F g m", "new A b")));
    for now in [Code("f G m", "a b"), Code("f g M", "a b")] {
        assert!(!stands(now));
    }
    assert!(!stands(Code("f g m", "a B")));
    assert!(!stands(Code("f g m", "a")));
}

#[test]
fn a_list_of_all_killers_rests_on_every_test_that_reaches_the_mutant() {
    let stands = |now| stands(&Verdict::killed(vec![kill("b")]).unwrap(), true, now);
    assert!(stands(Code("f g m", "a b")));
    assert!(!stands(Code("F g m", "a b")));
    assert!(!stands(Code("f g m", "a b new")));
}

#[test]
fn where_tests_share_state_a_kill_rests_on_those_before_its_killer() {
    let stands = |now| stands(&Verdict::killed(vec![kill("b")]).unwrap(), false, now);
    assert!(stands(Code("f g m", "b later~")));
    assert!(!stands(Code("f g m", "new b~")));
}

#[test]
fn an_inconclusive_verdict_never_stands() {
    let verdict = Verdict::inconclusive(redden_model::InconclusiveCause::Flaky, "");
    assert!(!stands(&verdict, false, Code("f g m", "a b")));
}

#[test]
fn a_finished_run_does_not_answer_with_a_woven_survivor_that_has_a_lucky_killer() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    let open = || FinishedRun {
        journal: Journal::open(&folder.join("runs"), "a", false).unwrap(),
        needs_a_baseline: false,
    };
    let survivor = Verdict::survived(SurvivalCause::Reached);
    let judgement = Judgement { engine: Some(EngineKind::Woven), ..survivor.into() };
    open().remember(&mutant(""), &judgement).unwrap();
    let overturned = || Overturned::open(folder).unwrap();
    assert!(open().recall(&mutant(""), &overturned()).is_some());
    overturned().set_lucky_killer(&mutant(""), Some("a".into())).unwrap();
    assert!(open().recall(&mutant(""), &overturned()).is_none());
}

/// The tests of the last run `a b` that a survivor gets again, if it has shared one of `a b c`.
fn last_run_again(now: Code) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    let survival = Verdict::survived(SurvivalCause::Reached);
    let first = |count| Batch::only(BinaryId(0), (0..count).map(TestId).collect());
    let (verdicts, list) = open(folder, &Code("f g m other", "a b c"), false);
    let mut decision = Decision::without_tests(survival.clone());
    decision.runs.push(Run { batch: first(2), sites: vec![SiteId(0)] });
    decision.runs.push(Run { batch: first(3), sites: vec![SiteId(0), SiteId(1)] });
    verdicts.remember(&mutant(""), &list, &decision).unwrap();
    let (verdicts, list) = open(folder, &now, false);
    let mut plan = Plan { tests: &list, reaching: 1, batches: vec![first(2), first(2)], survival };
    verdicts.take_green_runs(&mutant(""), &mut plan);
    plan.take_last_runs().iter().map(|batch| spell(&list, batch)).collect()
}

#[test]
fn a_last_run_is_made_again_only_if_an_edit_has_touched_it() {
    assert_eq!(last_run_again(Code("f g m OTHER", "a b c")), "");
    assert_eq!(last_run_again(Code("f G m other", "a b c")), "a b");
    assert_eq!(last_run_again(Code("f g m other", "a B c")), "a b");
}
