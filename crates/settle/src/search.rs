//! Has a driver explore the original, and then look for a witness of each survivor.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use redden_driver::{Dictionary, Message, Outcome, Outside, Request, Table, Target, Task, Term};
use redden_model::{Mutant, Stage};
use redden_runner::{IsolatedWorker, Program};
use redden_weave::{Infection, Switch};

use crate::driver::ask;
use crate::library::SharedCopies;
use crate::operations::Catalog;
use crate::trials::Obstacle;
use crate::{Result, dictionary};

/// So many explore at any `-j`, each from a seed of its own, so that the result is the same.
const EXPLORERS: [u64; 2] = [0, 1];
/// In steps, of which a case takes about two thousand.
const LEAST_EXPLORING: u64 = 30_000_000;
const EXPLORING_PER_OPERATION: u64 = 100_000;
const EXPLORING_PER_SITE: u64 = 1_500_000;
const MOST_EXPLORING: u64 = 500_000_000;
const SEARCHING: u64 = 18_000_000;
/// Old code has no neighbours whose witnesses it could borrow, and a miss passes a gate. So its sites
/// share the work of so many searches, of which one gets at most the second number.
const SEARCHES_OF_OLD_CODE: usize = 24;
const MOST_SEARCHES_OF_ONE: usize = 8;
/// A search starts from so many of the cheapest cases that reach its site, a spread of as many of the
/// rest, and a few that do not.
const MOST_REACHING: usize = 500;
const MOST_OTHERS: usize = 100;
const EXPLORER_RESTARTS: usize = 120;
const SEARCH_RESTARTS: usize = 18;
/// So many proposals for one survivor are tried in processes of their own.
const MOST_CONFIRMED: usize = 8;

#[derive(Clone)]
pub(crate) struct Witness {
    pub(crate) case: Term,
    pub(crate) original: Outcome,
    pub(crate) mutant: Outcome,
}

/// What a search has come to.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub(crate) witness: Option<Witness>,
    /// Why some case that reaches the mutant was of no use.
    pub(crate) obstacle: Option<Obstacle>,
}

/// A driver that has explored.
pub(crate) struct Searcher<'a> {
    pub(crate) program: &'a Program,
    /// The root of the copy in which it was built.
    pub(crate) copy_root: Utf8PathBuf,
    /// With all that was learned about operations, and no task yet.
    request: Request,
    pub(crate) table: Table,
    /// The cheapest first, each with the survivors' sites that it reaches.
    corpus: Vec<(Term, Vec<u32>)>,
    /// Cases on which the original fails.
    pub(crate) failures: Vec<(Term, Outcome)>,
    /// By a survivor's site, what a case that reaches it has read.
    reads: BTreeMap<u32, Outside>,
    /// Whether the reads of cases are seen.
    pub(crate) is_watched: bool,
    work_of_a_search: u64,
}

