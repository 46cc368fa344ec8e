//! Reading and writing `report.json`, and its JSON Schema.

use std::borrow::Cow;
use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};

use crate::{
    BuildSettings, Finding, Gate, JudgedMutant, LeftOut, MutantId, Ratchet, Report, Shard,
    Standing, Summary, SurvivalCause, Table, Test, Verdict,
};

/// The version of the report's format.
const FORMAT: u32 = 1;

// The file as it is on disk. Its doc comments are the descriptions in the schema.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Report", expecting = "a report")]
struct Stored<'a> {
    format: u32,
    /// False when the run was interrupted or a shard is missing.
    complete: bool,
    // Naming the function stops serde from taking a missing field for null.
    #[serde(deserialize_with = "Option::deserialize")]
    gate: Option<Gate>,
    /// The command that wrote the report, such as `run` or `verify`.
    command: String,
    /// The mutators of a `run`, as `--mutators` names them. The empty text stands for those
    /// of the project's own settings. Other commands, and earlier releases, do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mutators: Option<String>,
    /// How the tests were built and run. `replay`, `accept` and `settle` do the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    build: Option<BuildSettings>,
    /// By id, the build of each verdict that is of another one: a survivor of an earlier run, or a
    /// mutant that a gate has judged outside the selected packages.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    other_builds: BTreeMap<MutantId, BuildSettings>,
    summary: Summary,
    /// How many verdicts were taken from an earlier run. A gate leaves it out, so that its report
    /// is the same every time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reused: Option<usize>,
    /// Sorted by file and position.
    mutants: Cow<'a, [JudgedMutant]>,
    /// Worst first.
    findings: Vec<Finding>,
    /// What a gate has to show besides its findings, the code that a run gave no mutant, the ways
    /// in to the code, and what `settle` has found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tables: Vec<Table>,
    /// Lines that every format repeats: what was not audited, and what the result does not mean.
    notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ratchet: Option<Ratchet>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    left_out: Option<LeftOut>,
    /// Only `redden-standing.json` has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    standing: Option<Cow<'a, Standing>>,
    tests: Vec<Test>,
    /// For each mutator, the test that would kill its mutants.
    advice: BTreeMap<String, String>,
    /// The text of each file that has mutants.
    #[schemars(with = "BTreeMap<String, String>")]
    sources: Cow<'a, BTreeMap<Utf8PathBuf, String>>,
}

/// Why a text is not a report. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("it is not a whole report: {0}; run `cargo redden` again to write one")]
    Malformed(#[from] serde_json::Error),
    #[error(
        "its `format` is {0}, and this version of redden reads only format {FORMAT}; \
         use the version that wrote it, or run `cargo redden` again"
    )]
    UnknownFormat(serde_json::Value),
    #[error("its `summary` does not count its `mutants`; run `cargo redden` again")]
    Miscounted,
    #[error("mutant {0} is not an edit of the text in `sources`; run `cargo redden` again")]
    Misplaced(MutantId),
    #[error("a row of its table `{0}` is malformed; run `cargo redden` again")]
    MalformedRow(String),
}

impl Report {
    /// The last stored note of a report whose diff is empty.
    pub const EMPTY_DIFF: &str = "The diff touches no mutant.";
    /// The title of `verify`'s table of old code. With that table, the first stored note is the lead.
    pub const OLD_CODE: &str = "Old code, put back";

    /// Refuses an unknown format, a missing field, and a report that contradicts itself.
    pub fn from_json(text: &str) -> Result<Self, ReportError> {
        #[derive(Deserialize)]
        #[serde(expecting = "a report")]
        struct Versioned {
            format: serde_json::Value,
        }

        let text = text.trim_start_matches('\u{feff}');
        // The version comes first: another format's fields would only give a misleading error.
        let Versioned { format } = serde_json::from_str(text)?;
        if format != FORMAT {
            return Err(ReportError::UnknownFormat(format));
        }
        let report = Self::from_stored(serde_json::from_str(text)?)?;
        let verdicts = report.mutants.iter().map(|entry| &entry.judgement.verdict);
        if Summary::of(verdicts) != report.summary {
            return Err(ReportError::Miscounted);
        }
        match report.mutants.iter().find(|entry| report.misplaces(entry)) {
            Some(entry) => Err(ReportError::Misplaced(entry.mutant.id.clone())),
            None => Ok(report),
        }
    }

