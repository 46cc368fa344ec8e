//! Flags of cargo-mutants, taken so that its users' scripts go on working, and kept out of `--help`.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use redden_audit::Settings;

/// Flags with no meaning here, and why. Each is written as in a usage line.
const UNUSED: [(&[&str], &str); 11] = [
    (&["--iterate"], "every run reuses the verdicts that still hold"),
    (&["--in-place"], "redden never changes your sources"),
    (&["--shuffle", "--no-shuffle"], "the order is always the same"),
    (&["--baseline WHEN"], "the baseline tells which tests reach each mutant"),
    (&["--cap-lints BOOL"], "lints are always capped"),
    (&["--sharding HOW"], "a mutant's shard goes by its id"),
    (&["--annotations WHEN"], "`cargo redden report --format github` prints them"),
    (&["--jobserver BOOL", "--jobserver-tasks N"], "-j bounds the builds too"),
    (
        &["--timeout-multiplier N", "--build-timeout N", "--build-timeout-multiplier N"],
        "limits come from the baseline, or from --timeout and --min-timeout",
    ),
    (
        &[
            "--copy-target BOOL",
            "--no-copy-target",
            "--copy-vcs BOOL",
            "--gitignore BOOL",
            "--leak-dirs",
        ],
        "the copy holds everything except build output, and stays in the cache",
    ),
    (
        &[
            "-v --caught",
            "-V --unviable",
            "--all-logs",
            "--no-times",
            "--colors WHEN",
            "--line-col BOOL",
            "-L --level LEVEL",
        ],
        "index.html shows every verdict, and NO_COLOR turns colour off",
    ),
];

#[derive(Args)]
pub(crate) struct Foreign {
    #[arg(long, hide = true, value_delimiter = ',')]
    skip_calls: Vec<String>,
    #[arg(long, hide = true)]
    skip_calls_defaults: Option<bool>,
    #[arg(long, hide = true)]
    error: Vec<String>,
    #[arg(long, hide = true, allow_hyphen_values = true)]
    cargo_test_arg: Vec<String>,
    #[arg(long, hide = true)]
    mutants_out: bool,
    #[command(flatten)]
    pub(crate) unused: Unused,
}

impl Foreign {
    pub(crate) fn override_settings(&self, settings: &mut Settings) {
        let catalog = &mut settings.catalog;
        catalog.skip_calls.extend(self.skip_calls.iter().cloned());
        catalog.skip_calls_defaults =
            self.skip_calls_defaults.unwrap_or(catalog.skip_calls_defaults);
        catalog.error_values.extend(self.error.iter().cloned());
        settings.test_args.splice(..0, self.cargo_test_arg.iter().cloned());
        settings.mutants_out |= self.mutants_out;
    }
}

pub(crate) struct Unused {
    /// A line for each flag that was given.
    pub(crate) notes: Vec<String>,
}

fn unused_flags() -> impl Iterator<Item = (Arg, &'static str)> {
    let flag = |usage: &'static str| {
        let bare = Arg::default().hide(true).action(ArgAction::Count);
        usage.split(' ').fold(bare, |flag, word| match word.strip_prefix("--") {
            Some(long) => flag.id(long).long(long),
            None if word.starts_with('-') => flag.short(word.chars().nth(1)),
            None => flag.action(ArgAction::Append).value_name(word),
        })
    };
    UNUSED.iter().flat_map(move |&(usages, why)| usages.iter().map(move |it| (flag(it), why)))
}

impl Args for Unused {
    fn augment_args(command: Command) -> Command {
        command.args(unused_flags().map(|(flag, _)| flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Unused {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_given = |flag: &Arg| {
            matches.value_source(flag.get_id().as_str())
                == Some(clap::parser::ValueSource::CommandLine)
        };
        let given = unused_flags().filter(|(flag, _)| is_given(flag));
        Ok(Self {
            notes: given
                .map(|(flag, why)| format!("--{} is not used: {why}", flag.get_id()))
                .collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|unused| *self = unused)
    }
}
