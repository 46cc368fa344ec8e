//! Guards deleted two at a time. A test that is green without either guard, and red without both,
//! trips both: had it not tripped one, deleting that one too could have made no difference.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use redden_model::{Entry, Finding, Mutant, Span, Table, TestName};
use redden_mutators::{CustomEdit, Guard};
use redden_runner::Detail;

use crate::code;
use crate::markers::Markers;
use crate::wording::{Rule, place, severity, some_of, table};
use crate::{Audit, Error};

pub(super) const TRIPS_TWO: Rule = Rule {
    name: "trips-two-guards",
    impact: "It is badly isolated, or green for the wrong reason: it pins neither guard.",
};
pub(super) const MASKED: Rule = Rule {
    name: "masked-guards",
    impact: "Either guard can be lost, and nothing will show it until the other goes too.",
};

/// Within a function, a guard is paired with so many of those that follow it.
const NEIGHBOURS: usize = 6;
/// An edit across two functions needs a build of its own, so only so many are tried.
const MOST_ACROSS: usize = 8;

pub(super) struct Pairs {
    pub(super) findings: Vec<Finding>,
    pub(super) table: Option<Table>,
    pub(super) notes: Vec<String>,
    pub(super) is_interrupted: bool,
}

/// A guard, and the verdict on its deletion.
#[derive(Clone, Copy)]
struct Tried<'a> {
    condition: &'a str,
    entry: &'a Entry,
}

impl Tried<'_> {
    fn mutant(&self) -> &Mutant {
        &self.entry.mutant
    }

    fn spares(&self, test: &TestName) -> bool {
        self.entry.judgement.verdict.kills().iter().all(|kill| kill.test != *test)
    }

    fn words(&self) -> String {
        format!(
            "`{}` ({})",
            Vec::from_iter(self.condition.split_whitespace()).join(" "),
            place(self.mutant())
        )
    }
}

