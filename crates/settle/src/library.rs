//! Looks for the witnesses of one library's survivors.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use redden_driver::Outcome;
use redden_model::{Mutant, MutantId, PossibleBug, Settlement, Stage};
use redden_project::{Package, Project, Target};
use redden_runner::{Copies, IsolatedWorker, LentCopy, Program, RustcCall};
use redden_runtime::layout::NONE;
use redden_weave::Switch;

use crate::build_values::BuildValues;
use crate::manifest::{DRIVER, EMPTY_DRIVER, Manifest};
use crate::operations::{Catalog, Focus};
use crate::proof::TestTarget;
use crate::search::{Found, Searcher, Witness, tells_apart};
use crate::write::evidence;
use crate::{Options, Result, Settled, api, dictionary, driver, outcome_words, test_file};

/// A survivor with no switch needs a driver of its own, so only so many are tried.
const MOST_UNSWITCHED: usize = 12;
const MOST_POSSIBLE_BUGS: usize = 20;

/// The copies of the project, and the workers, that the searches in all libraries share.
pub(crate) struct SharedCopies<'f, 'a> {
    pub(crate) project: &'a Project,
    pub(crate) options: &'a Options,
    pub(crate) copies: &'f Copies<'a>,
    pub(crate) plain: &'f mut LentCopy<'a>,
    pub(crate) woven: LentCopy<'a>,
    pub(crate) build_values: &'f BuildValues,
    pub(crate) switches: HashMap<MutantId, Switch>,
    pub(crate) workers: Vec<IsolatedWorker>,
}

impl<'a> SharedCopies<'_, 'a> {
    /// The mutant whose switch and literals stand for this one's in the search.
    fn aim_of(&self, mutant: &'a Mutant) -> &'a Mutant {
        let narrowed = self.options.narrowed.get(&mutant.id);
        narrowed.filter(|it| self.switches.contains_key(&it.id)).unwrap_or(mutant)
    }
}

pub(crate) struct Library<'a> {
    pub(crate) package: &'a Package,
    pub(crate) target: &'a Target,
    pub(crate) manifest: Manifest,
    pub(crate) call: RustcCall,
    /// Its public items, or why there are none.
    pub(crate) json: std::result::Result<String, String>,
    pub(crate) survivors: Vec<&'a Mutant>,
}

pub(crate) struct Survivor<'a> {
    pub(crate) mutant: &'a Mutant,
    pub(crate) switch: Option<Switch>,
    /// What the driver has proposed for it.
    pub(crate) found: Found,
    /// Of old code: a call that works on it, and fails on the original.
    regression: Option<Witness>,
}

impl<'a> Library<'a> {
    /// Adds to `settled` what it finds. `Err` says why it could not search at all.
    pub(crate) fn settle(
        &self,
        with: &mut SharedCopies<'_, 'a>,
        settled: &mut Settled,
    ) -> Result<std::result::Result<(), String>> {
        if let Some(input) = &with.build_values.untraced {
            return Ok(Err(format!(
                "the compiler reads {input} for it, and redden cannot tell which results rest on that"
            )));
        }
        let api = match self.json.clone().and_then(|json| api::read(&json)) {
            Ok(api) => api,
            Err(why) => return Ok(Err(why)),
        };
        let names = self.survivors.iter().map(|it| crate::ty::last_name(&it.function)).collect();
        let mut catalog = Catalog::new(api, &Focus { never_call: &with.options.never_call, names });
        with.copies.begin(Stage::BuildingCaller);
        let file = self.manifest.own_file(DRIVER);
        let result = match driver::build(&mut with.woven, &file, &mut catalog, with.build_values)? {
            Ok((program, source)) => {
                self.with_driver(with, &mut catalog, &program, &source, settled)?
            }
            Err(why) => Err(why),
        };
        // The next library's build must not compile this driver again.
        with.woven.write(&file, EMPTY_DRIVER)?;
        settled.uncalled.extend(catalog.uncalled());
        Ok(result)
    }