impl<'a> Searcher<'a> {
    /// `Err` says why the driver does not run.
    pub(crate) fn explore(
        SharedCopies { copies, workers, options, woven, .. }: &mut SharedCopies<'_, '_>,
        program: &'a Program,
        catalog: &mut Catalog,
        dictionary: Dictionary,
        sites: Vec<u32>,
    ) -> Result<std::result::Result<Self, String>> {
        let operations = catalog.table().operations;
        let effort = u64::from(options.effort);
        let usable = operations.iter().filter(|it| it.weight > 0).count() as u64;
        let for_size = EXPLORING_PER_OPERATION * usable + EXPLORING_PER_SITE * sites.len() as u64;
        let work = effort * (LEAST_EXPLORING + for_size).min(MOST_EXPLORING);
        let share =
            if options.is_of_old_code { SEARCHES_OF_OLD_CODE / sites.len().max(1) } else { 1 };
        let work_of_a_search = effort * SEARCHING * share.clamp(1, MOST_SEARCHES_OF_ONE) as u64;
        let (cases, fatal_to_original, fatal_to_mutant) = Default::default();
        let task = Task::Explore(sites);
        let seed = options.seed;
        let mut request = Request {
            operations,
            dictionary,
            task,
            seed,
            work,
            cases,
            fatal_to_original,
            fatal_to_mutant,
            filter: redden_runner::read_filter(),
            may_run_unwatched: options.allows_unconfined,
        };
        copies.begin(Stage::Exploring);
        let explored = copies.share(workers, &EXPLORERS, |worker, number| {
            let mut own = Request { seed: mixed(seed, &number.to_string()), ..request.clone() };
            Ok((ask(worker, program, &mut own, EXPLORER_RESTARTS)?, own.operations))
        })?;
        let mut corpus = BTreeMap::new();
        let mut failures = BTreeMap::new();
        let mut reads = BTreeMap::new();
        let mut is_watched = true;
        for (answer, learned) in explored {
            if let Some(why) = answer.failure {
                return Ok(Err(why));
            }
            for (known, learned) in request.operations.iter_mut().zip(learned) {
                known.needs_small_numbers |= learned.needs_small_numbers;
                known.weight = known.weight.min(learned.weight);
            }
            for (operation, why) in answer.given_up {
                catalog.leave_out(operation, why);
            }
            for message in answer.messages {
                match message {
                    Message::Kept { case, sites } => _ = corpus.insert(case, sites),
                    Message::Failed { case, outcome } => _ = failures.insert(case, outcome),
                    Message::Read { site, what } => _ = reads.entry(site).or_insert(what),
                    Message::Unwatched => is_watched = false,
                    _ => {}
                }
            }
        }
        if !is_watched && !options.allows_unconfined {
            return Ok(Err("this machine does not show what a call reads, so a test could hold a \
                           secret or today's date; `settle --allow-unconfined` searches all the same"
                .into()));
        }
        let table = Table::new(request.operations.clone());
        let mut corpus = Vec::from_iter(corpus.into_iter().filter(|(case, _)| table.allows(case)));
        corpus.sort_by_cached_key(|(case, _)| table.cost(case));
        let mut failures = Vec::from_iter(failures);
        failures.sort_by_cached_key(|(case, _)| table.cost(case));
        let copy_root = woven.root().to_owned();
        Ok(Ok(Self {
            program,
            copy_root,
            request,
            table,
            corpus,
            failures,
            reads,
            is_watched,
            work_of_a_search,
        }))
    }

    pub(crate) fn reaches(&self, switch: Switch) -> bool {
        self.corpus.iter().any(|(_, sites)| sites.contains(&switch.site))
    }

    pub(crate) fn cases(&self) -> impl Iterator<Item = &Term> {
        self.corpus.iter().map(|(case, _)| case)
    }

    pub(crate) fn search(
        &self,
        worker: &mut IsolatedWorker,
        mutant: &Mutant,
        switch: Switch,
    ) -> Result<Found> {
        let mut obstacle = self.reads.get(&switch.site).map(|&what| Obstacle::Read(what));
        let (reaching, others): (Vec<_>, Vec<_>) =
            self.corpus.iter().partition(|it| it.1.contains(&switch.site));
        if reaching.is_empty() {
            return Ok(Found { witness: None, obstacle });
        }
        let spread = |cases: &[&(Term, _)], most: usize| {
            Vec::from_iter(
                cases.iter().step_by(cases.len().div_ceil(most).max(1)).map(|it| it.0.clone()),
            )
        };
        let (cheapest, rest) = reaching.split_at(reaching.len().min(MOST_REACHING));
        let marks = match switch.infection {
            Infection::Comparison(marks) | Infection::Arithmetic(marks) => marks,
            Infection::Unmeasured | Infection::Certain | Infection::Value => 0,
        };
        let mut request = Request {
            task: Task::Search(Target { switch: switch.slot, site: switch.site, marks }),
            seed: mixed(self.request.seed, mutant.id.as_str()),
            work: self.work_of_a_search,
            dictionary: dictionary::favouring(&self.request.dictionary, mutant),
            cases: [
                spread(&others, MOST_OTHERS),
                spread(cheapest, usize::MAX),
                spread(rest, MOST_REACHING),
            ]
            .concat(),
            ..self.request.clone()
        };
        let mut proposals = Vec::new();
        for message in ask(worker, self.program, &mut request, SEARCH_RESTARTS)?.messages {
            match message {
                Message::Witness { case, original, mutant } => {
                    proposals.push(Witness { case, original, mutant });
                }
                Message::Read { what, .. } => _ = obstacle.get_or_insert(Obstacle::Read(what)),
                Message::Unsteady => _ = obstacle.get_or_insert(Obstacle::Unsteady),
                _ => {}
            }
        }
        // A driver that was started again does not know its earlier witnesses.
        proposals.sort_by_cached_key(|it| {
            (matches!(it.mutant, Outcome::Hang | Outcome::Crash), self.table.cost(&it.case))
        });
        self.first_confirmed(worker, self.program, switch.slot, proposals, obstacle)
    }

