//! Which tests a mutant gets, in every language and engine: a function of the baseline alone.
//!
//! It gets the tests that it may infect, or with no reach all in its scope. Then each binary that
//! holds one of those has a last run as a whole. `order.rs` and `order_by_file.rs` decide only which
//! of these tests share a run, and which come first.

use std::collections::{BTreeSet, HashMap, HashSet};

use redden_model::{SurvivalCause, TestName, Verdict};
use redden_weave::{CauseRule, Infection};

use super::order::{by_cost, changed_first, is_quick};
use super::order_by_file::Focus;
use super::test_list::{
    Batch, Binary, BinaryId, Chosen, SharedState, SiteId, TestId, TestList, Unit,
};
use super::test_runner::Threads;

/// Each kill pays for the tests that run beside its killer. With threads the user's own command
/// promises no order, so a slow test outside its batch cannot be counted on to have left its state.
const SECONDS_OF_NEIGHBOURS: f64 = 0.25;
/// To part all the survivors of a large project would take nearly half a run for each.
const SECONDS_FOR_PARTING: f64 = 10.0;

/// What is known of the tests with no mutant.
pub(crate) struct Baseline {
    pub(crate) tests: TestList,
    pub(crate) reach: Option<Reach>,
}

pub(crate) struct Reach {
    /// The units that reach each site, and the marks that they leave there.
    units: HashMap<SiteId, Vec<(Unit, u16)>>,
    /// For a comparison, the values that came nearest to being equal.
    closest: HashMap<SiteId, String>,
    rule: OrderRule,
}

/// How the tests that reach a site are put into batches.
enum OrderRule {
    /// The cheapest first, and last those in which the mutant changes no value.
    ByCost,
    /// Each binary is a file of tests, and the one that is most about the code comes first.
    ByFile(Focus),
}

/// What an engine knows of where a mutant's code can run.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// Those that reach the site. Without reach, all.
    Site {
        site: SiteId,
        /// Of the edited code itself, where the switch had to go round more than that.
        own_site: SiteId,
        infection: Infection,
        cause_rule: Option<CauseRule>,
    },
    Packages(&'a [String]),
    All,
    /// All, but of the doctests that can be picked only these.
    FewerDoctests(&'a BTreeSet<TestName>),
}

pub(crate) struct Plan<'a> {
    pub(crate) tests: &'a TestList,
    pub(crate) batches: Vec<Batch>,
    /// How many batches are of tests that may reach the mutant. The rest are the last runs,
    /// in which a test may notice what the mutant does in another, before it or beside it.
    pub(crate) reaching: usize,
    /// The verdict if no test objects.
    pub(crate) survival: Verdict,
}

impl Plan<'_> {
    /// Takes its last runs out, so that survivors can share them.
    pub(crate) fn take_last_runs(&mut self) -> Vec<Batch> {
        self.batches.split_off(self.reaching)
    }
}

impl Reach {
    /// `traces` has the sites that each unit reached, with their marks.
    pub(crate) fn new(
        traces: &[(Unit, Vec<(SiteId, u16)>)],
        closest: HashMap<SiteId, String>,
    ) -> Self {
        let mut units = HashMap::<_, Vec<_>>::new();
        for (unit, hits) in traces {
            for &(site, marks) in hits {
                units.entry(site).or_default().push((*unit, marks));
            }
        }
        Self { units, closest, rule: OrderRule::ByCost }
    }

    /// For a suite. A unit with no test is a file that reaches the site, if only by being loaded.
    pub(crate) fn by_file(units: HashMap<SiteId, BTreeSet<Unit>>, focus: Focus) -> Self {
        let unmarked = |units: BTreeSet<Unit>| units.into_iter().map(|unit| (unit, 0)).collect();
        let units = units.into_iter().map(|(site, units)| (site, unmarked(units))).collect();
        Self { units, closest: HashMap::new(), rule: OrderRule::ByFile(focus) }
    }

    fn units(&self, site: SiteId) -> &[(Unit, u16)] {
        self.units.get(&site).map_or(&[], Vec::as_slice)
    }

