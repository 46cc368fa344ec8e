//! From the cases that a driver has proposed to a file of few tests, each of them proved.

use std::collections::{BTreeMap, BTreeSet};

use redden_driver::{Kind, Outcome, Term};
use redden_model::{Mutant, Settlement, Stage};
use redden_runner::{IsolatedWorker, Program};
use redden_syntax::Edition;

use crate::library::{Library, SharedCopies, Survivor};
use crate::manifest::{CANDIDATES, patch};
use crate::operations::Catalog;
use crate::proof::{self, TestTarget};
use crate::search::{Searcher, fold, tells_apart};
use crate::ty::{Ty, last_name};
use crate::write::{Entry, Style, Test, Writer, evidence, unique_names};
use crate::{Result, Settled, outcome_words};

/// The distinct cases, by number.
struct Candidates<'c> {
    /// Sorted.
    cases: Vec<Term>,
    /// `None` for one that makes no green test.
    tests: Vec<Option<Test>>,
    survivors: &'c [Survivor<'c>],
    searcher: &'c Searcher<'c>,
    catalog: &'c Catalog,
}

/// The tests that should be red on a survivor, each with what the mutant gives.
type Kills = BTreeMap<usize, Outcome>;

/// Adds the file to the patch, and a witness for each survivor that one of its tests kills.
pub(crate) fn write(
    library: &Library<'_>,
    with: &mut SharedCopies<'_, '_>,
    catalog: &Catalog,
    searcher: &Searcher<'_>,
    survivors: &[Survivor<'_>],
    takes_turns: bool,
    settled: &mut Settled,
) -> Result<()> {
    let Library { package, target, manifest, call, .. } = library;
    let extern_crate = (target.edition == Edition::E2015).then(|| target.name.replace('-', "_"));
    let mut writer = Writer {
        catalog,
        extern_crate,
        conditions: manifest.conditions(&call.features()),
        allowed_lints: BTreeSet::new(),
        takes_turns,
    };
    let (name, file, new_manifest) = manifest.with_new_test(with.project, package);
    let mut candidates = Candidates::of(survivors, searcher, catalog);

    with.copies.begin(Stage::ProvingGreen);
    with.plain.write(&manifest.file, &new_manifest)?;
    let mut plain = TestTarget { copy: with.plain, name: &name, file: &file };
    let caps_lints = plain.keep_green(&mut writer, &mut candidates.tests, &mut with.workers[0])?;
    with.copies.begin(Stage::Folding(survivors.len()));
    let kills = with
        .copies
        .share(&mut with.workers, survivors, |worker, it| candidates.kills(worker, it))?;
    let options = Vec::from_iter(kills.iter().map(|it| it.keys().copied().collect()));
    let folded = fold(&options, |test| searcher.table.cost(&candidates.cases[test]));

    with.copies.begin(Stage::Proving(survivors.len()));
    let text = writer.file(&proof::candidates(&candidates.tests).1).0;
    let woven_file = manifest.own_file(CANDIDATES);
    let woven = TestTarget { copy: &mut with.woven, name: CANDIDATES, file: &woven_file }
        .build(&text, true)?;
    with.woven.write(&woven_file, "")?;
    let numbers = Vec::from_iter(0..survivors.len());
    let mut chosen = with.copies.share(&mut with.workers, &numbers, |worker, &at| {
        match (&woven, survivors[at].switch) {
            (Some(program), Some(_)) => {
                candidates.first_red(worker, program, &survivors[at], folded[at], &kills[at])
            }
            _ => Ok(None),
        }
    })?;
    for (at, survivor) in survivors.iter().enumerate() {
        if survivor.switch.is_none()
            && folded[at].is_some()
            && let Some(program) = plain.build_with(with.project, survivor.mutant, None, &text)?
        {
            chosen[at] = candidates.first_red(
                &mut with.workers[0],
                &program,
                survivor,
                folded[at],
                &kills[at],
            )?;
        }
    }

    let (chosen, on_mutants): (Vec<_>, Vec<_>) = chosen.into_iter().map(Option::unzip).unzip();
    let entries = candidates.entries(&chosen);
    let (text, _) = writer.file(&Vec::from_iter(entries.iter().map(|it| it.1.clone())));
    let text = plain.format(&text, target.edition)?.unwrap_or_else(|| {
        with.copies.note("rustfmt is missing or has failed, so the new tests are not formatted");
        text
    });
    let names = Vec::from_iter(entries.iter().map(|it| it.1.name.as_str()));
    let program = if names.is_empty() { None } else { plain.build(&text, caps_lints)? };
    let is_proved =
        program.map_or(Ok(false), |it| proof::is_green(&mut with.workers[0], &it, &names))?;
    // The next library's target may get the same name, and cargo would then build both.
    plain.copy.write(&file, "")?;
    if !is_proved {
        return Ok(());
    }
    for (number, Entry { test, name, .. }) in &entries {
        for at in (0..survivors.len()).filter(|&at| chosen[at] == Some(*number)) {
            let Some(on_mutant) = &on_mutants[at] else { continue };
            let witness = Settlement::Witness {
                test: format!("{file}::{name}"),
                code: evidence(catalog, &test.case),
                original: outcome_words(&test.original),
                mutant: outcome_words(on_mutant),
            };
            settled.settlements.insert(survivors[at].mutant.id.clone(), witness);
        }
    }
    settled.patch += &patch(&manifest.file, Some(&manifest.text), &new_manifest);
    settled.patch += &patch(&file, None, &text);
    Ok(())
}

impl<'c> Candidates<'c> {
    fn of(survivors: &'c [Survivor<'c>], searcher: &'c Searcher<'c>, catalog: &'c Catalog) -> Self {
        let witnesses = survivors.iter().filter_map(|it| it.found.witness.as_ref());
        let distinct =
            BTreeMap::from_iter(witnesses.map(|it| (it.case.clone(), it.original.clone())));
        let cases = distinct.keys().cloned().collect();
        let tests = distinct
            .into_iter()
            .map(|(case, original)| Some(Test { case, original, style: Style::Usual }));
        Self { cases, tests: tests.collect(), survivors, searcher, catalog }
    }

    /// The number of a survivor's own witness, if that has made a green test.
    fn own(&self, survivor: &Survivor<'_>) -> Option<usize> {
        let number = self.cases.binary_search(&survivor.found.witness.as_ref()?.case).ok()?;
        self.tests[number].is_some().then_some(number)
    }

    /// Tries every green test on a survivor. One that has a witness takes no poorer kind of test.
    fn kills(&self, worker: &mut IsolatedWorker, survivor: &Survivor<'_>) -> Result<Kills> {
        let mut kills = match survivor.switch.filter(|it| self.searcher.reaches(*it)) {
            Some(switch) => self.searcher.replay(worker, None, &self.cases, Some(switch))?,
            None => Kills::new(),
        };
        kills.retain(|&number, mutant| {
            self.tests[number].as_ref().is_some_and(|it| tells_apart(&it.original, mutant))
        });
        let Some((own, witness)) = self.own(survivor).zip(survivor.found.witness.as_ref()) else {
            return Ok(kills);
        };
        let poorness = |number: usize| {
            let is_panic = self.tests[number]
                .as_ref()
                .is_some_and(|it| !matches!(it.original, Outcome::Value(_)));
            let case = &self.cases[number];
            (self.searcher.table.penalty(case), is_panic, self.drops_result(case, survivor.mutant))
        };
        // A hang costs every later audit a second, so any other kill is better.
        if tells_apart(&witness.original, &witness.mutant) || kills.is_empty() {
            kills.insert(own, witness.mutant.clone());
        }
        let best = kills.keys().map(|&it| poorness(it)).min();
        kills.retain(|&number, _| Some(poorness(number)) == best);
        Ok(kills)
    }

    /// Whether the case calls the mutant's function as a step, and does not look at what it gives.
    fn drops_result(&self, case: &Term, mutant: &Mutant) -> bool {
        let of = |term: &Term| &self.catalog.operations[term.operation];
        let parts = case.parts();
        let changes = parts.iter().filter(|(_, it)| of(it).kind == Kind::Change);
        changes
            .flat_map(|(_, it)| &it.args[1..])
            .any(|step| of(step).output != Ty::UNIT && of(step).verb == last_name(&mutant.function))
    }

    /// The test that it was folded into, or else its own, if that is red in this program. With it
    /// comes what the mutant gives.
    fn first_red(
        &self,
        worker: &mut IsolatedWorker,
        program: &Program,
        survivor: &Survivor<'_>,
        folded: Option<usize>,
        kills: &Kills,
    ) -> Result<Option<(usize, Outcome)>> {
        let own = self.own(survivor).filter(|it| Some(*it) != folded && kills.contains_key(it));
        for test in folded.into_iter().chain(own) {
            let Some(on_mutant) = self.on_mutant(worker, survivor, test)? else { continue };
            let name = proof::name_of(test);
            // A test that weaving alone makes red proves nothing.
            let is_fair = survivor.switch.is_none() || proof::is_green(worker, program, &[&name])?;
            if is_fair && proof::is_red(worker, program, &name, survivor.switch)? {
                return Ok(Some((test, on_mutant)));
            }
        }
        Ok(None)
    }

    /// What a test's case gives on a survivor in a process of its own, unless it reads something there.
    fn on_mutant(
        &self,
        worker: &mut IsolatedWorker,
        survivor: &Survivor<'_>,
        test: usize,
    ) -> Result<Option<Outcome>> {
        let case = &self.cases[test];
        match (&survivor.found.witness, survivor.switch) {
            (Some(own), _) if own.case == *case => Ok(Some(own.mutant.clone())),
            (_, Some(switch)) => {
                Ok(self.searcher.alone(worker, self.searcher.program, case, switch.slot)?.ok())
            }
            (_, None) => Ok(None),
        }
    }

    /// The chosen tests with their numbers, in the order of the code that they test.
    fn entries(&self, chosen: &[Option<usize>]) -> Vec<(usize, Entry<'_>)> {
        let mut entries = Vec::<(usize, Entry<'_>)>::new();
        for (survivor, number) in self.survivors.iter().zip(chosen) {
            let Some((number, test)) = number.and_then(|it| Some((it, self.tests[it].as_ref()?)))
            else {
                continue;
            };
            let catches = description(survivor.mutant);
            match entries.iter_mut().find(|it| it.0 == number) {
                Some((_, entry)) => entry.catches.push(catches),
                None => entries
                    .push((number, Entry { test, name: String::new(), catches: vec![catches] })),
            }
        }
        let function = |number| {
            let first = chosen.iter().position(|it| *it == Some(number));
            first.map_or("", |at| self.survivors[at].mutant.function.as_str())
        };
        let tests = Vec::from_iter(entries.iter().map(|(number, it)| (it.test, function(*number))));
        let names = unique_names(self.catalog, &tests);
        for ((_, entry), name) in entries.iter_mut().zip(names) {
            entry.name = name;
        }
        entries
    }
}

/// Its name less the place, which would soon be out of date.
fn description(mutant: &Mutant) -> String {
    mutant.name.split_once(": ").map_or(&*mutant.name, |it| it.1).into()
}
