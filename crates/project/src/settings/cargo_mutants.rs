//! Reads `.cargo/mutants.toml` as if it were `redden.toml`.

use camino::Utf8Path;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::Settings;
use super::toml_file::{TomlError, did_you_mean, reword_unknown};

#[derive(Clone, Copy)]
enum Meaning {
    Key(&'static str),
    CatalogKey(&'static str),
    /// None here, for this reason.
    Unused(&'static str),
}

use Meaning::{CatalogKey, Key, Unused};

const LIMITS: &str = "limits come from the baseline, or from `timeout` and `min-timeout`";
const COPY: &str = "the copy holds everything except build output";

const KEYS: [(&str, Meaning); 25] = [
    ("additional_cargo_args", Key("cargo-args")),
    ("additional_cargo_test_args", Key("test-args")),
    ("all_features", Key("all-features")),
    ("build_timeout_multiplier", Unused(LIMITS)),
    ("cap_lints", Unused("lints are always capped")),
    ("copy_target", Unused(COPY)),
    ("copy_vcs", Unused(COPY)),
    ("error_values", CatalogKey("error-values")),
    ("examine_globs", Key("files")),
    ("examine_re", Key("names")),
    ("exclude_globs", Key("exclude-files")),
    ("exclude_re", Key("exclude-names")),
    ("features", Key("features")),
    ("gitignore", Unused(COPY)),
    ("minimum_test_timeout", Key("min-timeout")),
    ("no_default_features", Key("no-default-features")),
    ("output", Key("output")),
    ("profile", Key("profile")),
    ("sharding", Unused("a mutant's shard goes by its id")),
    ("skip_calls", CatalogKey("skip-calls")),
    ("skip_calls_defaults", CatalogKey("skip-calls-defaults")),
    ("test_package", Key("test-packages")),
    ("test_tool", Key("test-tool")),
    ("test_workspace", Key("test-workspace")),
    ("timeout_multiplier", Unused(LIMITS)),
];

fn meaning(key: &str) -> Option<Meaning> {
    let found = KEYS.iter().find(|(theirs, _)| *theirs == key);
    found.map(|(_, meaning)| *meaning)
}

/// Whether the table has a key that only cargo-mutants uses.
pub(super) fn is_recognised(table: &Table) -> bool {
    table.keys().any(|key| match meaning(key) {
        Some(Key(ours)) => ours != key,
        other => other.is_some(),
    })
}

/// The settings, the same under our keys, and a note for each key that has no meaning here.
pub(super) fn translate<C: Default + DeserializeOwned>(
    path: &Utf8Path,
    theirs: Table,
) -> Result<(Settings<C>, Table, Vec<String>), TomlError> {
    let refuse = |message| TomlError { place: path.to_string(), message };
    let mut ours = Table::new();
    let mut catalog = Table::new();
    let mut settings = Settings::default();
    let mut notes = Vec::new();
    for (key, value) in theirs {
        match meaning(&key) {
            Some(Key(name)) => ours.insert(name.into(), value),
            Some(CatalogKey(name)) => {
                catalog.insert(name.into(), value);
                ours.insert("catalog".into(), Value::Table(catalog.clone()))
            }
            Some(Unused(reason)) => {
                notes.push(format!("{path}: `{key}` is not used: {reason}"));
                continue;
            }
            None => {
                let hint = did_you_mean(&key, KEYS.map(|(theirs, _)| theirs));
                return Err(refuse(format!("unknown key `{key}`{hint}")));
            }
        };
        // Converting after every key lets a mistake be named by the key that the user wrote.
        settings = ours.clone().try_into().map_err(|error: toml::de::Error| {
            let cause = reword_unknown(error.message());
            let cause = cause.as_deref().unwrap_or(error.message());
            refuse(format!("in `{key}`: {cause}"))
        })?;
    }
    Ok((settings, ours, notes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use redden_model::TestTool;

    fn read(text: &str) -> Result<(Settings<Table>, Vec<String>), TomlError> {
        translate("m.toml".into(), text.parse().unwrap())
            .map(|(settings, _, notes)| (settings, notes))
    }

    #[test]
    fn keys_are_renamed_and_unused_ones_are_noted() {
        let text = "examine_re = ['a']\ntest_tool = 'nextest'\ncap_lints = true\n\
                    skip_calls = ['f']\nerror_values = ['E']";
        let (settings, notes) = read(text).unwrap();
        assert_eq!(settings.names, ["a"]);
        assert_eq!(settings.test_tool, TestTool::Nextest);
        let catalog = "skip-calls = ['f']\nerror-values = ['E']";
        assert_eq!(settings.catalog, catalog.parse().unwrap());
        assert_eq!(notes, ["m.toml: `cap_lints` is not used: lints are always capped"]);
    }

    #[test]
    fn the_least_timeout_is_any_number_of_seconds() {
        for (seconds, millis) in [("60", 60_000), ("2.5", 2_500), ("0.0", 0)] {
            let (settings, notes) = read(&format!("minimum_test_timeout = {seconds}")).unwrap();
            assert_eq!((settings.min_timeout.unwrap().0.as_millis(), notes.len()), (millis, 0));
        }
    }

    #[test]
    fn a_mistake_is_named_by_the_key_as_written() {
        let refusal = |text| read(text).unwrap_err().to_string();
        assert_eq!(
            refusal("exclude_glob = []"),
            "m.toml: unknown key `exclude_glob`; did you mean `exclude_globs`?"
        );
        assert!(refusal("examine_re = 3").starts_with("m.toml: in `examine_re`: invalid type"));
    }

    #[test]
    fn keys_that_both_tools_have_do_not_tell_the_files_apart() {
        let recognised = |text: &str| is_recognised(&text.parse().unwrap());
        assert!(!recognised("features = []\nseed = 1"));
        assert!(recognised("exclude_re = []") && recognised("gitignore = true"));
    }
}