    /// The units in which the probes of this rule have not ruled out that the mutant changes a value.
    fn units_with_a_change(&self, site: SiteId, rule: CauseRule) -> HashSet<Unit> {
        let mut marks = HashMap::new();
        for slot in rule.slots() {
            marks.extend(self.units(SiteId(slot)).iter().map(|&(unit, it)| ((unit, slot), it)));
        }
        let may_change = |&unit: &Unit| {
            let cause = rule.cause(|slot| marks.get(&(unit, slot)).copied().unwrap_or_default());
            matches!(cause, SurvivalCause::Unnoticed | SurvivalCause::Reached)
        };
        self.units(site).iter().map(|&(unit, _)| unit).filter(may_change).collect()
    }

    fn marks(&self, site: SiteId) -> u16 {
        self.units(site).iter().fold(0, |all, (_, marks)| all | marks)
    }
}

impl Baseline {
    /// The tests whose result a mutant can change: those that reach it, and all that have to run
    /// in one process with those.
    pub(crate) fn may_be_affected(&self, scope: Scope<'_>) -> BTreeSet<TestName> {
        let mut names = BTreeSet::from_iter(self.reached_by(scope));
        for (id, binary) in self.tests.binaries().filter(|(_, binary)| !binary.is_divisible) {
            if binary.tests.iter().any(|case| names.contains(&case.name)) {
                names.extend(self.tests.names(&Batch::whole(id)).cloned());
            }
        }
        names
    }

    /// The tests that are known to execute the mutant's site.
    pub(crate) fn reached_by(&self, scope: Scope<'_>) -> Vec<TestName> {
        let (Some(reach), Scope::Site { site, .. }) = (&self.reach, scope) else {
            return Vec::new();
        };
        let mut by_binary = Chosen::new();
        for (unit, _) in reach.units(site) {
            by_binary.entry(unit.binary).or_default().extend(unit.test);
        }
        let mut names = BTreeSet::new();
        for (binary, tests) in by_binary {
            let batch = match reach.rule {
                // Where only the whole binary reaches it, any of its tests may.
                OrderRule::ByCost if tests.is_empty() => Batch::whole(binary),
                _ => Batch::only(binary, tests),
            };
            names.extend(self.tests.names(&batch).cloned());
        }
        Vec::from_iter(names)
    }
}

pub(crate) fn plan<'a>(baseline: &'a Baseline, scope: Scope<'_>) -> Plan<'a> {
    let tests = &baseline.tests;
    match (scope, &baseline.reach) {
        (Scope::Site { site, own_site, infection, cause_rule }, Some(reach)) => {
            let mut plan = by_reach(tests, reach, site, infection, cause_rule);
            if own_site != site && reach.units(own_site).is_empty() {
                plan.survival = Verdict::survived(SurvivalCause::Unreached);
            }
            if let Some(rule) = cause_rule
                && let Verdict::Survived { cause: cause @ SurvivalCause::Reached, closest, .. } =
                    &mut plan.survival
            {
                *cause = rule.cause(|slot| reach.marks(SiteId(slot)));
                *closest = rule.slots().find_map(|slot| reach.closest.get(&SiteId(slot)).cloned());
            }
            plan
        }
        (Scope::Packages(packages), _) => {
            all_of(tests, |binary| packages.contains(&binary.package))
        }
        (Scope::Site { .. } | Scope::All, _) => all_of(tests, |_| true),
        (Scope::FewerDoctests(picked), _) => {
            let can_pick = |binary: &Binary| binary.is_doc && binary.is_divisible;
            let mut plan = all_of(tests, |binary| !can_pick(binary));
            let last = plan.batches.split_off(plan.reaching);
            for (id, binary) in tests.binaries().filter(|(_, binary)| can_pick(binary)) {
                let mut held = binary.test_ids();
                held.retain(|&test| picked.contains(&binary[test].name));
                plan.batches.extend((!held.is_empty()).then(|| Batch::only(id, held)));
            }
            Plan { reaching: plan.batches.len(), batches: [plan.batches, last].concat(), ..plan }
        }
    }
}

