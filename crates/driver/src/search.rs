//! Looks for a witness of one mutant, from the cases that reach its site.

use std::collections::{BTreeMap, BTreeSet};

use redden_runtime::layout::UNKNOWN;

use crate::compose::Composer;
use crate::coverage::{Coverage, Kept};
use crate::executor::{Executor, Ran};
use crate::process::Answers;
use crate::{Datum, Kind, Message, Outcome, PENALTY, Request, Target, Term, rewrite, shrink};

/// How many cases that differ are made into tests, in the hope of a better one than a poor one.
const MOST_ATTEMPTS: usize = 6;
const MOST_VIEWS_TRIED: usize = 500;
const MOST_BASES_LOOKED_AT: usize = 4;
const MOST_TEXTS: usize = 6;
/// So many more cases are looked at closely for having spread, though they cover nothing new.
const SPARE_LOOKS: usize = 100;
const SHRINK_TRIES: usize = 2500;
/// A pool takes in any case until it has so many, and then only new coverage.
const LEAST_POOL: usize = 24;

/// How far a case has come towards being a witness.
#[derive(Clone, Copy)]
enum Stage {
    Reached,
    /// The site has given another value, or may have.
    Infected,
    /// Other code has then run differently.
    Spread,
}

#[derive(Clone)]
struct Witness {
    case: Term,
    original: Outcome,
    mutant: Outcome,
    /// The part of the cost that says how poor a kind of test it is.
    penalty: u32,
    cost: u32,
}

#[derive(Default)]
struct Pool {
    cases: Vec<Kept>,
    coverage: Coverage,
}

struct Search<'a, 'e> {
    executor: &'e mut Executor<'a>,
    answers: &'e mut Answers,
    target: Target,
    /// By [`Stage`].
    pools: [Pool; 3],
    views: BTreeMap<usize, Vec<Vec<usize>>>,
    best: Option<Witness>,
    attempts: usize,
    spare_looks: usize,
}

pub(crate) fn run<'a>(
    request: &'a Request,
    target: Target,
    executor: &mut Executor<'a>,
    answers: &mut Answers,
) {
    let mut composer = Composer::new(executor.table, &request.dictionary, request.seed);
    let (pools, views) = Default::default();
    let mut search = Search {
        executor,
        answers,
        target,
        pools,
        views,
        best: None,
        attempts: 0,
        spare_looks: SPARE_LOOKS,
    };
    for case in request.fatal_to_mutant.iter().rev().take(1).chain(&request.cases) {
        search.consider(&mut composer, case, true);
        if search.is_over() {
            return;
        }
    }
    search.executor.work_done = 0;
    search.try_words(&mut composer, request);
    while search.executor.has_work_left() && !search.is_over() {
        let filled = Vec::from_iter(search.pools.iter().filter(|it| !it.cases.is_empty()));
        let pool =
            if composer.random.one_in(2) { filled.last() } else { composer.random.pick(&filled) };
        let Some(Kept { case, misses, .. }) =
            pool.and_then(|it| Kept::pick(&it.cases, &mut composer.random))
        else {
            return;
        };
        let case = composer.vary(case, misses);
        search.consider(&mut composer, &case, false);
    }
}

impl Search<'_, '_> {
    fn is_over(&self) -> bool {
        match &self.best {
            Some(best) => best.penalty == 0 || self.attempts >= MOST_ATTEMPTS,
            None => self.attempts >= 4 * MOST_ATTEMPTS,
        }
    }

    /// Puts each word of the dictionary in the texts of the simplest cases, for a quarter of the work.
    /// The last words are the mutant's own.
    fn try_words(&mut self, composer: &mut Composer<'_>, request: &Request) {
        let table = self.executor.table;
        let mut cases =
            Vec::from_iter(self.pools.iter().flat_map(|it| &it.cases).map(|it| it.case.clone()));
        cases.sort_by_cached_key(|it| table.cost(it));
        let mut texts = Vec::new();
        let mut takers = BTreeSet::new();
        for case in &cases {
            for (path, part) in case.parts() {
                for (place, leaf) in part.args.iter().enumerate() {
                    if let Datum::Text(text) = &leaf.datum {
                        let is_new = takers.insert((part.operation, place));
                        texts.extend(
                            is_new.then(|| (case, [&path[..], &[place]].concat(), leaf, text)),
                        );
                    }
                }
            }
        }
        let mut seen = BTreeSet::new();
        let words = request.dictionary.words.iter().rev().map(String::as_str);
        for word in [""].into_iter().chain(words).filter(|it| seen.insert(*it)) {
            for (case, path, leaf, text) in texts.iter().take(MOST_TEXTS) {
                for new in [word.into(), format!("{text}{word}"), format!("{word}{text}")] {
                    if self.is_over() || self.executor.work_done > request.work / 4 {
                        return;
                    }
                    let leaf = Term { datum: Datum::Text(new), ..(*leaf).clone() };
                    self.consider(composer, &case.with(path, leaf), false);
                }
            }
        }
    }