    fn with_driver(
        &self,
        with: &mut SharedCopies<'_, 'a>,
        catalog: &mut Catalog,
        program: &Program,
        source: &str,
        settled: &mut Settled,
    ) -> Result<std::result::Result<(), String>> {
        let survivor = |&mutant: &&'a Mutant| Survivor {
            mutant,
            switch: with.switches.get(&with.aim_of(mutant).id).copied(),
            found: Found::default(),
            regression: None,
        };
        let mut survivors = Vec::from_iter(self.survivors.iter().map(survivor));
        let sites = BTreeSet::from_iter(survivors.iter().filter_map(|it| Some(it.switch?.site)));
        let dictionary =
            dictionary::of_package(with.project, &self.package.name, with.build_values);
        let sites = sites.into_iter().collect();
        let searcher = match Searcher::explore(with, program, catalog, dictionary, sites)? {
            Ok(searcher) => searcher,
            Err(why) => return Ok(Err(why)),
        };
        if !searcher.is_watched {
            settled.notes.push(format!(
                "This machine does not show what a call reads, so a test of `{}` may rest on the \
                 clock or hold what a file says. Read each before you commit it.",
                self.package.name
            ));
        }
        settled.possible_bugs.extend(possible_bugs(catalog, &searcher, &mut with.workers[0])?);

        let copies = with.copies;
        copies.begin(Stage::Searching(survivors.len()));
        let aims = Vec::from_iter(survivors.iter().map(|it| (with.aim_of(it.mutant), it.switch)));
        let found =
            copies.share(&mut with.workers, &aims, |worker, &(aim, switch)| match switch {
                Some(switch) if !copies.is_over_budget() => searcher.search(worker, aim, switch),
                _ => Ok(Found::default()),
            })?;
        for (survivor, found) in survivors.iter_mut().zip(found) {
            survivor.found = found;
            let is_wanted = with.options.is_of_old_code && !copies.is_over_budget();
            if let Some(switch) = survivor.switch.filter(|_| is_wanted) {
                survivor.regression =
                    searcher.failure_of_the_original(&mut with.workers[0], program, switch.slot)?;
            }
        }
        self.search_unswitched(with, &searcher, source, &mut survivors)?;
        let takes_turns = keep_steady(with, &searcher, &mut survivors)?;
        for survivor in &survivors {
            let reason = survivor.why_open(&searcher, copies.is_over_budget());
            settled.settlements.insert(survivor.mutant.id.clone(), Settlement::Open { reason });
        }
        if survivors.iter().any(|it| it.found.witness.is_some()) {
            test_file::write(self, with, catalog, &searcher, &survivors, takes_turns, settled)?;
        }
        for Survivor { mutant, regression, .. } in survivors {
            let has_a_test = matches!(settled.settlements[&mutant.id], Settlement::Witness { .. });
            if let Some(found) = regression.filter(|_| !has_a_test) {
                let witness = Settlement::Witness {
                    test: String::new(),
                    code: evidence(catalog, &found.case),
                    original: outcome_words(&found.original),
                    mutant: outcome_words(&found.mutant),
                };
                settled.settlements.insert(mutant.id.clone(), witness);
            }
        }
        Ok(Ok(()))
    }

    /// Builds the driver on each plain edit, and gives it the cases that the others have led to.
    fn search_unswitched(
        &self,
        with: &mut SharedCopies<'_, 'a>,
        searcher: &Searcher<'_>,
        source: &str,
        survivors: &mut [Survivor<'_>],
    ) -> Result<()> {
        let witnesses = survivors.iter().filter_map(|it| Some(&it.found.witness.as_ref()?.case));
        let mut cases = Vec::from_iter(witnesses.chain(searcher.cases()).cloned());
        let Options { equal_constants, effort, .. } = with.options;
        let wanted = survivors
            .iter_mut()
            .filter(|it| it.switch.is_none() && !equal_constants.contains(&it.mutant.id));
        let wanted = Vec::from_iter(wanted.take(MOST_UNSWITCHED * *effort as usize));
        if wanted.is_empty() {
            return Ok(());
        }
        cases.sort_by_cached_key(|it| searcher.table.cost(it));
        let file = self.manifest.own_file(DRIVER);
        let worker = &mut with.workers[0];
        let original = searcher.replay(worker, None, &cases, None)?;
        with.copies.begin(Stage::BuildingUnswitched);
        with.plain.link_as(&with.woven);
        let mut target = TestTarget { copy: with.plain, name: DRIVER, file: &file };
        for survivor in wanted.into_iter().take_while(|_| !with.copies.is_over_budget()) {
            let marks = Some(with.build_values);
            let Some(program) = target.build_with(with.project, survivor.mutant, marks, source)?
            else {
                continue;
            };
            let outcomes = searcher.replay(worker, Some(&program), &cases, None)?;
            let proposals = outcomes.into_iter().filter_map(|(index, mutant)| {
                let original = original
                    .get(&index)
                    .filter(|it| matches!(it, Outcome::Value(text) if !text.is_empty()))?;
                tells_apart(original, &mutant).then(|| Witness {
                    case: cases[index].clone(),
                    original: original.clone(),
                    mutant,
                })
            });
            survivor.found = searcher.first_confirmed(worker, &program, NONE, proposals, None)?;
            if with.options.is_of_old_code {
                survivor.regression = searcher.failure_of_the_original(worker, &program, NONE)?;
            }
        }
        with.plain.write(&file, EMPTY_DRIVER)
    }
}

