//! The command line.

use camino::Utf8PathBuf;
use clap::{Args, Parser, Subcommand, ValueEnum};
use redden_model::{AcceptanceKind, Format};
use redden_project::settings::{FailOn, parse_percent, parse_word};

use crate::flags::{Flags, Place};

const EXAMPLES: &str = "\
Examples:
  cargo redden                          audit the crate in this folder
  cargo redden -f src/parse.rs          audit one file
  cargo redden --budget 5m              spend five minutes where they tell most
  cargo redden watch                    judge again after each save
  cargo redden settle                   write the tests that kill the survivors
  cargo redden show 3fa9                the evidence and the patch for one mutant
  cargo redden replay 3fa9              judge its entry again, after you add a test
  cargo redden --ratchet old.json       fail only for survivors that are new
  cargo redden verify --base main       gate a pull request

Exit codes: 0 clean, 1 bad usage, 2 survivors, 3 a gate blocked, 4 red before any mutant,
5 not clean but no survivor, 70 a bug in redden, 130 interrupted.";

/// Breaks your code on purpose, and reports which breaks the tests notice.
#[derive(Parser)]
#[command(name = "cargo-redden", bin_name = "cargo redden", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, disable_version_flag = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    // No `-V`: in a script for cargo-mutants that is `--unviable`, and must not end the run.
    /// Print the version
    #[arg(long, action = clap::ArgAction::Version)]
    version: (),
    #[command(flatten)]
    pub(crate) run: Run,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Judge every mutant (the default)
    Run(Run),
    /// List the mutants, and judge none
    List(List),
    /// Describe the mutators
    Mutators {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Print the evidence for one mutant of the last report, and its patch
    Show {
        /// A mutant's id, or a unique start of one
        id: String,
        /// Print only the patch
        #[arg(long)]
        patch: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Judge mutants again, each with its entry: exit 0 if those named are killed, 2 if any survives
    Replay(Replay),
    /// Write the test that kills each survivor, or show that its code is the same
    Settle(Settle),
    /// Let a survivor stand, with a reason, in redden-accepted.toml
    Accept(Accept),
    /// Gate a change: what did it put at risk, and do the tests pin that?
    Verify {
        /// The branch or commit that the change will be merged into [default with --staged: HEAD]
        #[arg(long, value_name = "REV", required_unless_present = "staged")]
        base: Option<String>,
        /// Judge what git's index holds, as a pre-commit hook should
        #[arg(long)]
        staged: bool,
        /// Do not look for an input that tells the old code from the new
        #[arg(long)]
        no_search: bool,
        #[command(flatten)]
        gate: Gate,
    },
    /// Show a function's markers, the tests that reach it, and its verdicts
    Inspect {
        /// Such as `confirm` or `Show::confirm`
        symbol: String,
        #[command(flatten)]
        flags: Flags,
    },
    /// Gate the tests: name those that assert nothing or are green for the wrong reason
    Tests(Gate),
    /// Gate your own mutations, each of which must turn a test red with a given text
    Cases {
        /// [default: redden-cases.toml in the project's root]
        #[arg(id = "cases", value_name = "FILE")]
        file: Option<Utf8PathBuf>,
        #[command(flatten)]
        gate: Gate,
    },
    /// Gate a specification: is each requirement cited by a test that pins it?
    Spec {
        /// Markdown files that define requirement ids
        #[arg(required = true, value_name = "FILE")]
        files: Vec<Utf8PathBuf>,
        #[command(flatten)]
        gate: Gate,
    },
    /// Print the last report in any format, without building
    Report(Print),
    /// Put the results of shards together
    Merge {
        /// The shards' result folders
        #[arg(required = true, value_name = "DIR")]
        shards: Vec<Utf8PathBuf>,
        /// Fail only for survivors that this earlier report does not have
        #[arg(long, value_name = "OLD_REPORT")]
        ratchet: Option<Utf8PathBuf>,
        /// Pass with survivors, if the score is at least this
        #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
        min_score: Option<f64>,
        #[command(flatten)]
        place: Place,
    },
    /// Serve a coding agent over the Model Context Protocol, on standard input and output
    Mcp(Flags),
    /// Judge after each save, and print what has changed
    Watch(Flags),
    /// Serve an editor over the Language Server Protocol, on standard input and output
    Lsp(Flags),
    /// Check the toolchain, the baseline, the protection and the cache
    Doctor(Flags),
    /// Write a redden.toml to start from
    Init(Place),
    /// Empty the per-user cache of builds and verdicts
    Clean(Place),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Run {
    /// Fail only for survivors that this earlier report does not have
    #[arg(long, value_name = "OLD_REPORT")]
    pub(crate) ratchet: Option<Utf8PathBuf>,
    /// Pass with survivors, if the score is at least this
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    pub(crate) min_score: Option<f64>,
    /// Print the results in this format of `report`, such as short
    #[arg(long, default_value = "terminal", hide_default_value = true)]
    pub(crate) format: Format,
    // cargo-mutants lists with flags, and its users' scripts may go on doing so.
    #[arg(long, hide = true)]
    pub(crate) list: bool,
    #[arg(long, hide = true)]
    pub(crate) list_files: bool,
    #[arg(long, hide = true)]
    pub(crate) json: bool,
    #[arg(long, hide = true)]
    pub(crate) diff: bool,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Args)]
pub(crate) struct Gate {
    /// The mildest verdict that exits 3 [default: block]
    #[arg(long, value_name = "block|warn|none", value_parser = parse_word::<FailOn>)]
    pub(crate) fail_on: Option<FailOn>,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Args)]
