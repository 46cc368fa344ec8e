//! Runs a binary whole with no mutant, and tells a red test from a flaky one.

use std::collections::BTreeMap;

use redden_model::{Kill, TestName};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::evidence::Seen;
use crate::libtest;
use crate::process::{End, Launcher, Limits, Setup};
use crate::seat::{Manner, Ran, Seat};
use crate::stage::Stage;
use crate::suite::{Batch, Binary, Case, Kind};

const SHOWN_LINES: usize = 40;

/// A binary as the baseline leaves it, and the tests that were red in every run.
pub(crate) struct Measured {
    pub(crate) binary: Binary,
    pub(crate) reds: Vec<Kill>,
    pub(crate) output: String,
    pub(crate) has_written: bool,
}

/// How many runs of this length fit in the time, within bounds.
pub(crate) fn repeats(seconds: f64, each: f64, bounds: std::ops::RangeInclusive<usize>) -> usize {
    ((seconds / each.max(1e-4)) as usize).clamp(*bounds.start(), *bounds.end())
}

pub(crate) fn run_whole(seat: &mut Seat<'_>, index: usize) -> Result<Measured> {
    let (mut binary, whole) = (seat.binaries[index].clone(), Batch::whole(index));
    let manner = Manner { is_baseline: true, ..Manner::default() };
    let Ran { seen, ended, has_written } = seat.run(&whole, manner)?;
    binary.traits.cost = ended.cost;
    let first = reds_of(seen);
    let mut always = first.clone();
    if !first.is_empty() {
        let mut again = |binary: &Binary| {
            let ran = seat.run_in(binary, &whole, Manner { is_solitary: true, ..manner })?;
            Ok::<_, Error>((reds_of(ran.seen), ran.ended.cost))
        };
        let count = repeats(2.0, ended.cost.seconds(), 1..=16);
        let runs = (0..count).map(|_| again(&binary)).collect::<Result<Vec<_>>>()?;
        always.retain(|test, _| runs.iter().all(|(reds, _)| reds.contains_key(test)));
        if !always.is_empty() && binary.kind == Kind::Libtest {
            let mut threaded = binary.clone();
            threaded.traits.needs_threads = true;
            if again(&threaded)?.0.is_empty() && again(&threaded)?.0.is_empty() {
                return Ok(Measured {
                    binary: threaded,
                    reds: Vec::new(),
                    output: ended.output,
                    has_written,
                });
            }
        }
        let trust = &seat.context.trust;
        first.keys().for_each(|test| _ = trust.call_solitary(test.clone()));
        for (reds, cost) in runs {
            binary.traits.cost.cpu = binary.traits.cost.cpu.max(cost.cpu);
            binary.traits.cost.steps = binary.traits.cost.steps.max(cost.steps);
            let sometimes = reds.into_values().filter(|red| !always.contains_key(&red.test));
            sometimes.for_each(|red| trust.call_flaky(red));
        }
    }
    let output = ended.output;
    binary.traits.cries_wolf = first.is_empty() && output.contains(libtest::FAILED);
    match binary.kind {
        Kind::Libtest => {
            let ignored: std::collections::HashSet<_> =
                libtest::with_result(&output, "ignored").collect();
            binary.tests.retain(|case| !ignored.contains(&*case.own_name));
        }
        Kind::Doctests => {
            let run = libtest::with_result(&output, "ok").filter(|name| name.ends_with(')'));
            binary.tests = run.map(Case::new).collect();
            binary.tests.sort_by(|a, b| a.own_name.cmp(&b.own_name));
        }
        Kind::Opaque | Kind::Doctest { .. } => {}
    }
    Ok(Measured { binary, reds: always.into_values().collect(), output, has_written })
}

fn reds_of(seen: Seen) -> BTreeMap<TestName, Kill> {
    seen.into_reds().into_iter().map(|red| (red.kill.test.clone(), red.kill)).collect()
}

/// The error for tests that are red on a plain build. They are tried once without confinement,
/// which is what `cargo test` does, to tell the user if that is the cause.
pub(crate) fn refusal(context: &Context<'_>, stage: &Stage, measured: &Measured) -> Result<Error> {
    let Measured { binary, reds, output, .. } = measured;
    let names: Vec<_> = reds.iter().map(|red| format!("`{}`", red.test)).collect();
    let names = if names.len() > 5 {
        format!("{} and {} more", names[..5].join(", "), names.len() - 5)
    } else {
        names.join(", ")
    };
    let failures = libtest::failures(output);
    let printed = failures.first().map_or(output.as_str(), |(_, printed)| printed).trim();
    let printed =
        printed.replace(stage.mirror.root().as_str(), context.job.project.origin.as_str());
    let lines: Vec<_> = printed.lines().collect();
    let shown = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
    let free =
        Launcher::start(&Setup::default())?.run(&binary.launch_of(None), &Limits::default())?;
    stage.restore()?;
    let remedy = match free.end {
        End::Exit(0) => {
            "It is green when it may write anywhere. Tests may write only to their copy of the project \
             and to $TMPDIR; name other folders in redden.toml, as in `writable = [\"/var/cache/app\"]`."
        }
        _ => {
            "A red test cannot judge a mutant. \
             Make `cargo test` pass, or leave the test out with `-- --skip NAME`."
        }
    };
    Ok(Error::Red(format!(
        "{names} ({}) failed before any mutant was applied:\n\n{shown}\n\n{remedy}",
        binary.target
    )))
}
