//! All that a verdict can depend on, by name. The last job's inputs are kept, to say why verdicts are
//! not reused.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::PlannedCopy;
use serde::{Deserialize, Serialize};

use super::cache_folders::others_of_its_project;
use super::{CacheDir, ObservedInputs, digest};
use crate::{Job, Options, hints};

const MOST_NAMES: usize = 3;
const NOTED_DIGITS: usize = 3;
const TOOLCHAIN: &str = "the toolchain or cargo's settings";
const OPTIONS: &str = "the command or its settings";
const REDDEN: &str = "redden itself";
/// The one input that stands for all of the [`ObservedInputs`].
const OBSERVED: &str = "an input outside the project";

/// Which variables a test reads cannot be seen, so all are inputs but these. They differ from one
/// shell or CI job to the next, and count only where the code names them. `*` ends a prefix.
#[rustfmt::skip]
const PASSING_VARIABLES: [&str; 50] = [
    "OLDPWD", "PWD", "SHLVL", "TMPDIR", "REDDEN_LOG", "HOSTNAME", "COLUMNS", "LINES", "WINDOWID",
    "TERM_SESSION_ID", "ITERM_*", "KITTY_*", "WEZTERM_*", "ALACRITTY_*", "KONSOLE_*", "GNOME_*",
    "WT_*", "VSCODE_*", "TMUX*", "STY", "ZELLIJ*", "STARSHIP_*", "ATUIN_*", "DIRENV_*", "__*",
    "SSH_*", "GPG_TTY", "DBUS_*", "XDG_SESSION_*", "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_*",
    "GIT_*", "PRE_COMMIT*", "PYTEST_CURRENT_TEST",
    "GITHUB_*", "RUNNER_*", "ACTIONS_*", "ImageVersion", "CI_*", "GITLAB_*", "CIRCLE_*", "BUILDKITE*",
    "BUILD_*", "JENKINS_*", "SLURM*", "JOB_*", "KUBERNETES_*", "CARGO_MAKEFLAGS", "RUST_RECURSION_*",
];

/// A digest of each input, by the name that the user knows it by.
pub(crate) type Digests = BTreeMap<String, String>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct NamedInputs {
    /// Tells Rust and each suite apart.
    #[serde(skip)]
    kind: String,
    /// Which of the observed inputs has changed, if that is known.
    #[serde(skip)]
    observed_change: Option<String>,
    sources: Digests,
    others: Digests,
}

/// What differs from the last job. Each list is spelled out, and `None` if it is empty.
#[derive(Debug, Default)]
pub(crate) struct ChangedInputs {
    sources: Option<String>,
    others: Option<String>,
}

impl NamedInputs {
    /// The inputs of a verdict in every language: those of [`Self::of`], less the files that nothing
    /// has read, and with all that was read outside the project.
    pub(crate) fn as_read(
        kind: &str,
        job: Job<'_>,
        cache_dir: &CacheDir,
        copy: &PlannedCopy,
        observed: &ObservedInputs<'_>,
    ) -> Self {
        let mut inputs = Self::of(kind, job, &cache_dir.opened.digests(copy));
        inputs.add(OBSERVED, observed.generation());
        inputs.observed_change = observed.change().map(String::from);
        inputs
    }

