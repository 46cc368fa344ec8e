//! The flags that every auditing command takes, and how they override the settings.

use std::num::NonZeroUsize;

use camino::Utf8PathBuf;
use clap::Args;
use redden_audit::{Filters, Location, Settings, SettingsFile, ShardChoice};
use redden_model::{Recheck, TestTool};
use redden_project::settings::{Bytes, Engine, Floor, Time, parse_word};

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub(crate) struct Place {
    /// Any folder of the project
    #[arg(short, long, default_value = ".")]
    dir: Utf8PathBuf,
    /// The folder of results [default: redden.out in the project's root]
    #[arg(short, long, value_name = "OUT", env = "CARGO_MUTANTS_OUTPUT", hide_env = true)]
    pub(crate) output: Option<Utf8PathBuf>,
    /// Read this file in place of redden.toml
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    config: Option<Utf8PathBuf>,
    /// Read no settings file
    #[arg(long, conflicts_with = "config", hide_short_help = true)]
    no_config: bool,
    #[arg(long, hide = true, conflicts_with = "dir")]
    manifest_path: Option<Utf8PathBuf>,
}

impl Place {
    pub(crate) fn start(&self) -> &Utf8PathBuf {
        self.manifest_path.as_ref().unwrap_or(&self.dir)
    }

    pub(crate) fn location(&self) -> Location {
        Location {
            folder: self.start().clone(),
            settings_file: match &self.config {
                _ if self.no_config => SettingsFile::None,
                Some(file) => SettingsFile::Named(file.clone()),
                None => SettingsFile::Found,
            },
            output: self.output.clone(),
            is_staged: false,
        }
    }
}

#[derive(Args)]
pub(crate) struct Flags {
    #[command(flatten)]
    pub(crate) place: Place,
    #[command(flatten)]
    pub(crate) choice: Choice,
    #[command(flatten)]
    pub(crate) bounds: Bounds,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    pub(crate) foreign: crate::foreign::Foreign,
}

#[derive(Args)]
#[command(next_help_heading = "What is mutated")]
pub(crate) struct Choice {
    /// Only these packages
    #[arg(short, long, value_name = "PKG", value_delimiter = ',')]
    package: Vec<String>,
    /// Every member of the workspace
    #[arg(long)]
    workspace: bool,
    /// Only files that match, or some lines of them, as in src/a.rs:10-20
    #[arg(short, long, value_name = "GLOB")]
    pub(crate) file: Vec<String>,
    /// No files that match
    #[arg(short, long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Only mutants whose names match
    #[arg(short = 'F', long, value_name = "RE", aliases = ["regex", "examine-re", "examine-regex"])]
    re: Vec<String>,
    /// No mutants whose names match
    #[arg(short = 'E', long, value_name = "RE", alias = "exclude-regex")]
    exclude_re: Vec<String>,
    /// Sets (classic, default, all), names, and -name to leave one out
    #[arg(long, value_name = "SELECTORS", allow_hyphen_values = true)]
    mutators: Vec<String>,
    /// Only mutants on the lines that this diff touches
    #[arg(short = 'D', long, value_name = "FILE", hide_short_help = true)]
    pub(crate) in_diff: Option<Utf8PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Bounds")]
pub(crate) struct Bounds {
    /// Try only N mutants, drawn at random
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Try at most N mutants of each file
    #[arg(long, value_name = "N")]
    per_file: Option<NonZeroUsize>,
    /// Draw another sample
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start no mutant after this long, such as 5m
    #[arg(long, value_name = "TIME")]
    budget: Option<Time>,
    /// Judge part K of N, from 0; or `auto` under Slurm, Kubernetes or GitLab
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub(crate) shard: Option<ShardChoice>,
    /// Balance the shards by the timings.json of an earlier run
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub(crate) timings: Option<Utf8PathBuf>,
    /// Reuse no earlier verdict
    #[arg(long)]
    pub(crate) fresh: bool,
    /// Redo N rounds of verdicts with plain edits; 0 is off [default for `run`: some survivors]
    #[arg(long, value_name = "N|all")]
    pub(crate) recheck: Option<Recheck>,
}

#[derive(Args)]
#[command(next_help_heading = "Building and testing")]
struct Build {
    /// How many mutants are judged at once [default: one for each core]
    #[arg(short, long, value_name = "N", env = "CARGO_MUTANTS_JOBS", hide_env = true)]
    jobs: Option<usize>,
    /// woven builds once for all mutants; plain builds once for each
    #[arg(long, value_name = "woven|plain", value_parser = parse_word::<Engine>)]
    engine: Option<Engine>,
    /// Features to turn on
    #[arg(long)]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Turn off the default features
    #[arg(long)]
    no_default_features: bool,
    /// The cargo profile to build with
    #[arg(long, value_name = "P")]
    profile: Option<String>,
    /// Whose way of running tests to follow
    #[arg(long, value_name = "cargo|nextest", value_parser = parse_word::<TestTool>, hide_short_help = true)]
    test_tool: Option<TestTool>,
    /// Count only the tests of these packages
    #[arg(long, value_name = "PKG", hide_short_help = true)]
    test_package: Vec<String>,
    /// Count the tests of every member, or with `false` of the mutated packages alone
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    #[arg(hide_short_help = true)]
    test_workspace: Option<bool>,
    /// One more argument for cargo
    #[arg(
        short = 'C',
        long,
        value_name = "ARG",
        allow_hyphen_values = true,
        hide_short_help = true
    )]
    cargo_arg: Vec<String>,
    /// Call a test hung after this long, in place of limits from the baseline
    #[arg(short, long, value_name = "TIME", hide_short_help = true)]
    timeout: Option<Floor>,
    /// Give each test at least this long before it is called hung
    #[arg(long, value_name = "TIME", alias = "minimum-test-timeout", hide_short_help = true)]
    #[arg(env = "CARGO_MUTANTS_MINIMUM_TEST_TIMEOUT", hide_env = true)]
    min_timeout: Option<Floor>,
    /// The most memory for one test process, such as 2GiB
    #[arg(long, value_name = "SIZE", hide_short_help = true)]
    memory_limit: Option<Bytes>,
    /// The most that one run of tests may write to the disk, such as 4GiB
    #[arg(long, value_name = "SIZE", hide_short_help = true)]
    write_limit: Option<Bytes>,
    /// Let tests write anywhere, mount and use sudo, as `writable = ["/"]` does
    #[arg(long, hide_short_help = true)]
    no_confine: bool,
    /// Arguments for `cargo test`
    #[arg(last = true, value_name = "TEST ARGS")]
    test_args: Vec<String>,
}

