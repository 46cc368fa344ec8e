//! What the server does at each message from the editor, and at each update from the audit.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use redden_audit::{NewText, View};
use redden_model::{Judgement, Mutant};
use redden_report::visible;
use serde::Deserialize;
use serde_json::{Value, json};

use super::files::Files;
use super::requests::{self, ACCEPT, Answer, REPLAY, WITNESS};
use super::wire;
use crate::live::{self, Action, Live, Task, Update};

/// Verdicts come in bursts, and each showing folds all survivors into entries anew.
const GATHERING: Duration = Duration::from_millis(30);
/// So many times as long as the last showing took, which leaves the processor to the audit.
const REST_AFTER_A_SHOWING: u32 = 5;
/// Starts the id of each of our requests.
const OWN_IDS: &str = "redden-";
const INFO: u8 = 3;
const LOG: u8 = 4;
/// For an editor that cannot ask its user for a line of text.
const STOCK_REASONS: [&str; 3] = [
    "It changes nothing that a caller can see.",
    "It changes only speed or logging.",
    "A test would cost more than it is worth.",
];

pub(super) struct Server {
    live: Live,
    capabilities: Value,
    files: Files,
    view: View,
    /// They have yet to be laid over the view.
    verdicts: Vec<(Mutant, Judgement)>,
    next_showing: Option<Instant>,
    rest: Duration,
    last_id: i32,
    /// By the ids of our requests, what each answer is for.
    questions: HashMap<RequestId, Question>,
    /// The token of the progress that the editor shows.
    progress: Option<i32>,
    last_failure: String,
    is_shut_down: bool,
}

enum Question {
    /// Why the entry of the mutant with this id may survive.
    Reason(String),
    Edit,
}

#[derive(Deserialize)]
struct Command {
    command: String,
    #[serde(default)]
    arguments: Vec<String>,
}

impl Server {
    pub(super) fn new(live: Live, capabilities: Value) -> Self {
        Self {
            live,
            capabilities,
            files: Files::default(),
            view: View::default(),
            verdicts: Vec::new(),
            next_showing: None,
            rest: GATHERING,
            last_id: 0,
            questions: HashMap::new(),
            progress: None,
            last_failure: String::new(),
            is_shut_down: false,
        }
    }

    pub(super) fn take_message(&mut self, message: Message) {
        match message {
            Message::Request(Request { id, method, params }) => {
                wire::answer(id, self.answer(&method, params));
            }
            Message::Notification(notification) => self.take_notification(notification),
            Message::Response(response) => self.take_response(response),
        }
    }

    fn answer(&mut self, method: &str, parameters: Value) -> Answer {
        match method {
            _ if self.is_shut_down => {
                Err((ErrorCode::InvalidRequest, "redden is shut down".into()))
            }
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "workspace/executeCommand" => self.execute(requests::read(parameters)?),
            _ => requests::answer(&self.files, method, parameters),
        }
    }

    fn execute(&mut self, Command { command, arguments }: Command) -> Answer {
        let (id, action) = match (command.as_str(), &arguments[..]) {
            (REPLAY, [id]) => (id, Action::Replay),
            (WITNESS, [id]) => (id, Action::FindWitness),
            (ACCEPT, [id, reason]) => (id, Action::Accept { reason: reason.clone() }),
            (ACCEPT, [id]) => {
                let actions = STOCK_REASONS.map(|title| json!({ "title": title }));
                let question =
                    json!({ "type": INFO, "message": "Why may it survive?", "actions": actions });
                let asked = self.ask("window/showMessageRequest", question);
                self.questions.insert(asked, Question::Reason(id.clone()));
                return Ok(Value::Null);
            }
            _ => {
                let usage = format!("give a mutant's id to {REPLAY}, {WITNESS} or {ACCEPT}");
                return Err((ErrorCode::InvalidParams, usage));
            }
        };
        self.live.submit(Task::Act(id.clone(), action));
        Ok(Value::Null)
    }

    /// One that cannot be read is passed over, since a notification gets no answer.
    fn take_notification(&mut self, Notification { method, params }: Notification) {
        let document = &params["textDocument"];
        let Some(uri) = document["uri"].as_str() else { return };
        let last_change = params["contentChanges"].as_array().and_then(|all| all.last());
        let text = last_change.unwrap_or(document)["text"].as_str().map(String::from);
        match method.strip_prefix("textDocument/") {
            Some("didOpen") if text.is_some() => {
                self.files.set_text(uri.into(), text);
                self.files.publish_again(uri);
            }
            Some("didChange") if text.is_some() => self.files.set_text(uri.into(), text),
            Some("didClose") => self.files.set_text(uri.into(), None),
            Some("didSave") => self.live.submit(Task::Judge(Vec::from_iter(wire::path_of(uri)))),
            _ => {}
        }
    }