    fn consider(&mut self, composer: &mut Composer<'_>, case: &Term, is_given: bool) {
        let original = self.executor.on_original(case);
        let site = self.target.site;
        if is_given && matches!(original.outcome, Outcome::Value(_)) {
            composer.learn(case);
        }
        if let Outcome::Read(what) = original.outcome {
            if self.executor.trace.at(site).is_some() {
                self.answers.send_read(site, what);
            }
            return;
        }
        if !original.has_result() {
            return;
        }
        let Some(hit) = self.executor.trace.at(site) else { return };
        let mut misses = self.executor.trace.near_misses();
        misses.extend(hit.operands.into_iter().cycle().take(misses.len() + 1));
        let digest = self.executor.trace.digest(site);
        let telling = self.target.marks;
        let mut stage = Stage::Reached;
        if telling == 0 || hit.marks == 0 || hit.marks & (telling | UNKNOWN) != 0 {
            let mutant = self.on_mutant(case, &original);
            if mutant.differs_from(&original) {
                self.attempt(composer, case, &original, &mutant);
                return self.pools[Stage::Spread as usize].cases.push(Kept {
                    case: case.clone(),
                    misses,
                    steps: original.steps,
                });
            }
            let has_spread = self.executor.trace.digest(site) != digest;
            stage = if has_spread { Stage::Spread } else { Stage::Infected };
        }
        let pool = &mut self.pools[stage as usize];
        let cost = self.executor.table.cost(case);
        if pool.coverage.add(&self.executor.trace, cost) || pool.cases.len() < LEAST_POOL {
            pool.cases.push(Kept { case: case.clone(), misses, steps: original.steps });
            if !matches!(stage, Stage::Reached) {
                self.look_closer(composer, case);
            }
        } else if matches!(stage, Stage::Spread) && !is_given && self.spare_looks > 0 {
            self.spare_looks -= 1;
            self.look_closer(composer, case);
        }
    }

    /// The case's own view may hide what the mutant has changed, so this tries those that show most.
    fn look_closer(&mut self, composer: &Composer<'_>, case: &Term) {
        let table = self.executor.table;
        for base in rewrite::bases(table, case).into_iter().take(MOST_BASES_LOOKED_AT) {
            let ty = table.of(&base).result;
            let views = self.views.entry(ty).or_insert_with(|| rewrite::views(table, ty));
            let costliest = views.iter().rev().take(4).chain(views.iter().take(4));
            let viewed = BTreeSet::from_iter(costliest.map(|chain| rewrite::viewed(&base, chain)));
            for view in viewed.iter().filter(|it| *it != case) {
                let original = self.executor.on_original(view);
                if !original.has_result() || self.executor.trace.at(self.target.site).is_none() {
                    continue;
                }
                let mutant = self.on_mutant(view, &original);
                if mutant.differs_from(&original) {
                    return self.attempt(composer, view, &original, &mutant);
                }
            }
        }
    }

    fn on_mutant(&mut self, case: &Term, original: &Ran) -> Ran {
        let mutant = self.executor.run(case, self.target.switch, 20_000 + 20 * original.steps);
        if let Outcome::Read(what) = mutant.outcome {
            self.answers.send_read(self.target.site, what);
            // Such a case shows no difference that a test could rely on.
            return original.clone();
        }
        mutant
    }

    /// Makes the best test that it can of a case that differs somewhere.
    fn attempt(&mut self, composer: &Composer<'_>, case: &Term, original: &Ran, mutant: &Ran) {
        // Once there is a poor witness, another hang or panic like it is not worth the work.
        let is_like = |best: &Witness| !mutant.has_result() && best.mutant == mutant.outcome;
        if self.best.as_ref().is_some_and(is_like) {
            return;
        }
        self.attempts += 1;
        if self.executor.on_original(case).differs_from(original) {
            return self.answers.send(&Message::Unsteady);
        }
        let mut best = None;
        let mut case = case.clone();
        // A view that was too costly to try can come within reach once the case is smaller.
        for _ in 0..2 {
            self.find_view(&case, &mut best);
            let Some(found) = best.clone() else { return };
            self.offer(&found);
            let tries = if found.mutant == Outcome::Hang { SHRINK_TRIES / 6 } else { SHRINK_TRIES };
            case =
                shrink::shrink(composer, found.case, tries, |case| self.improves(case, &mut best));
        }
        if let Some(found) = best {
            self.offer(&found);
        }
    }

