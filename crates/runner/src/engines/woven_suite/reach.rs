//! Turns the baseline's measurements into the tests that reach each mutant.

use std::collections::{BTreeSet, HashMap};

use redden_model::{Mutant, MutantId};
use redden_scripts::Switch;
use redden_weave::Infection;

use super::baseline::Measured;
use super::woven_files::WovenFiles;
use crate::judge::{Focus, Reach, Scope, SiteId, Unit};
use crate::store::function_at;

pub(super) struct Placed<'a> {
    pub(super) switch: Switch,
    /// The site under which the baseline has the tests that reach it.
    reached_at: SiteId,
    /// The job's mutants from this one on.
    pub(super) upcoming: &'a [Mutant],
}

/// Gives each mutant that has a switch a site of its own, after those of the woven code, and says
/// which tests reach it.
pub(super) fn place<'a>(
    mutants: &'a [Mutant],
    files: &WovenFiles<'a>,
    measured: &Measured,
) -> (HashMap<&'a MutantId, Placed<'a>>, Reach) {
    let units_at = |site| measured.reach.get(&site).into_iter().flatten().copied();
    let mut file_numbers = HashMap::new();
    let mut number_of = |file| {
        let next = file_numbers.len();
        *file_numbers.entry(file).or_insert(next)
    };
    let mut focus = Focus::default();
    for function in &files.functions {
        for unit in units_at(function.entry).filter(|unit| unit.test.is_none()) {
            focus.count(unit.binary, number_of(function.file));
        }
    }
    let mut placed = HashMap::new();
    let mut reach = HashMap::new();
    for (at, mutant) in mutants.iter().enumerate() {
        let Some(&switch) = files.switches.get(&mutant.id) else { continue };
        let mut units = BTreeSet::from_iter(units_at(SiteId(switch.site)));
        if measured.import_sites.contains(&SiteId(switch.site)) {
            units.extend(measured.tests.binaries().map(|(binary, _)| Unit { binary, test: None }));
        }
        // A switch round a whole function is passed when that is defined, and not when it is called.
        if let Some(function) = function_at(&files.functions, mutant)
            && !function.body.contains(switch.host)
        {
            units.extend(units_at(function.entry));
        }
        let reached_at = SiteId(files.numbers + at as u32);
        reach.insert(reached_at, units);
        focus.files.insert(reached_at, number_of(&mutant.file));
        placed.insert(&mutant.id, Placed { switch, reached_at, upcoming: &mutants[at..] });
    }
    (placed, Reach::by_file(reach, focus))
}

impl Placed<'_> {
    pub(super) fn scope(&self) -> Scope<'static> {
        let site = self.reached_at;
        Scope::Site { site, own_site: site, infection: Infection::Unmeasured, cause_rule: None }
    }
}
