//! `redden.toml`: what a project says about its own audits.

mod cargo_mutants;
mod toml_file;
mod units;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::str::FromStr;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Recheck, TestTool};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};

pub use toml_file::{TomlError, did_you_mean, parse_toml, parse_word, read_text, read_toml};
pub use units::{Bytes, Floor, Time};

/// The name of the settings file, at the project's root.
pub const FILE: &str = "redden.toml";
const CARGO_MUTANTS_FILE: &str = ".cargo/mutants.toml";

/// `C` is the `[catalog]` table, which this crate carries without knowing it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings<C> {
    pub packages: Vec<String>,
    pub workspace: bool,
    pub files: Vec<String>,
    pub exclude_files: Vec<String>,
    pub names: Vec<String>,
    pub exclude_names: Vec<String>,
    pub mutators: Vec<String>,
    pub catalog: C,
    pub suite: Vec<crate::Suite>,

    pub sample: Option<NonZeroUsize>,
    pub per_file: Option<NonZeroUsize>,
    pub seed: u64,
    #[serde(deserialize_with = "like_flag")]
    pub budget: Option<Time>,

    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub profile: Option<String>,
    pub cargo_args: Vec<String>,
    pub test_args: Vec<String>,
    pub test_packages: Vec<String>,
    /// True for every member's tests, false for only those of the mutated packages.
    pub test_workspace: Option<bool>,
    pub test_tool: TestTool,

    pub engine: Engine,
    /// Unless this is set, `run` rechecks one build of survivors, and no other command any.
    #[serde(deserialize_with = "like_flag")]
    pub recheck: Option<Recheck>,
    pub jobs: Option<NonZeroUsize>,
    #[serde(deserialize_with = "like_flag")]
    pub timeout: Option<Time>,
    /// No limit on a test's time is lower.
    #[serde(deserialize_with = "like_flag")]
    pub min_timeout: Option<Floor>,
    #[serde(deserialize_with = "like_flag")]
    pub memory_limit: Option<Bytes>,
    #[serde(deserialize_with = "like_flag")]
    pub write_limit: Option<Bytes>,
    #[serde(deserialize_with = "like_flag")]
    pub cache_limit: Option<Bytes>,
    /// Relative to the project's root; `~/` is the home folder.
    pub writable: Vec<Utf8PathBuf>,

    /// Relative to the project's root.
    pub output: Option<Utf8PathBuf>,
    /// Also write the `mutants.out` folder that cargo-mutants' scripts read.
    pub mutants_out: bool,
    /// The least score, in percent, with which a run that has survivors passes.
    #[serde(deserialize_with = "percent")]
    pub min_score: Option<f64>,
    /// Regular expressions on the paths of functions that `settle` must not call.
    pub never_call: Vec<String>,
    pub fail_on: FailOn,
    /// The words that `spec` objects to in a requirement with no number, in place of its own list.
    pub unbounded_words: Option<Vec<String>>,
    /// The regular expression by which `spec` knows a requirement's id.
    pub id_pattern: Option<String>,
    /// For a gate's rule, the level that replaces its own.
    pub levels: BTreeMap<String, Level>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    #[default]
    Woven,
    Plain,
}

/// The mildest verdict of a gate that makes it exit 3.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    #[default]
    Block,
    Warn,
    None,
}

/// What a rule's findings do to a gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Block,
    Warn,
    /// Listed, and decides nothing.
    Note,
    Off,
}

/// Settings, and what the user should be told about reading them.
#[derive(Debug, Default)]
pub struct Loaded<C> {
    pub settings: Settings<C>,
    pub file: Option<Utf8PathBuf>,
    pub notes: Vec<String>,
    /// The file is that of cargo-mutants, whose flags add to its settings.
    pub is_of_cargo_mutants: bool,
}

impl<C: Default + DeserializeOwned> Settings<C> {
    /// Reads `redden.toml`, or failing that cargo-mutants' file, or else gives the defaults.
    pub fn find(root: &Utf8Path) -> Result<Loaded<C>, TomlError> {
        [FILE, CARGO_MUTANTS_FILE]
            .map(|name| root.join(name))
            .iter()
            // A link that leads nowhere is an error to report, not an absent file.
            .find(|path| path.symlink_metadata().is_ok())
            .map_or_else(|| Ok(Loaded::default()), |path| Self::read(path))
    }