    /// The first proposal that holds in new processes, on the original and on the mutant, which is a
    /// program with a switch. `obstacle` is one that is known already.
    pub(crate) fn first_confirmed(
        &self,
        worker: &mut IsolatedWorker,
        program: &Program,
        switch: u32,
        proposals: impl IntoIterator<Item = Witness>,
        mut obstacle: Option<Obstacle>,
    ) -> Result<Found> {
        for Witness { case, original, .. } in proposals.into_iter().take(MOST_CONFIRMED) {
            let on_mutant = match self.obstacle_to(worker, &case, &original)? {
                Some(obstacle) => Err(obstacle),
                None => self.alone(worker, program, &case, switch)?,
            };
            match on_mutant {
                Ok(mutant) if mutant != original => {
                    return Ok(Found {
                        witness: Some(Witness { case, original, mutant }),
                        obstacle,
                    });
                }
                Ok(_) => _ = obstacle.get_or_insert(Obstacle::Unsteady),
                Err(new) => _ = obstacle.get_or_insert(new),
            }
        }
        Ok(Found { witness: None, obstacle })
    }

    /// The simplest case on which the original panics, and the mutant returns. A hang is counted in
    /// steps, which the code of a mutant does not take.
    pub(crate) fn failure_of_the_original(
        &self,
        worker: &mut IsolatedWorker,
        program: &Program,
        switch: u32,
    ) -> Result<Option<Witness>> {
        for (case, original) in &self.failures {
            if matches!(original, Outcome::Panic { .. })
                && let Ok(mutant @ Outcome::Value(_)) = self.alone(worker, program, case, switch)?
                && self.obstacle_to(worker, case, original)?.is_none()
            {
                return Ok(Some(Witness {
                    case: case.clone(),
                    original: original.clone(),
                    mutant,
                }));
            }
        }
        Ok(None)
    }

    /// A request to run these cases, and to make up none.
    pub(crate) fn request_for(&self, task: Task, cases: &[Term]) -> Request {
        let Request { operations, filter, .. } = &self.request;
        Request {
            operations: operations.clone(),
            dictionary: Dictionary::default(),
            task,
            cases: cases.into(),
            fatal_to_original: Vec::new(),
            fatal_to_mutant: Vec::new(),
            filter: filter.clone(),
            ..self.request
        }
    }

    /// The outcome of each case with a switch on, or with none. `program` may be another build.
    pub(crate) fn replay(
        &self,
        worker: &mut IsolatedWorker,
        program: Option<&Program>,
        cases: &[Term],
        switch: Option<Switch>,
    ) -> Result<BTreeMap<usize, Outcome>> {
        let task = Task::Replay(switch.map_or(redden_runtime::layout::NONE, |it| it.slot));
        let answer =
            ask(worker, program.unwrap_or(self.program), &mut self.request_for(task, cases), 6)?;
        Ok(answer.outcomes().map(|(index, outcome)| (index, outcome.clone())).collect())
    }
}

/// Whether a test that expects the first is red at once on the second.
pub(crate) fn tells_apart(original: &Outcome, mutant: &Outcome) -> bool {
    match (original, mutant) {
        (_, Outcome::Hang | Outcome::Crash | Outcome::Read(_)) => false,
        (Outcome::Panic { .. }, _) => matches!(mutant, Outcome::Value(_)),
        _ => original != mutant,
    }
}

pub(crate) fn mixed(seed: u64, name: &str) -> u64 {
    let hash = blake3::hash(format!("{seed} {name}").as_bytes());
    u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash is longer"))
}

/// Chooses few tests, so that each survivor gets one of its own `options`, which are tests by number.
pub(crate) fn fold(options: &[BTreeSet<usize>], cost: impl Fn(usize) -> u32) -> Vec<Option<usize>> {
    let mut chosen = vec![None; options.len()];
    loop {
        let mut kills = BTreeMap::<usize, u32>::new();
        for &test in
            options.iter().zip(&chosen).filter(|(_, it)| it.is_none()).flat_map(|(it, _)| it)
        {
            *kills.entry(test).or_default() += 1;
        }
        let best =
            kills.into_iter().min_by_key(|&(test, kills)| ((cost(test) + 100) / kills, test));
        let Some((best, _)) = best else { return chosen };
        for (chosen, _) in chosen.iter_mut().zip(options).filter(|(_, it)| it.contains(&best)) {
            chosen.get_or_insert(best);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_test_stands_for_several_unless_it_is_much_harder_to_read() {
        let options = [[0, 2].into(), [1, 2].into(), [].into()];
        assert_eq!(fold(&options, |test| [30, 30, 60][test]), [Some(2), Some(2), None]);
        assert_eq!(fold(&options, |test| [30, 30, 600][test]), [Some(0), Some(1), None]);
    }
}