impl Flags {
    pub(crate) fn filters(&self) -> Filters {
        let Choice { file, exclude, re, exclude_re, .. } = &self.choice;
        Filters {
            files: file.clone(),
            exclude_files: exclude.clone(),
            names: re.clone(),
            exclude_names: exclude_re.clone(),
        }
    }

    /// As cargo-mutants does with its own file: to follow `override_settings`, with the settings
    /// as they were before that.
    pub(crate) fn join_settings(
        &self,
        file: &Settings,
        settings: &mut Settings,
        filters: &mut Filters,
    ) {
        for (flags, setting) in
            [(&mut filters.files, &file.files), (&mut filters.names, &file.names)]
        {
            if !flags.is_empty() {
                flags.extend(setting.iter().cloned());
            }
        }
        settings.features = [&self.build.features[..], &file.features].concat();
        let given = &self.build.test_args;
        let is_kept = |it: &&String| *it != "--" || !given.contains(it);
        settings.test_args.truncate(settings.test_args.len() - given.len() - file.test_args.len());
        settings
            .test_args
            .extend(given.iter().chain(file.test_args.iter().filter(is_kept)).cloned());
    }

    pub(crate) fn override_settings(&self, settings: &mut Settings) {
        let Self { choice, bounds, build, .. } = self;
        if !choice.package.is_empty() || choice.workspace {
            settings.packages = choice.package.clone();
            settings.workspace = choice.workspace;
        }
        for (setting, flag) in [
            (&mut settings.mutators, &choice.mutators),
            (&mut settings.features, &build.features),
            (&mut settings.test_packages, &build.test_package),
        ] {
            if !flag.is_empty() {
                setting.clone_from(flag);
            }
        }
        settings.cargo_args.extend(build.cargo_arg.iter().cloned());
        settings.test_args.extend(build.test_args.iter().cloned());
        settings.all_features |= build.all_features;
        settings.no_default_features |= build.no_default_features;
        settings.profile = build.profile.clone().or(settings.profile.take());
        settings.sample = bounds.sample.or(settings.sample);
        settings.per_file = bounds.per_file.or(settings.per_file);
        settings.seed = bounds.seed.unwrap_or(settings.seed);
        settings.budget = bounds.budget.or(settings.budget);
        settings.recheck = bounds.recheck.or(settings.recheck);
        // As in cargo-mutants, 0 asks for the default.
        settings.jobs = build.jobs.map_or(settings.jobs, NonZeroUsize::new);
        settings.engine = build.engine.unwrap_or(settings.engine);
        settings.test_tool = build.test_tool.unwrap_or(settings.test_tool);
        if build.test_workspace.is_some() || !build.test_package.is_empty() {
            settings.test_workspace = build.test_workspace;
        }
        if let Some(Floor(time)) = build.timeout {
            settings.timeout = (!time.is_zero()).then_some(Time(time));
        }
        settings.min_timeout = build.min_timeout.or(settings.min_timeout);
        settings.memory_limit = build.memory_limit.or(settings.memory_limit);
        settings.write_limit = build.write_limit.or(settings.write_limit);
        settings.writable.extend(build.no_confine.then(|| "/".into()));
        self.foreign.override_settings(settings);
    }
}

fn shard(text: &str) -> Result<ShardChoice, String> {
    ShardChoice::parse(text, |name| std::env::var(name).ok())
}