    /// Reads a file of either kind. One that is not named `redden.toml` is told by its keys.
    pub fn read(path: &Utf8Path) -> Result<Loaded<C>, TomlError> {
        let table: toml::Table = read_toml(path)?;
        let file = Some(path.to_owned());
        if is_of_cargo_mutants(path, &table) {
            let (settings, _, notes) = cargo_mutants::translate(path, table)?;
            return Ok(Loaded { settings, file, notes, is_of_cargo_mutants: true });
        }
        Ok(Loaded { settings: read_toml(path)?, file, ..Loaded::default() })
    }
}

fn is_of_cargo_mutants(path: &Utf8Path, table: &toml::Table) -> bool {
    match path.file_name() {
        Some(FILE) => false,
        Some("mutants.toml") => true,
        _ => cargo_mutants::is_recognised(table),
    }
}

/// Reads `80`, `80.5` or `80%`.
pub fn parse_percent(text: &str) -> Result<f64, &'static str> {
    match text.trim().trim_end_matches('%').parse() {
        Ok(share) if 0.0 < share && share < 1.0 => {
            Err("give a percentage, such as 80, and not a share of 1")
        }
        Ok(percent @ 0.0..=100.0) => Ok(percent),
        _ => Err("give a percentage from 0 to 100"),
    }
}

/// Reads a setting as the flag of the same name is read, whether it is a string or a number.
fn like_flag<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    as_written(from)?.parse().map(Some).map_err(D::Error::custom)
}

fn percent<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    parse_percent(&as_written(from)?).map(Some).map_err(D::Error::custom)
}

fn as_written<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let value = toml::Value::deserialize(from)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), String::from))
}

/// The text of a `redden.toml` that says what cargo-mutants' file does, if the project has one.
pub fn carried_over(root: &Utf8Path) -> Result<Option<String>, TomlError> {
    let path = root.join(CARGO_MUTANTS_FILE);
    let translate = || cargo_mutants::translate::<toml::Table>(&path, read_toml(&path)?);
    Ok(path.exists().then(translate).transpose()?.map(|(_, table, _)| table.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    type Plain = Settings<toml::Table>;

    fn find(files: &[(&str, &str)]) -> Result<Loaded<toml::Table>, TomlError> {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        fs_err::create_dir(root.join(".cargo")).unwrap();
        for (name, text) in files {
            fs_err::write(root.join(name), text).unwrap();
        }
        Plain::find(root)
    }

    #[test]
    fn no_file_gives_the_defaults() {
        let loaded = find(&[]).unwrap();
        assert_eq!((loaded.settings, loaded.file), (Plain::default(), None));
    }

    #[test]
    fn the_file_of_cargo_mutants_is_read_only_without_our_own() {
        let theirs = (CARGO_MUTANTS_FILE, "exclude_globs = ['a.rs']");
        assert_eq!(find(&[theirs]).unwrap().settings.exclude_files, ["a.rs"]);
        let both = find(&[theirs, (FILE, "seed = 7")]).unwrap().settings;
        assert_eq!((both.seed, both.exclude_files.len()), (7, 0));
    }

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let text = "seed = 7\nbudget = '5m'\n[levels]\nkill-lost = 'off'\n";
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let settings = find(&[(FILE, &windows)]).unwrap().settings;
        assert_eq!(settings, find(&[(FILE, text)]).unwrap().settings);
        assert_eq!(settings.levels["kill-lost"], Level::Off);
    }

    #[test]
    fn the_recheck_is_a_number_or_a_word() {
        let read = |text| {
            parse_toml::<Plain>(FILE.into(), text).map(|it| it.recheck).map_err(|it| it.to_string())
        };
        assert_eq!(
            ["seed = 1", "recheck = 2", "recheck = 'all'"].map(read),
            [Ok(None), Ok(Some(Recheck::Rounds(2))), Ok(Some(Recheck::All))]
        );
        let refusal = read("recheck = true").unwrap_err();
        assert!(refusal.starts_with("redden.toml:1: write a number of rounds"), "{refusal}");
    }

    #[test]
    fn a_mistake_is_named_with_its_line_and_the_nearest_word() {
        for (text, expected) in [
            ("\nper_file = 3", "redden.toml:2: unknown key `per_file`; did you mean `per-file`?"),
            ("min_score = 80", "unknown key `min_score`; did you mean `min-score`?"),
            ("engine = 'Plain'", "redden.toml:1: unknown value `Plain`; did you mean `plain`?"),
            ("engine = 'steam'", "unknown value `steam`; expected `woven` or `plain`"),
            ("jobs = 0", "redden.toml:1: invalid value: integer `0`"),
            ("files = 'a.rs'", "expected a sequence, in `files = 'a.rs'`"),
        ] {
            let message = find(&[(FILE, text)]).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
