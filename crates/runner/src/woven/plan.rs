//! Which tests to run for a mutant, and in what order: a function of the baseline alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use redden_model::{SurvivalCause, TestName, Verdict};
use redden_runtime::layout::Closest;
use redden_weave::{Infection, Switch};

use super::reach::{Baseline, Unit};
use crate::context::Context;
use crate::map;
use crate::order::{Order, tier, weight};
use crate::suite::{Batch, Binary};

/// The most steps that a survivor's last run of one binary may take.
const LAST_RUN_STEPS: u64 = 600_000;
/// Signs of state that outlives a test. They make a longer last run worth its time.
const SHARED_STATE: [&str; 8] = [
    "static mut",
    "thread_local!",
    "lazy_static!",
    "Mutex<",
    "RwLock<",
    "Atomic",
    "set_var(",
    "OnceLock<",
];

pub(super) struct Planner {
    /// By site, the units that reach it and the marks that they leave.
    reach: HashMap<u32, Vec<(Unit, u16)>>,
    closest: HashMap<u32, Closest>,
    /// By binary, the tests of a survivor's last run; `None` for all.
    quick: Vec<Option<Vec<usize>>>,
}

pub(super) struct Plan {
    pub(super) batches: Vec<Batch>,
    /// How many batches are of tests that reach the site. The rest are the last, whole runs, in
    /// which a test may notice state that the mutant left in another.
    pub(super) reaching: usize,
    /// The verdict if no test objects.
    pub(super) survival: Verdict,
}

impl Planner {
    pub(super) fn new(context: &Context<'_>, baseline: &Baseline) -> Self {
        let mut reach = HashMap::<_, Vec<_>>::new();
        for (unit, hits) in &baseline.traces {
            hits.iter()
                .for_each(|&(slot, marks)| reach.entry(slot).or_default().push((*unit, marks)));
        }
        let is_static = |line: &&str| {
            line.contains("static ") && !line.contains("'static ")
                || line.contains("! {")
                || line.contains("set_var(")
        };
        let mut lines = context
            .job
            .project
            .sources
            .values()
            .flat_map(|source| source.text.lines())
            .filter(is_static);
        let shares_state = lines.any(|line| SHARED_STATE.iter().any(|sign| line.contains(sign)));
        let budget = LAST_RUN_STEPS * if shares_state { 100 } else { 1 };
        let quick = |binary: &Binary| {
            let weight = |test: usize| weight(binary.tests[test].cost);
            let mut tests = Vec::from_iter(0..binary.tests.len());
            // Whole tiers, so that a few steps more or less change nothing.
            let total = |top| {
                tests.iter().map(|&test| weight(test)).filter(|&it| tier(it) <= top).sum::<u64>()
            };
            let top = (1..8).take_while(|&top| total(top) <= budget).last().unwrap_or(0);
            tests.retain(|&test| tier(weight(test)) <= top);
            (tests.len() < binary.tests.len()).then_some(tests)
        };
        Self {
            reach,
            closest: baseline.closest.clone(),
            quick: baseline.binaries.iter().map(quick).collect(),
        }
    }

    fn reaching(&self, switch: Switch) -> &[(Unit, u16)] {
        self.reach.get(&switch.site).map_or(&[], Vec::as_slice)
    }

    pub(super) fn reached_by(&self, binaries: &[Binary], switch: Switch) -> Vec<TestName> {
        let units = || self.reaching(switch).iter().map(|&(unit, _)| unit);
        let with_named_test: BTreeSet<_> =
            units().filter_map(|(binary, test)| test.and(Some(binary))).collect();
        let cases = units().flat_map(|(binary, test)| match test {
            Some(test) => &binaries[binary].tests[test..=test],
            None if with_named_test.contains(&binary) => &[],
            None => &binaries[binary].tests[..],
        });
        Vec::from_iter(BTreeSet::from_iter(cases.map(|case| case.name.clone())))
    }

    pub(super) fn plan(&self, binaries: &[Binary], switch: Switch) -> Plan {
        let reaching = self.reaching(switch);
        let infection = |&(_, marks): &(Unit, u16)| switch.infection.given(marks);
        let mut infecting = BTreeMap::<usize, Vec<usize>>::new();
        for &((binary, test), _) in reaching.iter().filter(|it| infection(it) != Some(false)) {
            infecting.entry(binary).or_default().extend(test);
        }
        let cause = match () {
            () if reaching.is_empty() => SurvivalCause::Unreached,
            () if infecting.is_empty() => SurvivalCause::Uninfected,
            () if reaching.iter().any(|it| infection(it) == Some(true)) => SurvivalCause::Unnoticed,
            () => SurvivalCause::Reached,
        };
        let (mut ranked, mut last_runs, mut slow_tests_left_out) =
            (Order::default(), Vec::new(), false);
        for (&index, tests) in &infecting {
            let binary = &binaries[index];
            let Some(launches) = ranked.add(index, binary, tests) else { continue };
            let is_all_run = tests.len() == binary.tests.len();
            match &self.quick[index] {
                None if is_all_run && launches == 1 => {}
                None => last_runs.push(Batch::whole(index)),
                Some(quick) => {
                    let is_quick = |test: &usize| quick.binary_search(test).is_ok();
                    last_runs.extend(
                        tests.iter().any(is_quick).then(|| Batch::only(index, quick.clone())),
                    );
                    slow_tests_left_out |= !is_all_run;
                }
            }
        }
        let is_compared = matches!(switch.infection, Infection::Comparison(_));
        let closest =
            self.closest.get(&switch.site).filter(|_| is_compared).copied().map(map::spell);
        let ranked = ranked.batches();
        Plan {
            reaching: ranked.len(),
            batches: [ranked, last_runs].concat(),
            survival: Verdict::Survived { cause, closest, slow_tests_left_out },
        }
    }
}