    pub fn to_json(&self) -> String {
        // Every field is named, so that a new one cannot be left unstored. Those that are passed
        // over are rows of `stored_tables`.
        let Self {
            complete,
            gate,
            command,
            mutators,
            build,
            other_builds,
            summary,
            reused,
            mutants,
            findings,
            lead,
            notes,
            is_diff_empty,
            ratchet,
            shard,
            left_out,
            standing,
            tests,
            advice,
            sources,
            tables: _,
            unmutated: _,
            ways_in: _,
            setters: _,
            repository_folder: _,
            packages: _,
            settled: _,
            possible_bugs: _,
            uncalled: _,
        } = self;
        let mut notes = Vec::from_iter(lead.iter().chain(notes).cloned());
        if *is_diff_empty {
            notes.push(Self::EMPTY_DIFF.into());
        }
        pretty(&Stored {
            format: FORMAT,
            complete: *complete,
            gate: *gate,
            command: command.clone(),
            mutators: mutators.clone(),
            build: build.clone(),
            other_builds: other_builds.clone(),
            summary: summary.clone(),
            reused: *reused,
            mutants: Cow::Borrowed(mutants),
            findings: findings.clone(),
            tables: self.stored_tables(),
            notes,
            ratchet: ratchet.clone(),
            shard: shard.clone(),
            left_out: left_out.clone(),
            standing: standing.as_ref().map(Cow::Borrowed),
            tests: tests.clone(),
            advice: advice.clone(),
            sources: Cow::Borrowed(sources),
        })
    }

    fn from_stored(stored: Stored<'_>) -> Result<Self, ReportError> {
        let mut notes = stored.notes;
        let is_diff_empty = notes.pop_if(|last| last == Self::EMPTY_DIFF).is_some();
        let has_lead = stored.tables.iter().any(|table| table.title == Self::OLD_CODE);
        let mut report = Self {
            complete: stored.complete,
            gate: stored.gate,
            command: stored.command,
            mutators: stored.mutators,
            build: stored.build,
            other_builds: stored.other_builds,
            summary: stored.summary,
            reused: stored.reused,
            mutants: stored.mutants.into_owned(),
            findings: stored.findings,
            lead: (has_lead && !notes.is_empty()).then(|| notes.remove(0)),
            notes,
            is_diff_empty,
            ratchet: stored.ratchet,
            shard: stored.shard,
            left_out: stored.left_out,
            standing: stored.standing.map(Cow::into_owned),
            tests: stored.tests,
            advice: stored.advice,
            sources: stored.sources.into_owned(),
            // The stored tables fill these.
            tables: Vec::new(),
            unmutated: Vec::new(),
            ways_in: Vec::new(),
            setters: BTreeMap::new(),
            repository_folder: None,
            packages: Vec::new(),
            settled: Vec::new(),
            possible_bugs: Vec::new(),
            uncalled: Vec::new(),
        };
        // Earlier releases did not mark equal constants. Tests have reached any other uninfected site.
        for JudgedMutant { judgement, .. } in &mut report.mutants {
            if judgement.verdict == Verdict::survived(SurvivalCause::Uninfected)
                && judgement.reached_by.is_empty()
            {
                judgement.verdict = Verdict::equal_constant();
            }
        }
        for table in stored.tables {
            let title = table.title.clone();
            report.take_table(table).ok_or(ReportError::MalformedRow(title))?;
        }
        Ok(report)
    }

    /// The JSON Schema of what [`Report::to_json`] writes.
    pub fn json_schema() -> String {
        let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        pretty(&generator.into_root_schema_for::<Stored<'_>>())
    }

    fn misplaces(&self, JudgedMutant { mutant, .. }: &JudgedMutant) -> bool {
        let source = self.sources.get(&mutant.file);
        source.is_some_and(|text| text.get(mutant.span.range()) != Some(&mutant.original))
    }
}

fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn sound() -> Value {
        json!({
            "format": 1, "complete": true, "gate": null, "command": "run",
            "summary": {
                "candidates": 1, "killed-by-test": 0, "killed-by-compiler": 0, "survived": 1,
                "rejected": 0, "inconclusive": 0, "untried": 0, "score": 0.0
            },
            "mutants": [{
                "id": "01", "name": "a.rs:1:3: replace > with >= in f", "mutator": "boundary",
                "file": "a.rs", "function": "f", "line": 1, "column": 3, "start": 3, "end": 4,
                "original": ">", "replacement": ">=", "verdict": "survived", "cause": "unreached"
            }],
            "findings": [], "notes": [], "tests": [], "advice": {}, "sources": { "a.rs": "é > b" }
        })
    }

    fn refusal(report: &Value) -> String {
        let error = Report::from_json(&report.to_string()).unwrap_err();
        error.to_string()
    }

