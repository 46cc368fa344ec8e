//! Each command: a call into the audit, and what is printed of the answer.

use camino::{Utf8Path, Utf8PathBuf};
use clap::CommandFactory;
use indicatif::HumanBytes;
use redden_audit::{AcceptRequest, Error, Results, Status, read_report};
use redden_model::{Event, Report};
use redden_project::settings::FailOn;
use redden_report::visible;

use crate::args::{Accept, Cli, Command, Gate, List, Run};
use crate::console::{emit, say};
use crate::exit::Exit;
use crate::flags::Place;
use crate::invocation::Invocation;
use crate::{doctor, invocation, listing, mcp, settle, survivors, verify};

pub(crate) fn dispatch(cli: Cli) -> Result<Exit, Error> {
    match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(Run { list, list_files, json, diff, flags, .. }) if list || list_files => {
            listing::mutants(&List { json, diff, files: list_files, ids: false, flags })?;
        }
        Command::Run(run) => return self::run(&run),
        Command::List(list) => listing::mutants(&list)?,
        Command::Mutators { json, flags } => listing::mutators(&flags, json)?,
        Command::Show { id, patch, place } => survivors::show(&id, patch, &place)?,
        Command::Replay(arguments) => return survivors::replay(arguments),
        Command::Settle(arguments) => return settle::run(arguments),
        Command::Accept(arguments) => accept(arguments)?,
        Command::Verify { base, staged, no_search, gate } => {
            let work = |mut invocation: Invocation<'_>| {
                prepare_gate(&gate, &mut invocation);
                let request = verify::request(base, staged, !no_search);
                invocation.publish(|audit, results| verify::run(audit, results, &request))
            };
            if staged {
                return invocation::with_staged(&gate.flags, work);
            }
            return invocation::with(&gate.flags, false, work);
        }
        Command::Tests(gate) => {
            return self::gate(&gate, |it| it.publish(|audit, _| audit.weak_tests()));
        }
        Command::Cases { file, gate } => {
            return self::gate(&gate, |it| it.publish(|audit, _| audit.cases(file.as_deref())));
        }
        Command::Spec { files, gate } => {
            return self::gate(&gate, |it| it.publish(|audit, _| audit.spec(&files)));
        }
        Command::Inspect { symbol, flags } => {
            return invocation::with(&flags, false, |mut invocation| {
                invocation.audit.widen_to_workspace();
                invocation.publish(|audit, _| audit.inspect(&symbol))
            });
        }
        Command::Report(print) if print.schema => emit(&Report::json_schema()),
        Command::Report(print) => survivors::report(&print)?,
        Command::Merge { shards, ratchet, min_score, place } => {
            return merge(&shards, ratchet.as_deref(), min_score, &place);
        }
        Command::Mcp(flags) => mcp::serve(flags)?,
        Command::Doctor(flags) => doctor::examine(&flags)?,
        Command::Init(place) => {
            redden_runner::catch_interrupts()?;
            redden_runner::remove_leftovers();
            let tell = |event: Event<'_>| {
                if let Event::Note(note) = event {
                    note.lines().for_each(|line| say(&visible(&format!("{line}\n"))));
                }
            };
            say(&visible(&format!("Wrote {}.\n", redden_audit::init(place.start(), &tell)?)))
        }
        Command::Clean(_) => {
            say(&format!("Freed {}.\n", HumanBytes(redden_runner::clean_cache()?)))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cargo-redden", &mut script);
            emit(&String::from_utf8_lossy(&script));
        }
    }
    Ok(Exit::Clean)
}

fn run(run: &Run) -> Result<Exit, Error> {
    if run.json || run.diff {
        return Err(Error::Usage(
            "--json and --diff go with `list`; a run writes its JSON to report.json".into(),
        ));
    }
    let earlier = run.ratchet.as_deref().map(read_report).transpose()?;
    invocation::with(&run.flags, earlier.is_none(), |mut invocation| {
        let (least, mut status) =
            (run.min_score.or(invocation.audit.settings.min_score), Status::Unclear);
        let (results, report) = invocation.record(|audit, _| {
            let mut report = audit.run()?;
            if let Some(earlier) = &earlier {
                audit.ratchet(&mut report, earlier);
            }
            status = hold_to_score(&mut report, least);
            Ok(report)
        })?;
        invocation::show(&results, &report);
        Ok(status.into())
    })
}

/// How a run ends. With a least score, the report says whether it was met.
fn hold_to_score(report: &mut Report, least: Option<f64>) -> Status {
    let Some(least) = least else { return Status::of(report, FailOn::Block) };
    let (status, line) = Status::with_least_score(report, least);
    report.notes.extend(line);
    status
}

fn gate(
    gate: &Gate,
    work: impl FnOnce(&mut Invocation<'_>) -> Result<Exit, Error>,
) -> Result<Exit, Error> {
    invocation::with(&gate.flags, false, |mut invocation| {
        prepare_gate(gate, &mut invocation);
        work(&mut invocation)
    })
}

fn prepare_gate(gate: &Gate, invocation: &mut Invocation<'_>) {
    let settings = &mut invocation.audit.settings;
    settings.fail_on = gate.fail_on.unwrap_or(settings.fail_on);
    invocation.audit.widen_to_workspace();
}

fn accept(Accept { ids, reason, same_code, kind, guard, flags }: Accept) -> Result<(), Error> {
    invocation::with(&flags, false, |invocation| {
        redden_runner::catch_interrupts()?;
        let (audit, last) = (&invocation.audit, invocation.last_report()?);
        let request =
            AcceptRequest { kind: kind.into(), reason: reason.unwrap_or_default(), guard };
        let (mutants, file) = match same_code {
            true => audit.accept_same_code(&ids, last.as_ref())?,
            false => audit.accept(&ids, last.as_ref(), request)?,
        };
        invocation.progress.finish();
        for mutant in mutants {
            say(&visible(&format!("Accepted {} ({}) in {file}.\n", mutant.id, mutant.name)));
        }
        Ok(())
    })
}

fn merge(
    shards: &[Utf8PathBuf],
    earlier: Option<&Utf8Path>,
    least: Option<f64>,
    place: &Place,
) -> Result<Exit, Error> {
    let (mut report, timings) = redden_audit::merge(shards)?;
    if let Some(earlier) = earlier {
        let is_whole = report.complete;
        redden_audit::ratchet(&mut report, &read_report(earlier)?, |_| is_whole);
    }
    let status = hold_to_score(&mut report, least);
    let results = Results::create(invocation::output(place)?)?;
    invocation::write(&results, &report, Some(timings))?;
    invocation::show(&results, &report);
    Ok(status.into())
}