impl Survivor<'_> {
    /// The reason that stands unless a test of it is proved.
    fn why_open(&self, searcher: &Searcher<'_>, is_over_budget: bool) -> String {
        if self.found.witness.is_some() {
            return "a call gave another result, but no test of it could be proved".into();
        }
        if let Some(obstacle) = self.found.obstacle {
            return format!(
                "a call that reaches it {}, so its test could fail on another day or machine, and \
                 no other call that was tried gives another result",
                obstacle.words()
            );
        }
        let reason = match self.switch {
            _ if is_over_budget => "the budget was spent",
            Some(switch) if !searcher.reaches(switch) => "no call that was tried reaches it",
            Some(_) => "calls reach it, and none that was tried gives another result",
            None => "it needs a build of its own, so few calls or none were tried",
        };
        reason.into()
    }
}

/// Takes away each witness whose result does not hold beside the others. Says whether the tests of
/// the rest must run one at a time.
fn keep_steady(
    with: &mut SharedCopies<'_, '_>,
    searcher: &Searcher<'_>,
    survivors: &mut [Survivor<'_>],
) -> Result<bool> {
    let witnesses = survivors.iter().filter_map(|it| it.found.witness.as_ref());
    let expected = BTreeMap::from_iter(witnesses.map(|it| (it.case.clone(), it.original.clone())));
    if expected.is_empty() {
        return Ok(false);
    }
    let declares_state = with.build_values.declares_state;
    let together = searcher.together(with.copies, &mut with.workers, &expected, declares_state)?;
    let cases = Vec::from_iter(expected.keys());
    for survivor in survivors {
        let place =
            survivor.found.witness.as_ref().and_then(|it| cases.binary_search(&&it.case).ok());
        if let Some(&obstacle) = place.and_then(|it| together.obstacles.get(&it)) {
            survivor.found = Found { witness: None, obstacle: Some(obstacle) };
        }
    }
    Ok(together.shares_state)
}

/// The simplest case for each place of a panic, and for each function that hangs or crashes.
fn possible_bugs(
    catalog: &Catalog,
    searcher: &Searcher<'_>,
    worker: &mut IsolatedWorker,
) -> Result<Vec<PossibleBug>> {
    let mut seen = BTreeSet::new();
    let failures = searcher.failures.iter().filter(|(case, outcome)| match outcome {
        Outcome::Panic { place, .. } => seen.insert(place.clone()),
        _ => seen.insert(case.operation.to_string()),
    });
    let mut bugs = Vec::new();
    for (case, outcome) in failures.take(MOST_POSSIBLE_BUGS) {
        if searcher.obstacle_to(worker, case, outcome)?.is_none() {
            bugs.push(PossibleBug {
                code: evidence(catalog, case),
                outcome: outcome_words(outcome),
            });
        }
    }
    Ok(bugs)
}
