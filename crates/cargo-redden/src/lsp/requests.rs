//! The answers to an editor's questions about a file.

use lsp_server::ErrorCode;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::files::Files;
use super::marks::Placed;
use super::wire;

pub(super) const REPLAY: &str = "redden.replay";
pub(super) const ACCEPT: &str = "redden.accept";
pub(super) const WITNESS: &str = "redden.witness";
const ACTIONS: [(&str, &str); 3] = [
    (WITNESS, "Find a witness, and insert its test"),
    (REPLAY, "Judge again"),
    (ACCEPT, "Accept, with a reason"),
];
/// The editor sends a file's whole text at each change.
const WHOLE_TEXTS: u8 = 1;

pub(super) type Answer = Result<Value, (ErrorCode, String)>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    text_document: Document,
    position: Option<Line>,
    range: Option<Lines>,
}

#[derive(Deserialize)]
struct Document {
    uri: String,
}

#[derive(Deserialize)]
struct Line {
    line: usize,
}

#[derive(Deserialize)]
struct Lines {
    start: Line,
    end: Line,
}

pub(super) fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": WHOLE_TEXTS, "save": {} },
        "hoverProvider": true,
        "codeLensProvider": {},
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "executeCommandProvider": { "commands": ACTIONS.map(|(command, _)| command) },
    })
}

pub(super) fn read<T: DeserializeOwned>(parameters: Value) -> Result<T, (ErrorCode, String)> {
    serde_json::from_value(parameters)
        .map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))
}

pub(super) fn answer(files: &Files, method: &str, parameters: Value) -> Answer {
    let answer: fn(&Placed<'_>, &Question) -> Option<Value> = match method {
        "textDocument/hover" => hover,
        "textDocument/codeAction" => actions,
        "textDocument/codeLens" => |placed, _| Some(placed.lenses().into()),
        _ => return Err((ErrorCode::MethodNotFound, format!("redden has no method `{method}`"))),
    };
    let question: Question = read(parameters)?;
    let placed = wire::path_of(&question.text_document.uri).and_then(|file| files.placed(&file));
    Ok(placed.and_then(|placed| answer(&placed, &question)).unwrap_or_default())
}

/// A hint is often one sign wide, so any place on its line will do.
fn hover(placed: &Placed<'_>, question: &Question) -> Option<Value> {
    let line = question.position.as_ref()?.line;
    let on_line = placed.hints().filter(|(_, range)| range.start.line == line);
    let texts = Vec::from_iter(on_line.map(|(hint, _)| hint.details.as_str()));
    let contents = json!({ "kind": "markdown", "value": texts.join("\n\n") });
    (!texts.is_empty()).then(|| json!({ "contents": contents }))
}

fn actions(placed: &Placed<'_>, question: &Question) -> Option<Value> {
    let Lines { start, end } = question.range.as_ref()?;
    let is_chosen = |line| (start.line..=end.line).contains(&line);
    let mut actions = Vec::new();
    for (hint, range) in placed.hints().filter(|(_, range)| is_chosen(range.start.line)) {
        for (command, words) in ACTIONS {
            let title = format!("redden: {words} [{}]", hint.id);
            actions.push(json!({
                "title": title,
                "kind": "quickfix",
                "diagnostics": [placed.diagnostic(hint, range)],
                "command": { "title": title, "command": command, "arguments": [hint.id] },
            }));
        }
    }
    Some(actions.into())
}