fn all_of(tests: &TestList, is_in_scope: impl Fn(&Binary) -> bool) -> Plan<'_> {
    let in_scope = tests.binaries().filter(|(_, it)| is_in_scope(it) && !it.is_joined());
    let (doctests, others): (Vec<_>, Vec<_>) = in_scope.partition(|(_, binary)| binary.is_doc);
    let chosen = others.into_iter().map(|(id, binary)| (id, binary.test_ids())).collect();
    let mut batches = by_cost(tests, &chosen);
    let (with_threads, whole): (Vec<_>, Vec<_>) =
        last_runs(tests, &batches).into_iter().partition(|it| tests[it.binary].has_threads);
    batches.extend(whole);
    // They have yet to be compiled, which makes them the slowest of all.
    batches.extend(doctests.into_iter().map(|(id, _)| Batch::whole(id)));
    let survival = Verdict::survived(SurvivalCause::Reached);
    Plan { tests, reaching: batches.len(), batches: [batches, with_threads].concat(), survival }
}

/// A test may notice what the mutant does in another, before it or beside it. So each binary of
/// these batches runs whole, as the user runs it, unless one of them is such a run. Where no other
/// test can notice, those of the batches only have to meet each other.
fn last_runs(tests: &TestList, batches: &[Batch]) -> Vec<Batch> {
    let mut seen = BTreeSet::<BinaryId>::new();
    for batch in batches {
        let binary = &tests[batch.binary];
        if !binary.has_threads && tests.test_ids(batch).len() == binary.tests.len() {
            seen.insert(batch.binary);
        }
    }
    let mut last = Vec::new();
    for batch in batches {
        if !seen.insert(batch.binary) {
            continue;
        }
        if tests[batch.binary].shared_state != SharedState::RuledOut {
            last.push(Batch::whole(batch.binary));
            continue;
        }
        let own = batches.iter().filter(|other| other.binary == batch.binary);
        let together = Batch::union(batch.binary, own);
        if tests.test_ids(&together).len() > 1 {
            last.push(together);
        }
    }
    if !batches.is_empty() {
        last.extend(tests.joined().filter(|joined| !seen.contains(joined)).map(Batch::whole));
    }
    last
}

/// The last runs of a survivor that another engine has found. The user's own command has yet to see
/// its edit, so it gets every binary, even where no test reaches it: one may read the source.
pub(crate) fn last_runs_of_a_plain_edit(tests: &TestList) -> Vec<Batch> {
    tests.binaries().map(|(id, _)| Batch::whole(id)).collect()
}

/// How much longer the last runs of this binary may take, so that survivors are also tried without
/// each other. One edit can hide another from a test that reaches neither, as an emptied `give` hides
/// an emptied `take`. That takes state which tests share, and a quick binary needs no sign of it.
pub(crate) fn seconds_for_parting(tests: &TestList, id: BinaryId) -> f64 {
    let is_worth_it = tests[id].shared_state.is_likely() || is_quick(tests, &Batch::whole(id));
    if is_worth_it { SECONDS_FOR_PARTING } else { 0.0 }
}

/// The run that must confirm the `red_tests` of a batch, where other tests may share state with them:
/// all those before them, or with threads the later ones of the batch and any that fit
/// [`SECONDS_OF_NEIGHBOURS`].
pub(super) fn run_with_neighbours(
    tests: &TestList,
    batch: &Batch,
    red_tests: &Batch,
    threads: Threads,
) -> Option<Batch> {
    let binary = &tests[batch.binary];
    let seconds = match binary.shared_state {
        SharedState::RuledOut | SharedState::Unseen => return None,
        SharedState::InTestsAlone | SharedState::Seen => SECONDS_OF_NEIGHBOURS,
        SharedState::Assumed => f64::INFINITY,
    };
    let Some(were_run) = &batch.tests else {
        // All its tests have run in order, so only threads can make a difference.
        return (threads == Threads::Usual).then(|| batch.clone());
    };
    let red_tests = red_tests.tests.as_ref()?;
    let last_red = *red_tests.iter().max()?;
    let was_run = |test: &TestId| were_run.binary_search(test).is_ok();
    let is_taken_anyway = |test: &TestId| match threads {
        Threads::One => was_run(test),
        Threads::Usual if binary.shared_state == SharedState::InTestsAlone => false,
        // A later test of the batch runs the mutant's code too, and has yet to meet the red one.
        Threads::Usual => was_run(test) && *test > last_red,
    };
    let mut candidates = binary.test_ids();
    candidates.retain(|&test| threads == Threads::Usual || test <= last_red);
    let (mut chosen, mut others): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|test| red_tests.contains(test) || is_taken_anyway(test));
    // A test that has already come before the red one has the least to add.
    others.sort_by_key(|test| was_run(test) && *test < last_red);
    let added = those_that_fit(binary, others, seconds);
    let is_another_run = threads == Threads::Usual || !added.is_empty();
    chosen.extend(added);
    chosen.sort();
    (is_another_run && chosen != *red_tests).then(|| Batch::only(batch.binary, chosen))
}

