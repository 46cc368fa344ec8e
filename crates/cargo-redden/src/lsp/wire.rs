//! The messages to and from the editor, and its names for files.

use std::io::{BufRead, ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Hands on each message until the input ends. What is no message is answered with an error.
pub(super) fn read(hand_on: impl Fn(Message)) {
    let mut input = std::io::stdin().lock();
    loop {
        match Message::read(&mut input) {
            Ok(Some(message)) => hand_on(message),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                // Its id is not known, and the crate's own responses must have one.
                let code = ErrorCode::ParseError as i32;
                let error = json!({ "code": code, "message": error.to_string() });
                let text = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
                let mut output = std::io::stdout().lock();
                let _ = write!(output, "Content-Length: {}\r\n\r\n{text}", text.len());
                let _ = output.flush();
                drop(output);
                skip_to_a_header(&mut input);
            }
            Ok(None) | Err(_) => return,
        }
    }
}

/// After a wrong length, the rest of a message stands where the next should begin.
fn skip_to_a_header(input: &mut impl BufRead) {
    const HEADER: &[u8] = b"Content-Length";
    while let Ok(bytes @ [_, ..]) = input.fill_buf() {
        let header = bytes.windows(HEADER.len()).position(|it| it == HEADER);
        let length = header.unwrap_or(bytes.len());
        input.consume(length);
        if header.is_some() {
            return;
        }
    }
}

fn send(message: Message) {
    // If the editor has gone, the input ends too, and that ends the server.
    let _ = message.write(&mut std::io::stdout().lock());
}

pub(super) fn notify(method: &str, parameters: Value) {
    send(Notification::new(method.into(), parameters).into());
}

pub(super) fn ask(id: RequestId, method: &str, parameters: Value) {
    send(Request::new(id, method.into(), parameters).into());
}

pub(super) fn answer(id: RequestId, result: Result<Value, (ErrorCode, String)>) {
    send(match result {
        Ok(value) => Response::new_ok(id, value).into(),
        Err((code, message)) => Response::new_err(id, code as i32, message).into(),
    });
}

pub(super) fn uri_of(path: &Utf8Path) -> String {
    let path = if cfg!(windows) {
        format!("/{}", path.as_str().replace('\\', "/"))
    } else {
        path.to_string()
    };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

/// The real path, even of a file that has yet to be saved. `None` for what is no local file.
pub(super) fn path_of(uri: &str) -> Option<Utf8PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let rest = rest.strip_prefix("localhost").unwrap_or(rest);
    let decoded = percent_decode_str(rest).decode_utf8().ok()?;
    let within = decoded.strip_prefix('/')?;
    let path = Utf8Path::new(if cfg!(windows) { within } else { &decoded });
    let of_folder = || Some(path.parent()?.canonicalize_utf8().ok()?.join(path.file_name()?));
    Some(path.canonicalize_utf8().ok().or_else(of_folder).unwrap_or(path.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_path_with_spaces_accents_and_signs_comes_back_as_it_was() {
        let path = Utf8Path::new("/no such/é #1/100%.rs");
        assert_eq!(uri_of(path), "file:///no%20such/%C3%A9%20%231/100%25.rs");
        assert_eq!(path_of(&uri_of(path)).unwrap(), path);
        assert_eq!(path_of("untitled:1"), None);
        assert_eq!(path_of("file://server/share"), None);
    }
}
