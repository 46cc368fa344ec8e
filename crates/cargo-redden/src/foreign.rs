//! Flags of cargo-mutants, taken so that its users' scripts go on working, and kept out of `--help`.

use clap::Args;
use redden_audit::Settings;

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

    #[arg(long, hide = true)]
    iterate: bool,
    #[arg(long, hide = true)]
    in_place: bool,
    #[arg(long, hide = true, alias = "shuffle")]
    no_shuffle: bool,
    #[arg(long, hide = true)]
    baseline: Option<String>,
    #[arg(long, hide = true, aliases = ["minimum-test-timeout", "build-timeout", "build-timeout-multiplier"])]
    timeout_multiplier: Vec<String>,
    #[arg(short = 'v', long, hide = true, alias = "unviable")]
    caught: bool,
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

    /// A line for each flag that was given and has no meaning here.
    pub(crate) fn notes(&self) -> impl Iterator<Item = &'static str> {
        let notes = [
            (
                self.iterate,
                "--iterate is not needed: every run reuses the verdicts that still hold",
            ),
            (self.in_place, "--in-place is not used: redden never changes your sources"),
            (
                self.no_shuffle,
                "--shuffle and --no-shuffle are not used: the order is always the same",
            ),
            (
                self.baseline.is_some(),
                "--baseline is not used: the baseline tells which tests reach each mutant",
            ),
            (
                !self.timeout_multiplier.is_empty(),
                "limits come from the baseline, or from --timeout alone",
            ),
            (self.caught, "--caught and --unviable are not used: index.html shows every verdict"),
        ];
        notes.into_iter().filter_map(|(is_given, note)| is_given.then_some(note))
    }
}