    fn take_response(&mut self, Response { id, result, error }: Response) {
        let result = result.unwrap_or_default();
        match self.questions.remove(&id) {
            Some(Question::Reason(id)) if error.is_some() => {
                tell(&format!("Run `cargo redden accept {id} --entry --reason TEXT`."));
            }
            Some(Question::Reason(id)) => {
                if let Some(reason) = result["title"].as_str() {
                    self.live.submit(Task::Act(id, Action::Accept { reason: reason.into() }));
                }
            }
            Some(Question::Edit) if result["applied"] == true => {
                tell("The test is inserted. Check that its expected value is right, and save it.");
            }
            Some(Question::Edit) => {
                tell(
                    "The editor has not inserted the test. `cargo redden settle` writes it as a patch.",
                );
            }
            None if id.to_string().contains(OWN_IDS) => {}
            // Whatever has an id and is no request is read as a response.
            None => wire::answer(id, Err((ErrorCode::InvalidRequest, "it names no method".into()))),
        }
    }

    pub(super) fn take_update(&mut self, update: Update) {
        match update {
            Update::View(view) => {
                self.view = *view;
                self.verdicts.clear();
                self.show();
                if self.progress.is_none() {
                    set_status(&live::state_of(&self.view), "");
                }
            }
            Update::Judged(judged) => {
                self.verdicts.push(*judged);
                self.next_showing.get_or_insert(Instant::now() + self.rest);
            }
            Update::Busy => self.begin_progress(),
            Update::Idle(_) => {
                self.last_failure.clear();
                self.end_progress(&live::state_of(&self.view), "");
            }
            Update::Failed(cause) => {
                let cause = visible(&cause);
                let first_line = cause.lines().next().unwrap_or_default();
                self.end_progress(first_line.trim_end_matches(':'), &cause);
                if cause != self.last_failure {
                    wire::notify("window/logMessage", json!({ "type": LOG, "message": cause }));
                }
                self.last_failure = cause;
            }
            Update::Answer(text) => tell(&text),
            Update::Witnesses(texts) => self.insert(&texts),
            Update::Gone => {}
        }
    }

    /// When the verdicts that have come since the last showing are due. `None` if there are none.
    pub(super) fn next_showing(&self) -> Option<Instant> {
        self.next_showing
    }

    pub(super) fn show(&mut self) {
        let began = Instant::now();
        self.view.take_in(self.verdicts.drain(..));
        self.files.show(&self.view);
        if self.capabilities["workspace"]["codeLens"]["refreshSupport"] == true {
            self.ask("workspace/codeLens/refresh", Value::Null);
        }
        self.next_showing = None;
        self.rest = GATHERING.max(began.elapsed() * REST_AFTER_A_SHOWING);
    }

    fn insert(&mut self, texts: &[NewText]) {
        match self.files.edit(&self.view.root, texts) {
            Ok(edit) => {
                let asked =
                    self.ask("workspace/applyEdit", json!({ "label": "redden", "edit": edit }));
                self.questions.insert(asked, Question::Edit);
            }
            Err(file) => tell(&format!("Save {file}, and ask for the witness again.")),
        }
    }

    fn ask(&mut self, method: &str, parameters: Value) -> RequestId {
        self.last_id = self.last_id.wrapping_add(1);
        let id = RequestId::from(format!("{OWN_IDS}{}", self.last_id));
        wire::ask(id.clone(), method, parameters);
        id
    }

    /// A save that ends the judging of the last one goes on with its progress.
    fn begin_progress(&mut self) {
        if self.progress.is_some() {
            return;
        }
        let token = self.last_id;
        self.progress = Some(token);
        set_status("judging", "");
        if self.shows_progress() {
            self.ask("window/workDoneProgress/create", json!({ "token": token }));
            let value = json!({ "kind": "begin", "title": "redden", "message": "judging" });
            wire::notify("$/progress", json!({ "token": token, "value": value }));
        }
    }

    fn end_progress(&mut self, status: &str, details: &str) {
        if let Some(token) = self.progress.take().filter(|_| self.shows_progress()) {
            let value = json!({ "kind": "end", "message": status });
            wire::notify("$/progress", json!({ "token": token, "value": value }));
        }
        set_status(status, details);
    }

    fn shows_progress(&self) -> bool {
        self.capabilities["window"]["workDoneProgress"] == true
    }
}

/// For a status bar. An editor that does not know this notification passes over it.
fn set_status(text: &str, details: &str) {
    wire::notify("$/redden/status", json!({ "text": text, "details": details }));
}

/// Only for what the user has asked for, since an editor may show it in a window of its own.
fn tell(text: &str) {
    let text = visible(text);
    // VS Code would make a link of `[words](command:name)`, which a test may have printed.
    let line = text.lines().next().unwrap_or_default().replace("](", "] (");
    wire::notify("window/showMessage", json!({ "type": INFO, "message": line }));
    if line != text {
        wire::notify("window/logMessage", json!({ "type": LOG, "message": text }));
    }
}
