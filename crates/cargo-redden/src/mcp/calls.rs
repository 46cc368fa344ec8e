//! The tools, and the arguments of each.

use rmcp::model::{JsonObject, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Call {
    Verify(Verify),
    Inspect(Inspect),
    Audit(Files),
    Survivors(Files),
    Replay(Ids),
    Settle(Ids),
    Page(Page),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Verify {
    /// The branch or commit to compare with. The default, HEAD, gives what is not yet committed.
    pub(super) base: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Inspect {
    /// Such as `confirm` or `Show::confirm`.
    pub(super) symbol: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Files {
    /// Globs from the project's root. With none, every file.
    #[serde(default)]
    pub(super) files: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ids {
    /// Ids of mutants, or unique starts of them. With none, every survivor.
    #[serde(default)]
    pub(super) ids: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Page {
    /// From 1.
    pub(super) number: usize,
}

impl Call {
    pub(super) fn read(name: &str, arguments: JsonObject) -> Result<Self, String> {
        serde_json::from_value(json!({ name: arguments }))
            .map_err(|it| format!("cannot call `{name}`: {it}"))
    }
}

pub(super) fn tools() -> Vec<Tool> {
    fn tool<T: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
        Tool::new(name, description, JsonObject::new()).with_input_schema::<T>()
    }
    vec![
        tool::<Verify>(
            "verify",
            "Says whether a change is tested, with PASS, WARN or BLOCK, its callers, and the tests to run.",
        ),
        tool::<Inspect>(
            "inspect",
            "Shows a function's invariants, the tests that reach it, and the faults that they miss.",
        ),
        tool::<Files>(
            "audit",
            "Judges every mutant of some files, or of lines such as src/a.rs:10-20, and lists the missing tests.",
        ),
        tool::<Files>(
            "survivors",
            "Lists the missing tests that earlier calls have found, the most pressing first. It builds nothing.",
        ),
        tool::<Ids>("replay", "Judges survivors again, to see whether a new test kills them."),
        tool::<Ids>(
            "settle",
            "Writes a patch of tests that kill survivors, or shows that their code is the same.",
        ),
        tool::<Page>("page", "Gives another page of the last answer."),
    ]
}
