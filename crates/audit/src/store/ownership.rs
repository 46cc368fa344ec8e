//! Tells a result of an earlier run from a file of the user's that has the same name.
//!
//! The content decides. Results are copied between machines without the rest of their folder, and
//! users put their own files into folders that redden made.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use crate::Error;

pub(crate) const STANDING: &str = "redden-standing.json";
/// The `command` of that report, which tells it from a copy of any other.
pub(crate) const STANDING_COMMAND: &str = "standing";
/// Earlier releases kept survivors in it.
pub(crate) const EARLIER: &str = "redden-earlier.json";
const EARLIER_COMMAND: &str = "earlier";
/// Opens `witnesses.patch`. Tools that apply a patch skip it.
pub(crate) const WITNESSES_HEAD: &str = "Tests that `cargo redden settle` has written.\n\n";

/// Starts a line of a list in `mutants.out`. cargo-mutants can leave the column out.
static MUTANT_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A.+\.\w+:\d+(:\d+)?: "));
/// As redden names a patch, or as cargo-mutants does.
static PATCH_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(\d+|.+_line_\d+(_col_\d+)?(_\d+)?)\.diff\z"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A file that a run replaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResultFile {
    Report,
    Standing,
    Earlier,
    Timings,
    Page,
    Outcomes,
    MutantList,
    Patch,
    Witnesses,
}

impl ResultFile {
    pub(crate) fn at(path: &Utf8Path) -> Option<Self> {
        Some(match path.file_name()? {
            "report.json" => Self::Report,
            STANDING => Self::Standing,
            EARLIER => Self::Earlier,
            "timings.json" => Self::Timings,
            "index.html" => Self::Page,
            "witnesses.patch" => Self::Witnesses,
            "outcomes.json" => Self::Outcomes,
            "caught.txt" | "missed.txt" | "timeout.txt" | "unviable.txt" => Self::MutantList,
            name if PATCH_NAME.is_match(name) => Self::Patch,
            _ => return None,
        })
    }

    pub(crate) fn is_patch(path: &Utf8Path) -> bool {
        Self::at(path) == Some(Self::Patch)
    }

    /// Whether any version of redden, or for `mutants.out` cargo-mutants, can have written this.
    fn recognises(self, text: &str) -> bool {
        let keys = std::cell::LazyCell::new(|| top_level_keys(text));
        let has = |wanted: &[&str]| wanted.iter().all(|name| keys.iter().any(|key| key == name));
        match self {
            // A report that is cut short has only its first fields.
            Self::Report => has(&["format", "mutants"]) || has(&["format", "complete", "gate"]),
            Self::Standing => text.contains(&format!("\"command\": \"{STANDING_COMMAND}\"")),
            Self::Earlier => text.contains(&format!("\"command\": \"{EARLIER_COMMAND}\"")),
            Self::Timings => has(&["total_seconds", "phase_seconds"]),
            Self::Page => {
                text.contains("<title>redden</title>") && text.contains("<h1 id=\"verdict\">")
            }
            Self::Outcomes => has(&["outcomes", "total_mutants"]),
            Self::MutantList => {
                text.lines().all(|line| line.is_empty() || MUTANT_NAME.is_match(line))
            }
            Self::Patch => text.starts_with("--- "),
            Self::Witnesses => text.starts_with(WITNESSES_HEAD),
        }
    }

    /// Whether nothing of the user's is lost if `path` is replaced or removed.
    pub(crate) fn may_replace(self, path: &Utf8Path) -> Result<bool, Error> {
        let Ok(found) = path.symlink_metadata() else {
            return Ok(true);
        };
        // redden makes no links, so a link is the user's wherever it leads.
        if !found.is_file() {
            return Ok(false);
        }
        let bytes = fs_err::read(path)?;
        Ok(bytes.is_empty() || self.recognises(&String::from_utf8_lossy(&bytes)))
    }
}

/// Refuses if `path` has the name of a result, and is the user's.
pub(crate) fn check_replaceable(path: &Utf8Path) -> Result<(), Error> {
    match ResultFile::at(path) {
        Some(kind) if !kind.may_replace(path)? => Err(refusal(path)),
        _ => Ok(()),
    }
}

pub(crate) fn refusal(path: &Utf8Path) -> Error {
    Error::Usage(format!(
        "{path} is not a result that redden wrote, and the results would replace it; \
         move it away, or name another folder with -o"
    ))
}

/// The file names of the patches that an `outcomes.json` lists.
pub(crate) fn listed_patches(outcomes: &str) -> BTreeSet<String> {
    let json = serde_json::from_str(outcomes).unwrap_or(serde_json::Value::Null);
    let paths = json["outcomes"].as_array().into_iter().flatten();
    paths
        .filter_map(|it| Utf8Path::new(it["diff_path"].as_str()?).file_name())
        .map(From::from)
        .collect()
}

/// The keys of a JSON object, as far as it can be read.
fn top_level_keys(text: &str) -> Vec<String> {
    struct Keys<'a>(&'a mut Vec<String>);

    impl<'de> Visitor<'de> for Keys<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while let Some((key, IgnoredAny)) = map.next_entry()? {
                self.0.push(key);
            }
            Ok(())
        }
    }

    let mut keys = Vec::new();
    let mut json = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    _ = json.deserialize_map(Keys(&mut keys));
    keys
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_recognised(name: &str, text: &str) -> bool {
        ResultFile::at(name.into()).unwrap().recognises(text)
    }

    #[test]
    fn results_of_any_version_and_of_cargo_mutants_are_recognised() {
        for (name, text) in [
            ("report.json", "\u{feff}{\"mutants\": {}, \"new\": 1, \"format\": 2}"),
            ("report.json", r#"{"format": 1, "complete": true, "gate": null, "mutants": [{"id"#),
            ("timings.json", r#"{"total_seconds": 1.5, "phase_seconds": {}, "new": 1}"#),
            ("index.html", r#"<head><title>redden</title><h1 id="verdict"></h1>"#),
            ("outcomes.json", r#"{"outcomes": [], "total_mutants": 0}"#),
            ("caught.txt", "src/a.rs:2:9: replace > with >= in f\n"),
            ("missed.txt", "src/a.rs:2: replace f with ()\n"),
            ("diff/12.diff", "--- a/src/a.rs\n"),
            ("diff/src__a.rs_line_2_col_9_001.diff", "--- src/a.rs\n"),
        ] {
            assert!(is_recognised(name, text), "{name}: {text}");
        }
    }

    #[test]
    fn a_file_that_only_resembles_a_result_is_not() {
        for (name, text) in [
            ("report.json", r#"{"format": "csv", "complete": true}"#),
            ("report.json", r#"{"mine": {"format": 1, "mutants": []}}"#),
            ("report.json", r#"["format", "mutants"]"#),
            ("timings.json", r#"{"total_seconds": 3}"#),
            ("index.html", "<title>redden</title><p>My notes on it."),
            ("index.html", r#"<h1 id="verdict">redden</h1>"#),
            ("outcomes.json", r#"{"outcomes": []}"#),
            ("timeout.txt", "To do:\nsrc/a.rs:2: look at this"),
            ("unviable.txt", "mine"),
            ("diff/1.diff", "diff --git a/a b/a\n--- a/a\n"),
        ] {
            assert!(!is_recognised(name, text), "{name}: {text}");
        }
        for name in ["notes.txt", "diff/mine.diff", "diff/v1.diff", "diff/1.diff.orig"] {
            assert_eq!(ResultFile::at(name.into()), None, "{name}");
        }
    }
}
