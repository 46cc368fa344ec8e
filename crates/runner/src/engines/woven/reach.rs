//! Merges the baseline's measurements into what each test costs and reaches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8PathBuf;
use redden_model::{Kill, TestName};
use redden_runtime::layout::{self, Closest};

use super::measure::{Measurement, Run, is_split};
use crate::judge::{SiteId, TestHealth, Unit};
use crate::rust::{Measured, TestBinary};

pub(super) struct Merged {
    /// Without the tests that are ignored or red.
    pub(super) binaries: Vec<TestBinary>,
    /// The sites that each unit of those reaches, with their marks.
    pub(super) traces: Vec<(Unit, Vec<(SiteId, u16)>)>,
    /// What each of those units was seen to do, if the job has missed reads. A change in a file that
    /// no input stands for can show only there.
    pub(super) behaviours: BTreeMap<Unit, String>,
    pub(super) closest: HashMap<SiteId, String>,
    pub(super) red_when_woven: Vec<TestName>,
    /// `None` if reads could not be watched.
    pub(super) read_files: Option<BTreeSet<Utf8PathBuf>>,
}

/// `listed` has the binaries as they were listed, and `measurements` their whole runs first.
pub(super) fn merge(
    listed: &[TestBinary],
    measurements: Vec<Measurement>,
    has_missed_reads: bool,
    health: &mut TestHealth,
) -> Merged {
    let mut merged = Merged {
        binaries: listed.to_vec(),
        traces: Vec::new(),
        behaviours: BTreeMap::new(),
        closest: closest(&measurements),
        red_when_woven: Vec::new(),
        read_files: read_files(&measurements),
    };
    // Binaries that wrote to the copy, where no one test is yet known to have done it.
    let mut writers = BTreeSet::new();
    for measurement in measurements {
        let behaviour = has_missed_reads.then(|| measurement.behaviour());
        let Measurement { unit, run, sites, varies, was_red_again, .. } = measurement;
        let as_listed = &listed[unit.binary.0];
        let binary = &mut merged.binaries[unit.binary.0];
        match run {
            Run::Whole(measured) => {
                measured.update(health);
                let Measured { binary: as_measured, reds, has_written, .. } = *measured;
                *binary = as_measured;
                binary.facts.is_divisible = is_split(as_listed);
                // Where its tests also run alone, those runs tell which of them vary.
                for test in &mut binary.tests {
                    test.varies = varies;
                }
                if was_red_again {
                    health.add_suspects(binary.tests.iter().map(|test| test.name.clone()));
                }
                if has_written {
                    writers.insert(unit.binary);
                }
                if leave_out(binary, &reds) {
                    merged.traces.push((unit, sites));
                    merged.behaviours.extend(behaviour.map(|it| (unit, it)));
                }
                merged.red_when_woven.extend(reds.into_iter().map(|red| red.test));
            }
            Run::Alone { cost, is_green, writes } => {
                let own_name = unit.test.map(|test| &*as_listed.tests[test.0].own_name);
                let Some(id) = own_name.and_then(|name| binary.index_of(name)) else { continue };
                let test = &mut binary.tests[id.0];
                test.cost = cost;
                test.varies = varies;
                binary.facts.usually_left.extend(writes.left);
                if writes.any {
                    health.mark_exclusive(test.name.clone(), "it writes to the copy");
                    writers.remove(&unit.binary);
                }
                if !is_green {
                    // It needs the tests before it, or it is flaky; more runs will tell which.
                    binary.facts.is_divisible = false;
                }
                if !is_green || was_red_again {
                    health.add_suspects([test.name.clone()]);
                }
                let unit = Unit { test: Some(id), ..unit };
                merged.traces.push((unit, sites));
                merged.behaviours.extend(behaviour.map(|it| (unit, it)));
            }
        }
    }
    for test in writers.into_iter().flat_map(|binary| &merged.binaries[binary.0].tests) {
        health.mark_exclusive(test.name.clone(), "its binary writes to the copy");
    }
    // A red test cannot be left out of the joined run, which is the last.
    merged.binaries.pop_if(|binary| binary.is_side_by_side() && binary.facts.is_narrowed);
    merged
}

/// Takes the red tests out of a binary, and says whether the rest of it can be used. After a
/// crash, or where tests cannot be picked, it cannot.
fn leave_out(binary: &mut TestBinary, reds: &[Kill]) -> bool {
    let is_listed = |red: &Kill| binary.tests.iter().any(|test| test.name == red.test);
    let is_usable = reds.is_empty() || binary.facts.is_divisible && reds.iter().all(is_listed);
    binary.facts.is_narrowed |= !reds.is_empty();
    binary.tests.retain(|test| is_usable && reds.iter().all(|red| red.test != test.name));
    is_usable
}

fn read_files(measurements: &[Measurement]) -> Option<BTreeSet<Utf8PathBuf>> {
    let each: Option<Vec<_>> = measurements.iter().map(|it| it.read_files.as_ref()).collect();
    Some(each?.into_iter().flatten().cloned().collect())
}

fn closest(measurements: &[Measurement]) -> HashMap<SiteId, String> {
    let mut closest = HashMap::new();
    for &(site, operands) in measurements.iter().flat_map(|it| &it.closest) {
        let kept = closest.entry(site).or_insert(operands);
        if operands < *kept {
            *kept = operands;
        }
    }
    closest.into_iter().map(|(site, operands)| (site, spell(operands))).collect()
}

/// Such as `6 > 2`.
pub(super) fn spell(Closest { kind, left, right, .. }: Closest) -> String {
    fn spell<T: PartialOrd + std::fmt::Debug>([left, right]: [T; 2]) -> String {
        let sign = left
            .partial_cmp(&right)
            .map_or("against", |order| ["<", "==", ">"][(order as i8 + 1) as usize]);
        format!("{left:?} {sign} {right:?}")
    }
    let both = [left, right];
    match kind {
        layout::CHARACTER => {
            spell(both.map(|code| char::from_u32(code as u32).unwrap_or_default()))
        }
        layout::FLOAT => spell(both.map(|bits| f64::from_bits(bits as u64))),
        layout::SINGLE => spell(both.map(|bits| f32::from_bits(bits as u32))),
        _ => spell(both),
    }
}