pub(crate) struct List {
    /// Print a JSON array
    #[arg(long)]
    pub(crate) json: bool,
    /// Print each mutant's patch
    #[arg(long)]
    pub(crate) diff: bool,
    /// List the files that would be mutated
    #[arg(long)]
    pub(crate) files: bool,
    /// Put each mutant's id before its name
    #[arg(long)]
    pub(crate) ids: bool,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Args)]
pub(crate) struct Replay {
    /// Each mutant's id, or a unique start of one
    #[arg(value_name = "ID", required_unless_present = "survivors")]
    pub(crate) ids: Vec<String>,
    /// Every survivor that nobody has accepted, or those that -f and -F select
    #[arg(long)]
    pub(crate) survivors: bool,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Args)]
pub(crate) struct Print {
    /// The standing results: the latest verdict of every mutant, whichever command gave it
    #[arg(long)]
    pub(crate) all: bool,
    /// terminal, short, json, html, markdown, github, sarif, junit, stryker or badge
    #[arg(long, default_value = "terminal")]
    pub(crate) format: Format,
    /// Only the first N entries of survivors [default: 10 in a terminal, otherwise all]
    #[arg(long, value_name = "N|all", value_parser = parse_top)]
    pub(crate) top: Option<usize>,
    /// Only entries with a survivor in a file that matches
    #[arg(short, long, value_name = "GLOB")]
    pub(crate) file: Vec<String>,
    /// Print the JSON Schema of report.json instead
    #[arg(long)]
    pub(crate) schema: bool,
    #[command(flatten)]
    pub(crate) place: Place,
}

/// Reads the value of `--top`, where `all` is no limit.
fn parse_top(text: &str) -> Result<usize, &'static str> {
    match text.parse() {
        Ok(count @ 1..) => Ok(count),
        _ if text.eq_ignore_ascii_case("all") => Ok(usize::MAX),
        _ => Err("give a number from 1, or `all`"),
    }
}

#[derive(Args)]
pub(crate) struct Settle {
    /// Only these survivors, each by its id or a unique start of one
    #[arg(value_name = "ID")]
    pub(crate) ids: Vec<String>,
    /// Print a JSON array
    #[arg(long)]
    pub(crate) json: bool,
    /// Search N times as long
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub(crate) effort: u32,
    /// Call no function whose path matches
    #[arg(long, value_name = "RE")]
    pub(crate) never_call: Vec<String>,
    /// Call functions with junk even where they cannot be kept from your files and the network
    #[arg(long)]
    pub(crate) allow_unconfined: bool,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Args)]
pub(crate) struct Accept {
    /// Each mutant's id, or a unique start of one
    #[arg(value_name = "ID", required_unless_present_any = ["file", "re", "function", "renew", "prune"])]
    pub(crate) ids: Vec<String>,
    /// Also the other survivors of their entries
    #[arg(long, requires = "ids")]
    pub(crate) entry: bool,
    /// In place of ids, every survivor of this function. -f and -F also select survivors
    #[arg(long, value_name = "NAME", conflicts_with = "ids")]
    pub(crate) function: Vec<String>,
    /// Accept again, for the same reasons, the survivors whose acceptances have lapsed
    #[arg(long, conflicts_with_all = ["ids", "function", "reason", "same_code", "kind", "guard"])]
    pub(crate) renew: bool,
    /// Take out the acceptances of mutants that are gone or killed
    #[arg(long, conflicts_with_all = ["ids", "function", "reason", "same_code", "kind", "guard", "renew", "file", "re"])]
    pub(crate) prune: bool,
    /// Why they may survive
    #[arg(long, required_unless_present_any = ["same_code", "renew", "prune"])]
    pub(crate) reason: Option<String>,
    /// The reason is that they compile to the original's code, which every audit then checks
    #[arg(long, conflicts_with_all = ["reason", "kind", "guard"])]
    pub(crate) same_code: bool,
    /// The first two kinds need --guard
    #[arg(long, value_enum, default_value = "known-gap", ignore_case = true)]
    pub(crate) kind: Kind,
    /// A green test that protects the reason why the mutant can do no harm
    #[arg(long, value_name = "TEST")]
    pub(crate) guard: Option<String>,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Kind {
    Equivalent,
    #[value(alias = "defense-in-depth")]
    DefenceInDepth,
    KnownGap,
}

impl From<Kind> for AcceptanceKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Equivalent => Self::Equivalent,
            Kind::DefenceInDepth => Self::DefenceInDepth,
            Kind::KnownGap => Self::KnownGap,
        }
    }
}
