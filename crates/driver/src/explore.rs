//! Grows a corpus that covers the original, and finds the inputs on which it fails.

use std::collections::BTreeSet;

use redden_runtime::layout::NONE;

use crate::compose::Composer;
use crate::coverage::{Coverage, Kept};
use crate::executor::Executor;
use crate::process::Answers;
use crate::{Datum, Kind, Message, Operation, Outcome, Request, Term, rewrite, shrink};

const MOST_FAILURES: usize = 20;
/// A case hangs if it takes so many steps though none of its numbers is larger than the second.
const ENDLESS_STEPS: u64 = 10_000_000;
const MOST_MODEST_NUMBER: u128 = 100;

struct Explorer<'a, 'e> {
    executor: &'e mut Executor<'a>,
    composer: Composer<'a>,
    answers: &'e mut Answers,
    sites: &'a [u32],
    coverage: Coverage,
    corpus: Vec<Kept>,
    /// The places of panics, and the functions that hang.
    failures: BTreeSet<String>,
}

pub(crate) fn run<'a>(
    request: &'a Request,
    sites: &'a [u32],
    executor: &mut Executor<'a>,
    answers: &mut Answers,
) {
    let composer = Composer::new(executor.table, &request.dictionary, request.seed);
    let (coverage, corpus, failures) = Default::default();
    let mut explorer = Explorer { executor, composer, answers, sites, coverage, corpus, failures };
    for case in &request.cases {
        explorer.consider(case.clone(), false);
    }
    explorer.executor.work_done = 0;
    if request.cases.is_empty() {
        explorer.try_seeds(request);
    }
    while explorer.executor.has_work_left() {
        let Explorer { composer, corpus, .. } = &mut explorer;
        // Late entries are the rarer ones.
        let skipped = if composer.random.one_in(2) { corpus.len() * 3 / 4 } else { 0 };
        let case = match Kept::pick(&corpus[skipped..], &mut composer.random) {
            Some(Kept { case, misses, .. }) if !composer.random.one_in(4) => {
                Some(composer.vary(case, misses))
            }
            _ => composer.any_case(),
        };
        let Some(case) = case else { return };
        explorer.consider(case, true);
    }
}

impl Explorer<'_, '_> {
    /// Gives each text of the tests to each function that takes one, for a quarter of the work.
    fn try_seeds(&mut self, request: &Request) {
        let table = self.executor.table;
        let is_text = |part: &Term| matches!(table.of(part).kind, Kind::Text | Kind::Bytes);
        let takes_text = |&function: &usize| {
            table.operations[function].parameters.iter().any(|&ty| is_text(&table.simplest(ty)))
        };
        let functions = Vec::from_iter(table.functions.iter().copied().filter(takes_text));
        for seed in &request.dictionary.seeds {
            for &function in &functions {
                if self.executor.work_done > request.work / 4 {
                    return;
                }
                let mut case = self.composer.case_of(function);
                let mut seed = Some(seed);
                case.visit_mut(&mut |part| match (&mut part.datum, seed) {
                    (Datum::Text(text), Some(new)) => (*text, seed) = (new.clone(), None),
                    (Datum::Bytes(bytes), Some(new)) => (*bytes, seed) = (new.clone().into(), None),
                    _ => {}
                });
                self.consider(case, true);
            }
        }
    }

    fn consider(&mut self, case: Term, is_new: bool) {
        let ran = self.executor.on_original(&case);
        let table = self.executor.table;
        let trace = &self.executor.trace;
        if let Outcome::Read(what) = ran.outcome {
            for &site in self.sites.iter().filter(|&&it| trace.at(it).is_some()) {
                self.answers.send_read(site, what);
            }
        }
        if ran.has_result() && self.coverage.add(trace, table.cost(&case)) {
            let sites = self.sites.iter().copied().filter(|&it| trace.at(it).is_some()).collect();
            self.corpus.push(Kept {
                case: case.clone(),
                misses: trace.near_misses(),
                steps: ran.steps,
            });
            if is_new {
                self.answers.send(&Message::Kept { case: case.clone(), sites });
            }
            if matches!(ran.outcome, Outcome::Value(_)) {
                self.composer.learn(&case);
            }
        }
        if self.failures.len() < MOST_FAILURES {
            self.report_failure(case, ran.outcome);
        }
    }

    fn report_failure(&mut self, case: Term, outcome: Outcome) {
        let table = self.executor.table;
        let key = |outcome: &Outcome| match outcome {
            Outcome::Panic { operation, place, .. } => {
                let Operation { kind, may_panic, .. } = table.operations[*operation];
                (kind == Kind::Function && !may_panic).then(|| place.clone())
            }
            Outcome::Hang => Some(String::new()),
            _ => None,
        };
        let is_hang = outcome == Outcome::Hang;
        if is_hang && !is_modest(&case) {
            return;
        }
        let wanted = key(&outcome);
        if !wanted.clone().is_some_and(|it| self.failures.insert(it)) {
            return;
        }
        let executor = &mut *self.executor;
        let mut fails = |case: &Term| key(&executor.on_original(case).outcome) == wanted;
        let mut bases = rewrite::bases(table, &case);
        bases.sort_by_cached_key(|it| table.cost(it));
        let Some(base) = bases.into_iter().take(40).find(|it| fails(it)) else { return };
        let case = shrink::shrink(&self.composer, base, if is_hang { 40 } else { 600 }, fails);
        let outcome = self.executor.run(&case, NONE, ENDLESS_STEPS).outcome;
        if key(&outcome) == wanted {
            self.answers.send(&Message::Failed { case, outcome });
        }
    }
}

fn is_modest(case: &Term) -> bool {
    case.largest_number() <= MOST_MODEST_NUMBER && case.size() < 60
}
