//! Spares a test its run alone while nothing that it has entered is edited. Each binary still runs
//! whole, so a test that has turned red for any reason is found.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use redden_project::Secrets;
use redden_runtime::layout::Closest;
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::build::Built;
use super::measure::{Measurement, Run};
use super::reach::spell;
use crate::error::Result;
use crate::judge::{BinaryId, Cost, SiteId, Unit};
use crate::rust::TestBinary;
use crate::sandbox::Writes;
use crate::store::{Measurements, Reuse, Traced};

/// A whole run may take so many times as long as its tests do alone, and so many seconds more.
const SLOWER_TIMES: f64 = 2.0;
const SLOWER_SECONDS: f64 = 0.25;

pub(super) struct KeptBaseline {
    stored: Measurements<Alone>,
    /// What this job has measured, with each test's name.
    new: Vec<(String, Unit, Alone)>,
}

/// A green run of one test, which has written nothing.
#[derive(Serialize, Deserialize)]
struct Alone {
    cost: Cost,
    varies: bool,
    /// By slot, the marks.
    sites: Vec<(u32, u16)>,
    /// By slot, the fields of a [`Closest`]. JSON has no infinity, so the distance goes by its bits.
    closest: Vec<(u32, u64, u64, i128, i128)>,
}

impl Traced for Alone {
    fn sites(&self) -> impl Iterator<Item = SiteId> {
        self.sites.iter().map(|&(slot, _)| SiteId(slot))
    }
}

impl Alone {
    fn of(measurement: &Measurement) -> Option<Self> {
        let Run::Alone { cost, is_green: true, writes } = &measurement.run else { return None };
        let closest = measurement.closest.iter().map(|(site, closest)| {
            (site.0, closest.distance.to_bits(), closest.kind, closest.left, closest.right)
        });
        (!writes.any && writes.left.is_empty() && !measurement.was_red_again).then(|| Self {
            cost: *cost,
            varies: measurement.varies,
            sites: measurement.sites.iter().map(|&(site, marks)| (site.0, marks)).collect(),
            closest: closest.collect(),
        })
    }

    fn as_measurement(&self, unit: Unit) -> Measurement {
        let closest = self.closest.iter().map(|&(slot, distance, kind, left, right)| {
            (SiteId(slot), Closest { distance: f64::from_bits(distance), kind, left, right })
        });
        Measurement {
            unit,
            run: Run::Alone { cost: self.cost, is_green: true, writes: Writes::default() },
            sites: self.sites.iter().map(|&(slot, marks)| (SiteId(slot), marks)).collect(),
            closest: closest.collect(),
            is_attached: true,
            read_files: Some(Vec::new()),
            is_kept: true,
            varies: self.varies,
            was_red_again: false,
        }
    }
}

/// `None` for a whole binary.
fn name_of(binaries: &[TestBinary], unit: Unit) -> Option<String> {
    let binary = &binaries[unit.binary.0];
    Some(format!("{} {} {}", binary.package, binary.target, binary.tests[unit.test?.0].own_name))
}

impl KeptBaseline {
    pub(super) fn open(built: &Built<'_>, reuse: Reuse<'_>) -> Result<Self> {
        let tests = super::tests_for_the_cut(&built.binaries);
        let units = super::measure::units(&built.binaries);
        let stored = reuse.measurements(&built.cut, &tests, &units, built.code.clone())?;
        Ok(Self { stored, new: Vec::new() })
    }

    pub(super) fn recall(&self, binaries: &[TestBinary], unit: Unit) -> Option<Measurement> {
        Some(self.stored.recall(&name_of(binaries, unit)?, unit)?.as_measurement(unit))
    }

    /// Takes note of the new ones. Workers share the watch on reads, so a read of a woven file may be
    /// any test's, and the pieces do not say what that test rests on.
    pub(super) fn add(
        &mut self,
        binaries: &[TestBinary],
        measurements: &[Measurement],
        secrets: &Secrets,
    ) {
        if measurements.iter().any(|it| it.read_files.as_ref().is_none_or(|it| !it.is_empty())) {
            debug!("cache miss in the next baseline: a test may have read a woven file");
            return;
        }
        let has_compared_a_secret = |measurement: &Measurement| {
            let mut operands = measurement.closest.iter().map(|&(_, closest)| spell(closest));
            !secrets.is_empty() && operands.any(|text| secrets.mask(&text) != text)
        };
        for measurement in
            measurements.iter().filter(|it| !it.is_kept && !has_compared_a_secret(it))
        {
            if let Some(name) = name_of(binaries, measurement.unit)
                && let Some(alone) = Alone::of(measurement)
            {
                self.new.push((name, measurement.unit, alone));
            }
        }
    }

    pub(super) fn store(self) -> Result<()> {
        for (name, unit, alone) in self.new {
            self.stored.remember(&name, unit, alone)?;
        }
        Ok(())
    }
}

/// The binaries whose whole run casts doubt on what is kept of their tests. A test was red, or this
/// machine is so much slower that the kept times would make limits too low, or a kept mark has not
/// come again, as when code that reads its own line has moved.
pub(super) fn doubted_binaries(measurements: &[Measurement]) -> BTreeSet<BinaryId> {
    let mut seconds_alone = BTreeMap::<BinaryId, f64>::new();
    for measurement in measurements {
        if let Run::Alone { cost, .. } = measurement.run {
            *seconds_alone.entry(measurement.unit.binary).or_default() += cost.seconds();
        }
    }
    let lacks_a_kept_mark = |whole: &Measurement| {
        let marks = HashMap::<SiteId, u16>::from_iter(whole.sites.iter().copied());
        let kept =
            measurements.iter().filter(|it| it.is_kept && it.unit.binary == whole.unit.binary);
        // No one run of a test that varies has all its marks.
        let mut kept_sites = kept.filter(|it| !it.varies).flat_map(|it| &it.sites);
        kept_sites.any(|(site, kept)| marks.get(site).is_none_or(|today| kept & !today != 0))
    };
    let is_doubted = |measurement: &&Measurement| match &measurement.run {
        Run::Whole(whole) => {
            let alone = seconds_alone.get(&measurement.unit.binary).copied().unwrap_or_default();
            whole.was_ever_red()
                || is_much_slower(whole.binary.facts.cost.seconds(), alone)
                || lacks_a_kept_mark(measurement)
        }
        Run::Alone { .. } => false,
    };
    measurements.iter().filter(is_doubted).map(|it| it.unit.binary).collect()
}

fn is_much_slower(whole_seconds: f64, seconds_alone: f64) -> bool {
    whole_seconds > SLOWER_TIMES * seconds_alone + SLOWER_SECONDS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kept_times_count_only_on_a_machine_that_is_about_as_quick() {
        assert!(!is_much_slower(15.0, 10.0));
        assert!(!is_much_slower(0.1, 0.01));
        assert!(is_much_slower(30.0, 10.0));
    }

    #[test]
    fn operands_of_any_size_outlast_the_journal() {
        let closest = vec![(1, f64::INFINITY.to_bits(), 0, i128::MIN, i128::MAX)];
        let alone = Alone { cost: Cost::default(), varies: false, sites: Vec::new(), closest };
        let read: Alone = serde_json::from_slice(&serde_json::to_vec(&alone).unwrap()).unwrap();
        assert_eq!(read.closest, alone.closest);
    }
}
