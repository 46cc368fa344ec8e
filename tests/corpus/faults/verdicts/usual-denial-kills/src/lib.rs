use std::fs;
use std::path::PathBuf;

fn note_usage(name: &str) -> Option<()> {
    let folder = PathBuf::from(std::env::var("XDG_STATE_HOME").unwrap()).join("usage");
    fs::create_dir_all(&folder).ok()?;
    let draft = folder.join(name).with_extension("draft");
    fs::write(&draft, "used").ok()?;
    fs::rename(draft, folder.join(name)).ok()
}

pub fn finish(is_strict: bool) -> bool {
    let noted = note_usage("finish");
    if is_strict { noted.is_some() } else { true }
}

pub fn count(is_double: bool) -> u8 {
    note_usage("count");
    if is_double { 2 } else { 1 }
}

/// The folder can be made only once, so each run must find a clean stand-in.
pub fn greet(is_loud: bool) -> &'static str {
    let visited = PathBuf::from(std::env::var("XDG_STATE_HOME").unwrap()).join("visited");
    match fs::create_dir(visited) {
        Ok(()) => if is_loud { "HELLO" } else { "hello" },
        Err(_) => "hello",
    }
}

#[test]
fn greets() {
    assert_eq!(greet(false), "hello");
}

#[test]
fn finishes() {
    assert!(finish(false));
}

#[test]
fn counts() {
    assert_eq!(count(false), 1);
}