impl Audit<'_> {
    pub(crate) fn guards(&self) -> Result<Vec<Guard>, Error> {
        let files = Vec::from_iter(
            self.files()?.into_iter().filter_map(|file| self.project.sources.get_key_value(file)),
        );
        let guards = redden_syntax::in_parallel(&files, |(file, source)| {
            redden_mutators::guards(file, &source.text, source.edition)
        });
        Ok(guards
            .into_iter()
            .flatten()
            .flatten()
            .filter(|guard| self.selects(&guard.deletion))
            .collect())
    }

    pub(super) fn judge_pairs(
        &self,
        guards: &[Guard],
        entries: &[Entry],
        markers: &Markers,
        places: &BTreeMap<TestName, String>,
    ) -> Result<Pairs, Error> {
        let by_id: HashMap<_, _> =
            entries.iter().filter(|it| code::is_tested(it)).map(|it| (&it.mutant.id, it)).collect();
        let tried = guards.iter().filter_map(|guard| {
            let condition = &self.project.text_of(&guard.deletion.file)?[guard.condition.range()];
            Some(Tried { condition, entry: by_id.get(&guard.deletion.id)? })
        });
        let (mut pairs, untried) = self.choose(&Vec::from_iter(tried));
        pairs.sort_by_key(|(first, _)| &first.entry.mutant.file);
        let mut candidates = Vec::new();
        for of_file in pairs.chunk_by(|a, b| a.0.mutant().file == b.0.mutant().file) {
            let file = &of_file[0].0.mutant().file;
            let text = self.project.text_of(file).unwrap_or_default();
            let delete_both = |(first, second): &(Tried<'_>, Tried<'_>)| {
                let (first, second) = (first.mutant().span, second.mutant().span);
                let (span, replacement) =
                    (Span::new(first.start, second.end), text[first.end..second.start].into());
                CustomEdit { mutator: "guard-pair".into(), span, replacement, description: None }
            };
            candidates.extend(code::candidates(
                &self.project,
                file,
                of_file.iter().map(delete_both).collect(),
            )?);
        }
        let judged = self.judge(candidates, Detail::Matrix)?;
        let (mut findings, mut rows, mut named) = (Vec::new(), Vec::new(), BTreeSet::new());
        for ((first, second), both) in pairs.iter().zip(&judged.entries) {
            let kills = both.judgement.verdict.kills().iter().map(|kill| &kill.test);
            let tripping =
                Vec::from_iter(kills.filter(|test| first.spares(test) && second.spares(test)));
            let severity =
                severity(markers.is_marked(first.mutant()) || markers.is_marked(second.mutant()));
            let (one, other) = (first.words(), second.words());
            for test in
                tripping.iter().filter(|test| named.insert((**test, first.mutant().id.clone())))
            {
                let message = format!(
                    "`{test}` stays green without the guard {one}, \
                     because {other} fires instead; and the other way round."
                );
                let here = (test.as_str(), places.get(*test).map_or("", String::as_str));
                findings.push(TRIPS_TWO.finding(
                    severity,
                    here,
                    message,
                    "Give it input that trips one guard alone, and check the exact error.",
                ));
            }
            if !tripping.is_empty() && first.entry.is_open() && second.entry.is_open() {
                let message = format!(
                    "In `{}`, the guards {one} and {other} can each be deleted unnoticed, but not both.",
                    first.mutant().function
                );
                let remedy = "For each guard, add a test that trips only it. \
                              If none can, accept one as defence-in-depth.";
                findings.push(MASKED.finding(
                    severity,
                    (&first.mutant().function, &place(first.mutant())),
                    message,
                    remedy,
                ));
            }
            rows.extend((!tripping.is_empty()).then(|| [one, other, some_of(tripping, ", ")]));
        }
        let mut notes = vec![format!(
            "Pairs of guards deleted together, and counted apart from the score: {}.",
            pairs.len()
        )];
        notes.extend((untried > 0).then(|| {
            format!(
                "Pairs across two functions that were not tried: {untried}. Narrow the run with -f."
            )
        }));
        let table =
            table("Guards that mask each other", ["guard", "guard", "red only without both"], rows);
        Ok(Pairs { findings, table, notes, is_interrupted: judged.interrupted })
    }

    /// The pairs that some test reaches and is green on, and how many of them are left out.
    fn choose<'t>(&self, guards: &[Tried<'t>]) -> (Vec<(Tried<'t>, Tried<'t>)>, usize) {
        let (mut within, mut across) = (Vec::new(), Vec::new());
        for (index, &first) in guards.iter().enumerate() {
            let later =
                guards[index + 1..].iter().take_while(|it| it.mutant().file == first.mutant().file);
            for (distance, &second) in
                later.enumerate().filter(|(_, it)| !it.mutant().span.overlaps(first.mutant().span))
            {
                let shares_a_test = || {
                    code::tests_of(first.entry)
                        .chain(code::tests_of(second.entry))
                        .any(|it| first.spares(it) && second.spares(it))
                };
                if first.mutant().function == second.mutant().function {
                    within.extend(
                        (distance < NEIGHBOURS && shares_a_test()).then_some((first, second)),
                    );
                } else if self.hands_over(first, second) || self.hands_over(second, first) {
                    across.extend(shares_a_test().then_some((first, second)));
                }
            }
        }
        across.sort_by_key(|(first, second)| !(first.entry.is_open() && second.entry.is_open()));
        let untried = across.split_off(across.len().min(MOST_ACROSS)).len();
        ([within, across].concat(), untried)
    }

    /// A reached guard survives, and its function calls that of the other guard.
    fn hands_over(&self, caller: Tried<'_>, callee: Tried<'_>) -> bool {
        let is_suspect = |guard: Tried<'_>| {
            guard.entry.is_open() && !guard.entry.judgement.reached_by.is_empty()
        };
        let source = &self.project.sources[&caller.mutant().file];
        let name = callee.mutant().function.rsplit("::").next().unwrap_or_default();
        let calls = |function: &redden_syntax::Function| {
            source.text[function.body.range()].contains(&format!("{name}("))
        };
        (is_suspect(caller) || is_suspect(callee))
            && source.outline.function_at(caller.mutant().span).is_some_and(calls)
    }
}
