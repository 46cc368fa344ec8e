//! `redden-cases.toml`, and what a case expects of a red.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{InconclusiveCause, Kill, Verdict};
use redden_project::settings::read_toml;
use serde::Deserialize;

use crate::Error;
use crate::source::symbol::is_named;

pub(super) const FILE: &str = "redden-cases.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    pub(super) name: String,
    pub(super) file: String,
    pub(super) function: Option<String>,
    pub(super) original: String,
    pub(super) replacement: String,
    pub(super) expect: String,
    test: Option<String>,
}

pub(super) fn read(path: &Utf8Path) -> Result<Vec<Case>, Error> {
    let mut cases = if path.exists() { read_toml::<Written>(path)?.case } else { Vec::new() };
    check(&cases).map_err(|fault| Error::Usage(format!("{path}: {fault}")))?;
    for case in &mut cases {
        case.file = case.file.replace('\\', "/").trim_start_matches("./").into();
    }
    Ok(cases)
}

fn check(cases: &[Case]) -> Result<(), String> {
    if cases.is_empty() {
        return Err("there are no cases; \
                    write a [[case]] with name, file, original, replacement and expect"
            .into());
    }
    let mut names = BTreeSet::new();
    for Case { name, original, expect, .. } in cases {
        if original.is_empty() || expect.trim().is_empty() {
            return Err(format!("case \"{name}\" has an empty `original` or `expect`; fill it in"));
        }
        if !names.insert(name) {
            return Err(format!("two cases are called \"{name}\"; rename one"));
        }
    }
    Ok(())
}

impl Case {
    pub(super) fn is_own_test(&self, kill: &Kill) -> bool {
        self.test.as_ref().is_none_or(|name| is_named(kill.test.as_str(), name))
    }

    pub(super) fn is_shown_by(&self, kill: &Kill) -> bool {
        kill.message.contains(&self.expect) || kill.output.contains(&self.expect)
    }

    /// The index of the kill that the case expects, or else what was seen in its place.
    pub(super) fn expected_kill(&self, kills: &[Kill]) -> Result<usize, String> {
        let is_expected = |kill| self.is_own_test(kill) && self.is_shown_by(kill);
        kills.iter().position(is_expected).ok_or_else(|| {
            let seen = kills.iter().find(|kill| self.is_own_test(kill)).unwrap_or(&kills[0]);
            let wanted =
                self.test.as_ref().map(|test| format!(" from `{test}`")).unwrap_or_default();
            format!(
                "Expected `{}`{wanted}, and saw `{}` fail with: {}",
                self.expect, seen.test, seen.message
            )
        })
    }

    /// Puts the expected kill first. Without one, the red is no kill.
    pub(super) fn hold_to_expectation(&self, verdict: &mut Verdict) {
        let Verdict::KilledByTest { cause, killed_by } = verdict else {
            return;
        };
        match self.expected_kill(killed_by) {
            Ok(expected) => {
                *cause = killed_by[expected].cause;
                killed_by[..=expected].rotate_right(1);
                for kill in killed_by {
                    kill.output.clear();
                }
            }
            Err(seen) => *verdict = Verdict::inconclusive(InconclusiveCause::WrongReason, seen),
        }
    }
}