    #[test]
    fn a_report_survives_the_round_trip_and_a_byte_order_mark() {
        let report = Report::from_json(&format!("\u{feff}{}", sound())).unwrap();
        let written: Value = serde_json::from_str(&report.to_json()).unwrap();
        assert_eq!(written, sound());
    }

    #[test]
    fn every_missing_field_is_refused_by_name() {
        for parent in ["", "/summary", "/mutants/0"] {
            for field in sound().pointer(parent).unwrap().as_object().unwrap().keys() {
                let mut report = sound();
                let object = report.pointer_mut(parent).unwrap().as_object_mut().unwrap();
                object.remove(field);
                let refusal = refusal(&report);
                let expected = format!("missing field `{field}`");
                assert!(refusal.contains(&expected), "{refusal}");
            }
        }
    }

    #[test]
    fn new_survivors_are_the_open_ones_that_are_not_old_and_those_that_are_still_new() {
        let count = |change: fn(&mut Value)| {
            let mut stored = sound();
            change(&mut stored);
            Report::from_json(&stored.to_string()).unwrap().new_survivors()
        };
        assert_eq!(count(|_| {}), 1);
        assert_eq!(count(|it| it["mutants"][0]["old"] = json!(true)), 0);
        assert_eq!(
            count(|it| it["mutants"][0]["accepted"] = json!({"kind": "known-gap", "reason": "r"})),
            0
        );
        assert_eq!(
            count(|it| it["ratchet"] = json!({"fixed": {}, "still_new": {"02": "a", "03": "b"}})),
            3
        );
    }

    #[test]
    fn a_shard_is_finished_unless_it_has_left_a_mutant_of_its_own_untried() {
        use crate::UntriedCause::{Budget, NotBuilt, OtherShard, Unsupported};
        let is_finished = |causes: &[crate::UntriedCause]| {
            let mut report = Report::from_json(&sound().to_string()).unwrap();
            for &cause in causes {
                let mut entry = report.mutants[0].clone();
                entry.judgement.verdict = Verdict::untried(cause, "");
                report.mutants.push(entry);
            }
            report.is_finished_shard()
        };
        assert!(is_finished(&[OtherShard]) && is_finished(&[OtherShard, NotBuilt]));
        assert!(!is_finished(&[]) && !is_finished(&[NotBuilt]));
        assert!(!is_finished(&[OtherShard, Budget]) && !is_finished(&[OtherShard, Unsupported]));
    }

    #[test]
    fn an_empty_diff_is_stored_as_the_last_note() {
        let mut stored = sound();
        stored["notes"] = json!(["First.", Report::EMPTY_DIFF]);
        let report = Report::from_json(&stored.to_string()).unwrap();
        assert_eq!((report.is_diff_empty, &report.notes), (true, &vec!["First.".into()]));
        assert_eq!(report.to_json().parse::<Value>().unwrap(), stored);
    }

    #[test]
    fn an_uninfected_site_that_no_test_reaches_is_read_as_an_equal_constant() {
        let is_equal = |cause: &str, reached_by: &[&str]| {
            let mut stored = sound();
            let mut second = stored["mutants"][0].clone();
            second["cause"] = json!(cause);
            second["reached_by"] = json!(reached_by);
            stored["mutants"].as_array_mut().unwrap().push(second);
            stored["summary"]["candidates"] = json!(2);
            stored["summary"]["survived"] = json!(2);
            Report::from_json(&stored.to_string()).unwrap().mutants[1].is_equal_constant()
        };
        assert!(is_equal("uninfected", &[]));
        assert!(!is_equal("uninfected", &["t"]));
        assert!(!is_equal("unreached", &[]));
    }

    #[test]
    fn a_malformed_row_is_refused_by_the_title_of_its_table() {
        let mut report = sound();
        report["tables"] = json!([{ "title": "Packages", "columns": [], "rows": [["a"]] }]);
        assert!(refusal(&report).starts_with("a row of its table `Packages` is malformed"));
    }

    #[test]
    fn an_unknown_format_is_refused_before_its_fields_are_read() {
        assert!(refusal(&json!({ "format": 2 })).starts_with("its `format` is 2,"));
        assert!(refusal(&json!({ "format": "1" })).starts_with("its `format` is \"1\","));
    }

    #[test]
    fn a_report_that_contradicts_itself_is_refused() {
        let mut report = sound();
        report["summary"]["score"] = json!(1.0);
        assert!(refusal(&report).starts_with("its `summary` does not count"));
        for start in [1, 2, 9] {
            let mut report = sound();
            report["mutants"][0]["start"] = json!(start);
            assert!(refusal(&report).starts_with("mutant 01 is not an edit"));
        }
    }
}
