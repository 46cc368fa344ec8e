//! The woven baseline: each binary whole and each test alone, and what each of them reaches.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::TestName;
use redden_runtime::layout::{Closest, EQUAL, GREATER, LESS, SEEN, UNORDERED};

use super::build::Built;
use crate::baseline::{self, Measured};
use crate::cargo::in_project;
use crate::context::{Context, locked};
use crate::error::Result;
use crate::evidence::Seen;
use crate::map::Mode;
use crate::os::{Access, Watch};
use crate::parallel;
use crate::process::Cost;
use crate::seat::{Manner, Seat, Worker};
use crate::stage::Stage;
use crate::suite::{Batch, Binary, Kind};

/// One test alone, or with `None` a whole binary.
pub(super) type Unit = (usize, Option<usize>);

pub(super) struct Baseline {
    pub(super) binaries: Vec<Binary>,
    /// The slots that each unit reaches, with their marks.
    pub(super) traces: Vec<(Unit, Vec<(u32, u16)>)>,
    pub(super) closest: HashMap<u32, Closest>,
    pub(super) misfits: Vec<TestName>,
    /// `None` if that could not be watched.
    pub(super) read_files: Option<BTreeSet<Utf8PathBuf>>,
}

enum Found {
    Whole(Box<Measured>),
    Alone { cost: Cost, is_green: bool, is_ignored: bool, has_written: bool },
}

pub(super) fn baseline(
    context: &Context<'_>,
    stage: &Stage,
    built: &Built<'_>,
    workers: &mut [Worker],
) -> Result<Baseline> {
    let (root, binaries) = (stage.mirror.root(), &built.binaries[..]);
    let folders: BTreeSet<_> =
        built.weave.texts().filter_map(|(file, _)| Some(root.join(file.parent()?))).collect();
    let watch = Watch::new(folders.into_iter().collect(), Access::Read);
    let read_files = Mutex::new(watch.as_ref().map(|_| BTreeSet::new()));
    let closest = Mutex::new(HashMap::<u32, Closest>::new());

    let is_split = |binary: &Binary| binary.kind == Kind::Libtest && binary.tests.len() > 1;
    let wholes = (0..binaries.len()).filter(|&index| {
        binaries[index].kind != Kind::Libtest || !binaries[index].tests.is_empty()
    });
    let alone = |(index, binary): (usize, &Binary)| {
        (0..binary.tests.len()).map(move |test| (index, Some(test)))
    };
    let tests = binaries.iter().enumerate().filter(|(_, binary)| is_split(binary)).flat_map(alone);
    let units: Vec<Unit> = wholes.map(|index| (index, None)).chain(tests).collect();
    let run = |worker: &mut Worker, &(index, test): &Unit| {
        worker.map.iter_mut().for_each(|map| map.mode = Mode::Probing);
        let locate = &|file: &Utf8Path, line, column| built.weave.original_line(file, line, column);
        let mut seat = Seat { context, stage, binaries, locate, worker };
        let found = match test {
            None => Found::Whole(Box::new(baseline::run_whole(&mut seat, index)?)),
            Some(test) => {
                let ran = seat.run(
                    &Batch::only(index, vec![test]),
                    Manner { is_baseline: true, ..Manner::default() },
                )?;
                // A name that matches nothing also exits with 0.
                let says = |counts| {
                    ran.ended
                        .output
                        .rsplit("test result: ok. ")
                        .next()
                        .is_some_and(|it| it.starts_with(counts))
                };
                let is_green = matches!(ran.seen, Seen::Green) && says("1 passed");
                Found::Alone {
                    cost: ran.ended.cost,
                    is_green,
                    is_ignored: says("0 passed; 0 failed; 1 ignored"),
                    has_written: ran.has_written,
                }
            }
        };
        let hits = worker.map.as_mut().map(|map| map.take_hits()).unwrap_or_default();
        let mut closest = locked(&closest);
        for hit in hits.iter().filter(|hit| {
            hit.marks & SEEN == 0 && hit.marks & (LESS | EQUAL | GREATER | UNORDERED) != 0
        }) {
            let kept = closest.entry(hit.slot).or_insert(hit.closest);
            *kept = if hit.closest < *kept { hit.closest } else { *kept };
        }
        let mut read_files = locked(&read_files);
        match (&mut *read_files, watch.as_ref().and_then(Watch::touched)) {
            (Some(files), Some(touched)) => {
                files.extend(touched.iter().map(|file| in_project(root, file)))
            }
            _ => *read_files = None,
        }
        Ok((found, Vec::from_iter(hits.iter().map(|hit| (hit.slot, hit.marks)))))
    };
    let results = parallel::share(workers, &units, run)?;
    let mut baseline = conclude(context, binaries, units.into_iter().zip(results));
    baseline.closest = std::mem::take(&mut locked(&closest));
    baseline.read_files = locked(&read_files).take();
    // Where reads cannot be watched, only a project that names a Rust file is suspected.
    if baseline.read_files.is_none() && !context.sources_mention(&[".rs\"", "\"src\"", "file!("]) {
        baseline.read_files = Some(BTreeSet::new());
    }
    Ok(baseline)
}

/// Whole runs come first. They drop ignored and red tests, which renumbers the others.
fn conclude(
    context: &Context<'_>,
    listed: &[Binary],
    results: impl Iterator<Item = (Unit, (Found, Vec<(u32, u16)>))>,
) -> Baseline {
    let (mut binaries, mut traces, mut misfits) = (listed.to_vec(), Vec::new(), Vec::new());
    let mut writers = BTreeSet::new();
    for ((index, test), (found, hits)) in results {
        let binary = &mut binaries[index];
        match found {
            Found::Whole(measured) => {
                let Measured { binary: measured, reds, has_written, .. } = *measured;
                *binary = measured;
                binary.traits.is_divisible =
                    listed[index].kind == Kind::Libtest && listed[index].tests.len() > 1;
                writers.extend(has_written.then_some(index));
                // After a crash, or where tests cannot be picked, none of the binary can be used.
                let is_listed = |red: &redden_model::Kill| {
                    binary.tests.iter().any(|case| case.name == red.test)
                };
                let is_usable =
                    reds.is_empty() || binary.traits.is_divisible && reds.iter().all(is_listed);
                binary.traits.is_narrowed |= !reds.is_empty();
                binary
                    .tests
                    .retain(|case| is_usable && !reds.iter().any(|red| red.test == case.name));
                traces.extend(is_usable.then_some(((index, None), hits)));
                misfits.extend(reds.into_iter().map(|red| red.test));
            }
            Found::Alone { cost, is_green, is_ignored, has_written } => {
                let own_name = test.map(|test| &*listed[index].tests[test].own_name);
                let Some(test) = own_name.and_then(|name| binary.index_of(name)) else { continue };
                let case = &mut binary.tests[test];
                case.cost = cost;
                if has_written {
                    context.trust.call_solitary(case.name.clone());
                    writers.remove(&index);
                }
                if !is_green && !is_ignored {
                    // It needs the tests before it, or it is flaky; vetting tells which.
                    binary.traits.is_divisible = false;
                    context.trust.suspect(case.name.clone());
                }
                traces.push(((index, Some(test)), hits));
            }
        }
    }
    for case in writers.into_iter().flat_map(|index| &binaries[index].tests) {
        context.trust.call_solitary(case.name.clone());
    }
    Baseline { binaries, traces, misfits, closest: HashMap::new(), read_files: None }
}
