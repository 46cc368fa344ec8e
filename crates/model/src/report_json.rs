//! Reading and writing `report.json`, and its JSON Schema.

use schemars::generate::SchemaSettings;
use serde::Deserialize;

use crate::{Entry, FORMAT, MutantId, Report, Summary};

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
}

impl Report {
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
        let report: Self = serde_json::from_str(text)?;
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
        pretty(self)
    }

    /// The JSON Schema of what [`Report::to_json`] writes.
    pub fn json_schema() -> String {
        let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        pretty(&generator.into_root_schema_for::<Self>())
    }

    fn misplaces(&self, Entry { mutant, .. }: &Entry) -> bool {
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
