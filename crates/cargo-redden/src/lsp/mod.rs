//! `lsp`: serves an editor over the Language Server Protocol.
//!
//! This thread answers at once, from what is known. The one in `live.rs` does the audits.

mod files;
mod line_map;
mod marks;
mod requests;
mod server;
mod wire;

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message};
use redden_audit::Error;
use serde_json::{Value, json};

use self::server::Server;
use crate::flags::Flags;
use crate::live::{Live, Update};

enum Input {
    Message(Message),
    Update(Update),
    /// The editor has gone, or a signal has come.
    End,
}

/// Ends when the editor says so or closes the input, or at a signal.
pub(crate) fn serve(flags: &Flags) -> Result<(), Error> {
    let (sender, inputs) = mpsc::channel();
    let send = move |input| _ = sender.send(input);
    let wake = send.clone();
    redden_runner::on_interrupt(move || wake(Input::End))?;
    let wake = send.clone();
    // It is never joined, since a read of the input may never end.
    std::thread::spawn(move || {
        // The reader panics at a length that no memory holds, and the server must not outlive it.
        let _ = std::panic::catch_unwind(|| wire::read(|message| wake(Input::Message(message))));
        wake(Input::End);
    });
    let Some(capabilities) = initialize(&inputs) else { return Ok(()) };
    std::thread::scope(|scope| {
        let live = Live::start(scope, flags, move |update| send(Input::Update(update)));
        let mut server = Server::new(live, capabilities);
        loop {
            let due = server.next_showing();
            let wait = due.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
            match inputs.recv_timeout(wait) {
                Ok(Input::Message(Message::Notification(it))) if it.method == "exit" => return,
                Ok(Input::End | Input::Update(Update::Gone)) => return,
                Ok(Input::Message(message)) => server.take_message(message),
                Ok(Input::Update(update)) => server.take_update(update),
                Err(_) => {}
            }
            if due.is_some_and(|it| it <= Instant::now()) {
                server.show();
            }
        }
    });
    Ok(())
}

/// Goes to the editor's folder, and gives what the editor can do. `None` if it ends before that.
fn initialize(inputs: &Receiver<Input>) -> Option<Value> {
    loop {
        let request = match inputs.recv().ok()? {
            Input::Message(Message::Request(request)) => request,
            Input::Message(Message::Notification(it)) if it.method == "exit" => return None,
            Input::End => return None,
            _ => continue,
        };
        if request.method != "initialize" {
            let refusal = (ErrorCode::ServerNotInitialized, "`initialize` must come first".into());
            wire::answer(request.id, Err(refusal));
            continue;
        }
        let parameters = request.params;
        let named = [&parameters["rootUri"], &parameters["workspaceFolders"][0]["uri"]];
        if let Some(root) = named.into_iter().find_map(|uri| wire::path_of(uri.as_str()?))
            && let Err(cause) = std::env::set_current_dir(&root)
        {
            let message = format!("cannot enter {root}: {cause}. Open the project's folder.");
            wire::answer(request.id, Err((ErrorCode::InvalidParams, message)));
            continue;
        }
        let info = json!({ "name": "redden", "version": env!("CARGO_PKG_VERSION") });
        let result = json!({ "capabilities": requests::capabilities(), "serverInfo": info });
        wire::answer(request.id, Ok(result));
        return Some(parameters["capabilities"].clone());
    }
}
