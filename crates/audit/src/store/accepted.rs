//! `redden-accepted.toml`: the survivors that someone has looked at and lets stand.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Acceptance, AcceptanceKind, Finding, MutantId, Severity, TestName};
use redden_project::settings::read_toml;
use serde::{Deserialize, Serialize};
use toml_edit::{ArrayOfTables, DocumentMut, Item};

use crate::Error;
use crate::store::results::write_atomically;

pub(crate) const FILE: &str = "redden-accepted.toml";
pub(crate) const LAPSED: &str = "acceptance-lapsed";
const HEADER: &str = "# Survivors that were looked at and may stand. Written by `cargo redden accept`.\n\
                      # An entry lapses when its function or its guard changes.\n\n";

/// Opens the reason of a record that needs no guard, since its code is compared in every audit.
const SAME_CODE: &str = "same code for this target, features and compiler";

pub(crate) fn same_code_reason(scope: &str) -> String {
    format!("{SAME_CODE}: {scope}")
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Record {
    pub(crate) id: MutantId,
    /// For the reviewer; its line number is not kept up to date.
    pub(crate) name: String,
    pub(crate) file: Utf8PathBuf,
    pub(crate) kind: AcceptanceKind,
    pub(crate) reason: String,
    pub(crate) guard: Option<TestName>,
    pub(crate) function_digest: String,
    pub(crate) guard_digest: Option<String>,
    /// By this the mutant is found when its function is moved or renamed.
    pub(crate) identity: Option<String>,
}

impl Record {
    pub(crate) fn acceptance(&self) -> Acceptance {
        Acceptance { kind: self.kind, reason: self.reason.clone(), guard: self.guard.clone() }
    }

    pub(crate) fn rests_on_same_code(&self) -> bool {
        (self.kind, &self.guard) == (AcceptanceKind::Equivalent, &None)
            && self.reason.starts_with(SAME_CODE)
    }

    /// What the rules ask of a record, whether a command or an editor wrote it.
    pub(crate) fn check(kind: AcceptanceKind, reason: &str, has_guard: bool) -> Result<(), String> {
        if reason.trim().is_empty() {
            return Err("the reason is empty; say why the mutant may survive".into());
        }
        if kind != AcceptanceKind::KnownGap && !has_guard {
            return Err(format!(
                "`{kind}` needs a guard: give --guard the test that protects the reason why the \
                 mutant can do no harm"
            ));
        }
        Ok(())
    }

    pub(crate) fn lapse(&self, severity: Severity, why: &str) -> Finding {
        let id = &self.id;
        let flag = if self.rests_on_same_code() { " --same-code" } else { "" };
        let (impact, remedy) = match severity {
            Severity::Minor => (
                "The entry excuses nothing any more.",
                "Run `cargo redden accept --prune` to take it out.".to_owned(),
            ),
            _ => (
                "The survivor counts as unaccepted again.",
                format!(
                    "Check that the reason still holds, then run `cargo redden accept {id}{flag}` again."
                ),
            ),
        };
        Finding {
            severity,
            rule: LAPSED.into(),
            reference: id.to_string(),
            location: self.file.to_string(),
            message: format!("The acceptance of \"{}\" has lapsed: {why}.", self.name),
            impact: impact.into(),
            remedy,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct AcceptedSurvivors {
    pub(crate) records: BTreeMap<MutantId, Record>,
    /// For each record that has followed its function to a new id, the id that the file has.
    pub(crate) written_ids: BTreeMap<MutantId, MutantId>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    accepted: Vec<Record>,
}

impl AcceptedSurvivors {
    pub(crate) fn read(root: &Utf8Path) -> Result<Self, Error> {
        let path = root.join(FILE);
        let mut accepted = Self::default();
        if !path.exists() {
            return Ok(accepted);
        }
        for record in read_toml::<Written>(&path)?.accepted {
            let id = record.id.clone();
            let refuse = |cause| Error::Usage(format!("{path}: entry {id}: {cause}"));
            let is_guarded = record.guard.is_some() || record.rests_on_same_code();
            Record::check(record.kind, &record.reason, is_guarded).map_err(refuse)?;
            if accepted.records.insert(id.clone(), record).is_some() {
                return Err(refuse("it is there twice; delete one".into()));
            }
        }
        Ok(accepted)
    }

    pub(crate) fn ids(&self) -> BTreeSet<MutantId> {
        self.records.keys().cloned().collect()
    }

    pub(crate) fn written_id<'a>(&'a self, id: &'a MutantId) -> &'a MutantId {
        self.written_ids.get(id).unwrap_or(id)
    }

    /// Adds each record, or replaces the one of its id. Comments on the other records are kept.
    pub(crate) fn write(
        root: &Utf8Path,
        records: &[Record],
        removed: &[&MutantId],
    ) -> Result<Utf8PathBuf, Error> {
        let path = root.join(FILE);
        if records.is_empty() && removed.is_empty() {
            return Ok(path);
        }
        let text = path.exists().then(|| fs_err::read_to_string(&path));
        let text = with_records(text.transpose()?.as_deref(), records, removed)
            .map_err(|cause| Error::Usage(format!("{path}: {cause}")))?;
        write_atomically(&path, &text)?;
        Ok(path)
    }
}

fn with_records(
    text: Option<&str>,
    records: &[Record],
    removed: &[&MutantId],
) -> Result<String, Box<dyn std::error::Error>> {
    let mut document: DocumentMut = text.unwrap_or_default().parse()?;
    let tables = (document.entry("accepted"))
        .or_insert(Item::ArrayOfTables(ArrayOfTables::new()))
        .as_array_of_tables_mut()
        .ok_or("write each entry as an [[accepted]] table")?;
    let id_of = |table: &toml_edit::Table| table["id"].as_str().unwrap_or_default().to_owned();
    let removed = HashSet::<_>::from_iter(removed.iter().map(|id| id.as_str()));
    tables.retain(|table| !removed.contains(&*id_of(table)));
    let places = HashMap::<_, usize>::from_iter(tables.iter().map(id_of).zip(0..));
    for record in records {
        let fields = toml::to_string(record)?.parse::<DocumentMut>()?.into_table();
        match places.get(record.id.as_str()).and_then(|&at| tables.get_mut(at)) {
            Some(earlier) => {
                earlier.clear();
                earlier.extend(fields);
            }
            None => tables.push(fields.into_iter().collect()),
        }
    }
    let written = document.to_string();
    // The header is a comment on the first record, and goes with it.
    let has_lost_header =
        text.is_none_or(|it| it.starts_with(HEADER)) && !written.starts_with(HEADER);
    Ok(if has_lost_header { format!("{HEADER}{}", written.trim_start()) } else { written })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(id: &str, reason: &str) -> Record {
        Record {
            id: MutantId::from_parts([id]),
            name: "a name".into(),
            file: "a.rs".into(),
            kind: AcceptanceKind::KnownGap,
            reason: reason.into(),
            guard: None,
            function_digest: "f".into(),
            guard_digest: None,
            identity: None,
        }
    }

    #[test]
    fn a_record_replaces_its_like_in_place_and_comments_stay() {
        let guarded = Record { guard: Some("t".into()), ..record("a", "first") };
        let text = with_records(None, &[guarded], &[]).unwrap();
        let text = with_records(Some(&text), &[record("b", "\"quoted\"\n[x]")], &[]).unwrap();
        let text = with_records(Some(&text), &[record("a", "second")], &[]).unwrap();
        assert!(text.starts_with(HEADER), "{text}");
        let written: Written = toml::from_str(&text).unwrap();
        assert_eq!(written.accepted, [record("a", "second"), record("b", "\"quoted\"\n[x]")]);
    }

    #[test]
    fn an_edited_file_is_held_to_the_same_rules() {
        let scratch = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(scratch.path()).unwrap();
        let good = with_records(None, &[record("a", "why")], &[]).unwrap();
        for (text, expected) in [
            (good.replace("known-gap", "equivalent"), "`equivalent` needs a guard"),
            (good.replace("why", " "), "the reason is empty"),
            (good.repeat(2), "it is there twice"),
        ] {
            fs_err::write(root.join(FILE), text).unwrap();
            let message = AcceptedSurvivors::read(root).unwrap_err().to_string();
            let place = format!("{}: entry {}: ", root.join(FILE), MutantId::from_parts(["a"]));
            assert!(message.starts_with(&(place + expected)), "{message}");
        }
    }
}