    /// Tries each value that arises in the case with each way to look at it, the cheapest first.
    fn find_view(&mut self, case: &Term, best: &mut Option<Witness>) {
        let table = self.executor.table;
        let mut bases = rewrite::bases(table, case);
        let mut candidates = Vec::new();
        bases.sort_by_cached_key(|it| table.cost(it));
        bases.dedup();
        bases.retain(|base| {
            self.executor.on_original(base);
            self.executor.trace.at(self.target.site).is_some() || table.facts(base).show.is_none()
        });
        for base in bases {
            let ty = table.of(&base).result;
            for chain in self.views.entry(ty).or_insert_with(|| rewrite::views(table, ty)).iter() {
                candidates.push(rewrite::viewed(&base, chain));
            }
            candidates.extend(table.of(&base).may_panic.then_some(base));
        }
        candidates.sort_by_cached_key(|it| table.cost(it));
        let (good, poor): (Vec<_>, Vec<_>) =
            candidates.iter().partition(|it| table.penalty(it) == 0);
        let tried = [good, vec![case], poor].map(|it| it.into_iter().take(MOST_VIEWS_TRIED));
        let mut hangs = 0;
        for candidate in tried.into_iter().flatten() {
            if best.as_ref().is_none_or(|it| table.cost(candidate) < it.cost) && hangs < 20 {
                let before = self.executor.work_done;
                self.improves(candidate, best);
                hangs += usize::from(self.executor.work_done - before > 25_000);
            }
        }
    }

    fn improves(&mut self, case: &Term, best: &mut Option<Witness>) -> bool {
        let better =
            self.witness(case).filter(|new| best.as_ref().is_none_or(|it| new.cost < it.cost));
        better.map(|it| *best = Some(it)).is_some()
    }

    /// A test can be written of a case if its own result differs, and the original's can be spelled.
    fn witness(&mut self, case: &Term) -> Option<Witness> {
        let table = self.executor.table;
        let original = self.executor.on_original(case);
        self.executor.trace.at(self.target.site)?;
        let (expectation, length) = match &original.outcome {
            Outcome::Value(text) if table.facts(case).show.is_some() && text.len() < 2000 => {
                // By its shorter text, `is_err()` wins over `!is_ok()`.
                (0, text.len() as u32)
            }
            Outcome::Panic { operation, .. }
                if *operation == case.operation && table.of(case).may_panic =>
            {
                (PENALTY, 0)
            }
            _ => return None,
        };
        let mutant = self.on_mutant(case, &original).outcome;
        let failure = match (&original.outcome, &mutant) {
            (old, new) if old == new => return None,
            (Outcome::Panic { .. }, Outcome::Panic { .. } | Outcome::Misfit(_)) => return None,
            (_, Outcome::Hang | Outcome::Crash) => 2 * PENALTY,
            _ => 0,
        };
        let mut calls_library = false;
        case.visit(&mut |part| calls_library |= table.of(part).kind == Kind::Function);
        let cost = table.cost(case) + length + expectation + failure;
        let penalty = table.penalty(case) + expectation + failure;
        let case = case.clone();
        calls_library.then_some(Witness { case, original: original.outcome, mutant, penalty, cost })
    }

    /// Sends it if it is the best so far, and repeats.
    fn offer(&mut self, found: &Witness) {
        if self.best.as_ref().is_some_and(|best| best.cost <= found.cost) {
            return;
        }
        if self.witness(&found.case).is_none_or(|again| again.original != found.original) {
            return self.answers.send(&Message::Unsteady);
        }
        // A mutant that is only slower would pass a real test.
        let mutant = match &found.mutant {
            Outcome::Hang => {
                self.executor.run(&found.case, self.target.switch, Executor::HANG_LIMIT).outcome
            }
            other => other.clone(),
        };
        if mutant != found.original && !matches!(mutant, Outcome::Read(_)) {
            let case = found.case.clone();
            let original = found.original.clone();
            self.answers.send(&Message::Witness { case, original, mutant });
            self.best = Some(found.clone());
        }
    }
}
