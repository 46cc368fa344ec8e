//! `cargo redden`: arguments, wiring and printing. It decides nothing about a mutant.

mod accept;
mod activity;
mod args;
mod commands;
mod console;
mod doctor;
mod flags;
mod foreign;
mod invocation;
mod listing;
mod live;
mod log;
mod lsp;
mod mcp;
mod progress;
mod settle;
mod survivors;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use redden_audit::Status;

fn main() -> ExitCode {
    if let Some(code) = redden_runner::serve_if_helper() {
        return code;
    }
    let exit = std::panic::catch_unwind(run).unwrap_or_else(|_| {
        console::error(
            "that is a bug in redden, not in your project; `--engine plain` may get round it",
        );
        Status::Bug
    });
    ExitCode::from(if redden_runner::interrupted() { Status::Interrupted } else { exit } as u8)
}

fn run() -> Status {
    if let Err(message) = log::start() {
        console::error(&message);
        return Status::Usage;
    }
    let mut words: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's own name first.
    if words.get(1).is_some_and(|word| word == "redden") {
        words.remove(1);
    }
    match args::Cli::try_parse_from(words) {
        Ok(cli) => commands::dispatch(cli).unwrap_or_else(|error| {
            console::error(&error.to_string());
            Status::from(&error)
        }),
        Err(refusal) => {
            let _ = refusal.print();
            if refusal.use_stderr() { Status::Usage } else { Status::Clean }
        }
    }
}