    /// The code, the settings, redden itself and the variables. `data_digests` are those of the project's other files.
    pub(crate) fn of(kind: &str, job: Job<'_>, data_digests: &Digests) -> Self {
        let sources = job.project.sources.iter();
        let sources = sources.map(|(file, source)| (format!("{file:?}"), digest([&source.text])));
        let mut inputs = Self {
            kind: kind.into(),
            observed_change: None,
            sources: sources.collect(),
            others: data_digests.clone(),
        };
        inputs.add(OPTIONS, &deciding_options(job.options));
        // Another build of redden may judge otherwise.
        let size = std::env::current_exe().and_then(|path| path.metadata()).map(|file| file.len());
        inputs.add(REDDEN, &format!("{} {:?}", env!("CARGO_PKG_VERSION"), size.ok()));
        let code = hints::all_code(job.project);
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy();
            // A shell keeps its last command in `_`, and code is full of that name.
            let counts = name != "_" && (!is_passing(&name) || hints::names_variable(&code, &name));
            if counts {
                inputs.add(&format!("the variable {name}"), &value.to_string_lossy());
            }
        }
        inputs
    }

    pub(crate) fn add(&mut self, name: &str, value: &str) {
        self.others.insert(name.into(), digest([value]));
    }

    /// `identity` names the programs that build and run the tests, and their settings.
    pub(crate) fn add_toolchain(&mut self, identity: &str) {
        self.add(TOOLCHAIN, identity);
    }

    pub(super) fn names_the_toolchain(&self) -> bool {
        self.others.contains_key(TOOLCHAIN)
    }

    pub(super) fn digest_of_kind(&self) -> String {
        digest([&self.kind])
    }

    /// A digest of what judges the code, which no edit of the project changes.
    pub(super) fn digest_of_setup(&self) -> String {
        digest([OPTIONS, REDDEN, TOOLCHAIN].iter().filter_map(|name| self.others.get(*name)))
    }

    /// A digest of all the inputs but these files.
    pub(crate) fn digest_without(&self, files: &BTreeSet<Utf8PathBuf>) -> String {
        let left_out = BTreeSet::from_iter(files.iter().map(|file| format!("{file:?}")));
        let all = self.sources.iter().chain(&self.others);
        let kept = all.filter(|(name, _)| !left_out.contains(*name));
        digest(kept.flat_map(|(name, value)| [name, value]))
    }

    /// Takes the place of those of the last job of this kind.
    pub(crate) fn store(&self, cache_dir: &CacheDir) -> io::Result<ChangedInputs> {
        let name = format!("last-inputs-{}.json", self.digest_of_kind());
        let read = |folder: &Utf8Path| {
            serde_json::from_slice::<Self>(&std::fs::read(folder.join(&name)).ok()?).ok()
        };
        // Another toolchain has another folder.
        let last = read(&cache_dir.folder)
            .or_else(|| others_of_its_project(&cache_dir.folder).iter().find_map(|it| read(it)));
        let mut now = self.clone();
        // A whole digest would let whoever gets the cache try guesses of a password. These serve
        // only a note, and decide no reuse.
        now.others.values_mut().for_each(|digest| digest.truncate(NOTED_DIGITS));
        fs_err::write(cache_dir.folder.join(&name), serde_json::to_vec(&now)?)?;
        Ok(last.map(|last| now.since(&last)).unwrap_or_default())
    }

    fn since(&self, last: &Self) -> ChangedInputs {
        let mut others = differing(&self.others, &last.others);
        if let Some(name) = &self.observed_change {
            others.remove(OBSERVED);
            others.insert(name);
        }
        ChangedInputs {
            sources: spelled_out(differing(&self.sources, &last.sources)),
            others: spelled_out(others),
        }
    }
}

fn is_passing(variable: &str) -> bool {
    PASSING_VARIABLES.iter().any(|name| match name.strip_suffix('*') {
        Some(prefix) => variable.starts_with(prefix),
        None => variable == *name,
    })
}

/// The options that can change a verdict.
fn deciding_options(options: &Options) -> String {
    let Options { engine, detail, test_tool, cargo_args, test_args, writable, .. } = options;
    let limits = (
        options.timeout,
        options.min_timeout,
        options.time_factor,
        options.memory_limit,
        options.write_limit,
    );
    format!("{:?}", (engine, detail, test_tool, cargo_args, test_args, writable, limits))
}

fn differing<'a>(now: &'a Digests, then: &'a Digests) -> BTreeSet<&'a str> {
    let names = now.keys().chain(then.keys()).filter(|name| now.get(*name) != then.get(*name));
    names.map(String::as_str).collect()
}

fn spelled_out(names: BTreeSet<&str>) -> Option<String> {
    let names = Vec::from_iter(names);
    Some(match names.split_last()? {
        (only, []) => (*only).into(),
        (last, first) if first.len() < MOST_NAMES => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", names[..MOST_NAMES].join(", "), names.len() - MOST_NAMES),
    })
}

impl ChangedInputs {
    /// `reuses_some` tells whether a job with the same code outside function bodies has left verdicts.
    pub(crate) fn note(&self, reuses_some: bool) -> Option<String> {
        Some(match (&self.others, &self.sources, reuses_some) {
            (_, Some(files), true) => format!(
                "{files} changed, so mutants whose tests run the changed code are judged again, and \
                 all that need a build of their own"
            ),
            (Some(inputs), _, false) => format!("no verdict is reused, since {inputs} changed"),
            (None, Some(files), false) => {
                format!("no verdict is reused, since {files} changed where any test may notice")
            }
            (_, None, _) => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is an input, and its case is its digest.
    fn inputs(sources: &str, others: &str) -> NamedInputs {
        let digests = |letters: &str| {
            letters.chars().map(|it| (it.to_lowercase().to_string(), it.to_string())).collect()
        };
        NamedInputs { sources: digests(sources), others: digests(others), ..NamedInputs::default() }
    }

    #[test]
    fn inputs_that_came_went_or_changed_are_named_up_to_three() {
        let note = |others| inputs("S", others).since(&inputs("s", "abcd")).note(false).unwrap();
        assert_eq!(note("aBcd"), "no verdict is reused, since b changed");
        assert_eq!(note("Abce"), "no verdict is reused, since a, d and e changed");
        assert_eq!(note("e"), "no verdict is reused, since a, b, c and 2 more changed");
        assert_eq!(note("abcd"), "no verdict is reused, since s changed where any test may notice");
    }

    #[test]
    fn nothing_is_said_unless_a_change_costs_verdicts() {
        assert_eq!(inputs("s", "a").since(&inputs("s", "a")).note(false), None);
        assert_eq!(inputs("s", "A").since(&inputs("s", "a")).note(true), None);
    }
}
