//! Each command: a call into the audit, and what is printed of the answer.

use clap::CommandFactory;
use indicatif::HumanBytes;
use redden_audit::{Error, Invocation, Location, Published, Status, Workspace, read_report};
use redden_model::{Event, Format, Report};
use redden_project::settings::FailOn;
use redden_report::terminal::{Screen, brief_screen, last_screen};
use redden_report::visible;

use crate::args::{Cli, Command, Gate, List, Run};
use crate::console::{emit, say};
use crate::invocation::{Opened, Watch};
use crate::{accept, doctor, invocation, listing, lsp, mcp, settle, survivors, watch};

pub(crate) fn dispatch(cli: Cli) -> Result<Status, Error> {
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
        Command::Accept(arguments) => accept::run(arguments)?,
        Command::Verify { base, staged, no_search, gate: Gate { fail_on, flags } } => {
            let location = Location { is_staged: staged, ..flags.place.location() };
            let opened = Opened::open_at(location, &flags)?;
            return gate(&opened, fail_on, brief_screen, |workspace, invocation| {
                workspace.verify(invocation, base, !no_search)
            });
        }
        Command::Tests(Gate { fail_on, flags }) => {
            return gate(&Opened::open(&flags)?, fail_on, last_screen, Workspace::weak_tests);
        }
        Command::Cases { file, gate: Gate { fail_on, flags } } => {
            return gate(&Opened::open(&flags)?, fail_on, last_screen, |workspace, invocation| {
                workspace.cases(invocation, file.as_deref())
            });
        }
        Command::Spec { files, gate: Gate { fail_on, flags } } => {
            return gate(&Opened::open(&flags)?, fail_on, last_screen, |workspace, invocation| {
                workspace.spec(invocation, &files)
            });
        }
        Command::Inspect { symbol, flags } => {
            return gate(&Opened::open(&flags)?, None, last_screen, |workspace, invocation| {
                workspace.inspect(invocation, &symbol)
            });
        }
        Command::Report(print) if print.schema => emit(&Report::json_schema()),
        Command::Report(print) => survivors::report(&print)?,
        Command::Merge { shards, ratchet, min_score, place } => {
            let earlier = ratchet.as_deref().map(read_report).transpose()?;
            let output = invocation::output(&place)?;
            let merged =
                redden_audit::merge_shards(&shards, earlier.as_ref(), min_score, output.clone())?;
            return Ok(invocation::show(&output, &merged, last_screen));
        }
        Command::Mcp(flags) => mcp::serve(flags)?,
        Command::Watch(flags) => watch::run(&flags)?,
        Command::Lsp(flags) => lsp::serve(&flags)?,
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
    Ok(Status::Clean)
}

fn run(run: &Run) -> Result<Status, Error> {
    if run.json || run.diff {
        return Err(Error::Usage(
            "--json and --diff go with `list`; a run writes its JSON to report.json".into(),
        ));
    }
    let earlier = run.ratchet.as_deref().map(read_report).transpose()?;
    let opened = Opened::open(&run.flags)?;
    let is_for_a_person = run.format == Format::Terminal;
    let watch = Watch { shows_survivors: is_for_a_person && earlier.is_none(), ..Watch::default() };
    let published = opened.invoke(watch, |workspace, mut invocation| {
        invocation.settings.min_score = run.min_score.or(invocation.settings.min_score);
        workspace.run(invocation, earlier.as_ref())
    })?;
    if !is_for_a_person {
        emit(&redden_report::render(&published.report, run.format));
        return Ok(published.status);
    }
    Ok(invocation::show(&opened.workspace.output(), &published, last_screen))
}

fn gate(
    opened: &Opened<'_>,
    fail_on: Option<FailOn>,
    screen: fn(&Report) -> Screen,
    command: impl FnOnce(&Workspace, Invocation<'_>) -> Result<Published, Error>,
) -> Result<Status, Error> {
    let published = opened.invoke(Watch::default(), |workspace, mut invocation| {
        invocation.settings.fail_on = fail_on.unwrap_or(invocation.settings.fail_on);
        command(workspace, invocation)
    })?;
    Ok(invocation::show(&opened.workspace.output(), &published, screen))
}
