//! The files that the editor has open, and the diagnostics that it has been sent.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_audit::{NewText, View};
use serde_json::{Value, json};

use super::line_map::{Position, Range, lines_of};
use super::marks::{self, Marks, Placed};
use super::wire::{self, uri_of};

/// All go by their real paths.
#[derive(Default)]
pub(super) struct Files {
    /// The editor's own name for each, which may lead through a link, and its text.
    open: BTreeMap<Utf8PathBuf, (String, String)>,
    marks: BTreeMap<Utf8PathBuf, Marks>,
    /// Of those that have diagnostics, the name under which they were sent, and the diagnostics.
    sent: BTreeMap<Utf8PathBuf, (String, Vec<Value>)>,
}

impl Files {
    pub(super) fn show(&mut self, view: &View) {
        self.marks = marks::of_view(view);
        for file in BTreeSet::from_iter(self.marks.keys().chain(self.sent.keys()).cloned()) {
            self.publish(&file);
        }
    }

    /// With no `text`, the editor has closed it.
    pub(super) fn set_text(&mut self, uri: String, text: Option<String>) {
        let Some(file) = wire::path_of(&uri) else { return };
        match text {
            Some(text) => self.open.insert(file.clone(), (uri, text)),
            None => self.open.remove(&file),
        };
        self.publish(&file);
    }

    /// An editor may drop the diagnostics of a file that is not open.
    pub(super) fn publish_again(&mut self, uri: &str) {
        if let Some(file) = wire::path_of(uri)
            && let Some((uri, diagnostics)) = self.sent.get(&file)
        {
            send(uri, diagnostics);
        }
    }

    pub(super) fn placed(&self, file: &Utf8Path) -> Option<Placed<'_>> {
        Some(self.marks.get(file)?.placed(self.open.get(file).map(|(_, text)| text.as_str())))
    }

    fn uri(&self, file: &Utf8Path) -> String {
        self.open.get(file).map_or_else(|| uri_of(file), |(uri, _)| uri.clone())
    }

    /// Sends its diagnostics, unless the editor has them.
    fn publish(&mut self, file: &Utf8Path) {
        let mut diagnostics = Vec::new();
        if let Some(placed) = self.placed(file) {
            diagnostics.extend(placed.hints().map(|(hint, range)| placed.diagnostic(hint, range)));
        }
        let uri = self.uri(file);
        let (earlier_uri, earlier) = self.sent.remove(file).unwrap_or((uri.clone(), Vec::new()));
        if earlier_uri != uri {
            send(&earlier_uri, &[]);
        }
        if earlier_uri != uri || earlier != diagnostics {
            send(&uri, &diagnostics);
        }
        if !diagnostics.is_empty() {
            self.sent.insert(file.to_owned(), (uri, diagnostics));
        }
    }

    /// The edit that gives these files their texts. `Err` names one with changes that are not saved.
    pub(super) fn edit(&self, root: &Utf8Path, texts: &[NewText]) -> Result<Value, Utf8PathBuf> {
        let mut changes = Vec::new();
        for NewText { file, before, after } in texts {
            let path = root.join(file);
            let uri = self.uri(&path);
            let lines = lines_of(before.as_deref().unwrap_or_default());
            if self.open.get(&path).is_some_and(|(_, text)| lines_of(text) != lines) {
                return Err(file.clone());
            }
            if before.is_none() {
                changes.push(json!({ "kind": "create", "uri": uri }));
            }
            // The editor may have a manifest open that we do not see, so the lines before the new ones stay.
            let kept =
                lines.iter().zip(lines_of(after)).take_while(|(old, new)| **old == *new).count();
            let end = Position { line: lines.len(), character: 0 };
            let range = Range { end, ..Range::at_start_of(kept) };
            let text = String::from_iter(after.split_inclusive('\n').skip(kept));
            let edits = [json!({ "range": range, "newText": text })];
            changes
                .push(json!({ "textDocument": { "uri": uri, "version": null }, "edits": edits }));
        }
        Ok(json!({ "documentChanges": changes }))
    }
}

fn send(uri: &str, diagnostics: &[Value]) {
    let parameters = json!({ "uri": uri, "diagnostics": diagnostics });
    wire::notify("textDocument/publishDiagnostics", parameters);
}