/// Takes each test, in the given order, for which there is still time.
fn those_that_fit(binary: &Binary, mut tests: Vec<TestId>, mut seconds_left: f64) -> Vec<TestId> {
    tests.retain(|&test| {
        let seconds = binary[test].cost.seconds();
        let fits = seconds <= seconds_left;
        if fits {
            seconds_left -= seconds;
        }
        fits
    });
    tests
}

fn by_reach<'a>(
    tests: &'a TestList,
    reach: &Reach,
    site: SiteId,
    infection: Infection,
    cause_rule: Option<CauseRule>,
) -> Plan<'a> {
    let units = reach.units(site);
    let mut infecting = Chosen::new();
    for (unit, _) in units.iter().filter(|&&(_, marks)| infection.given(marks) != Some(false)) {
        infecting.entry(unit.binary).or_default().extend(unit.test);
    }
    let is_infected_only_when_joined = tests.joined().is_some_and(|it| infecting.keys().eq([&it]));
    add_those_that_vary(&mut infecting, tests, units);
    // It reaches all that the others do, so it comes first only for what none of them reaches alone.
    if infecting.len() > 1
        && !is_infected_only_when_joined
        && let Some(joined) = tests.joined()
    {
        infecting.remove(&joined);
    }
    let cause = if units.is_empty() {
        SurvivalCause::Unreached
    } else if units.iter().all(|&(_, marks)| infection.given(marks) == Some(false)) {
        SurvivalCause::Uninfected
    } else if units.iter().any(|&(_, marks)| infection.given(marks) == Some(true)) {
        SurvivalCause::Unnoticed
    } else {
        SurvivalCause::Reached
    };
    let first = match &reach.rule {
        OrderRule::ByCost => match cause_rule {
            Some(rule) => changed_first(tests, infecting, &reach.units_with_a_change(site, rule)),
            None => by_cost(tests, &infecting),
        },
        OrderRule::ByFile(focus) => focus.batches(tests, site, &infecting),
    };
    let last = last_runs(tests, &first);
    let closest = match infection {
        Infection::Comparison(_) => reach.closest.get(&site).cloned(),
        _ => None,
    };
    Plan {
        tests,
        reaching: first.len(),
        batches: [first, last].concat(),
        survival: Verdict::Survived {
            cause,
            closest,
            slow_tests_left_out: false,
            equal_constant: false,
        },
    }
}

/// A test that varies may be infected in its next run, though it was in none so far.
fn add_those_that_vary(chosen: &mut Chosen, tests: &TestList, reaching: &[(Unit, u16)]) {
    for &(unit, _) in reaching {
        let binary = &tests[unit.binary];
        let is_alone = |other: &Unit| other.binary == unit.binary && other.test.is_some();
        let varies = match unit.test {
            Some(test) => binary[test].varies,
            // Where no test has got here alone, it may have been any of those that vary.
            None => {
                binary.tests.iter().any(|it| it.varies)
                    && !reaching.iter().any(|(other, _)| is_alone(other))
            }
        };
        // A binary that is chosen with no test is run whole.
        let is_run_whole = chosen.get(&unit.binary).is_some_and(Vec::is_empty);
        if varies && !is_run_whole {
            chosen.entry(unit.binary).or_default().extend(unit.test);
        }
    }
    for own in chosen.values_mut() {
        own.sort();
        own.dedup();
    }
}
