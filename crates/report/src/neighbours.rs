//! The test to start from: the one that kills the nearest mutant of a survivor's function.

use std::collections::{BTreeMap, HashMap};

use camino::Utf8Path;
use redden_model::{JudgedMutant, Kill, Mutant, Report, TestName};

/// By file and function, the mutants that a test of their own has killed, in the order of the source.
pub(crate) struct Neighbours<'a>(
    BTreeMap<(&'a Utf8Path, &'a str), Vec<(&'a JudgedMutant, &'a Kill)>>,
);

impl<'a> Neighbours<'a> {
    pub(crate) fn of(report: &'a Report) -> Self {
        let first_kill = |it: &'a JudgedMutant| Some((it, it.judgement.verdict.kills().first()?));
        let killed = Vec::from_iter(report.mutants.iter().filter_map(first_kill));
        let mut kills = HashMap::<&TestName, usize>::new();
        for (_, kill) in &killed {
            *kills.entry(&kill.test).or_default() += 1;
        }
        // A test that kills nearly everything says nothing about one place.
        let most = killed.len() / if report.tests.len() > 12 { 4 } else { 2 };
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for (entry, kill) in killed.into_iter().filter(|(_, kill)| kills[&kill.test] <= most) {
            let key = (&*entry.mutant.file, &*entry.mutant.function);
            functions.entry(key).or_default().push((entry, kill));
        }
        for killed in functions.values_mut() {
            killed.sort_by_key(|(entry, _)| entry.mutant.span.start);
        }
        Self(functions)
    }

    pub(crate) fn nearest(&self, mutant: &'a Mutant) -> Option<(&'a JudgedMutant, &'a Kill)> {
        let killed = self.0.get(&(&*mutant.file, &*mutant.function))?;
        let at = killed.partition_point(|(it, _)| it.mutant.span.start < mutant.span.start);
        let either_side = killed.iter().skip(at.saturating_sub(1)).take(2);
        either_side.min_by_key(|(it, _)| it.mutant.span.start.abs_diff(mutant.span.start)).copied()
    }
}
