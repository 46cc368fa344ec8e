//! The functions under test that have `#[track_caller]`, and so give their panics a test's line.

use std::collections::HashMap;

use camino::Utf8PathBuf;
use redden_project::{Project, Role};

/// By a function's own name, the files that have one.
#[derive(Debug)]
pub(crate) struct TrackedCallers(HashMap<String, Vec<Utf8PathBuf>>);

impl TrackedCallers {
    pub(super) fn of(project: &Project) -> Self {
        let mut files = HashMap::<_, Vec<_>>::new();
        for (file, source) in project.sources.iter().filter(|(_, it)| it.role != Role::Test) {
            for function in &source.outline.functions {
                if function.tracks_caller && !source.outline.is_test_only(function.span) {
                    let name = function.path.rsplit("::").next().unwrap_or_default();
                    files.entry(name.to_owned()).or_default().push(file.clone());
                }
            }
        }
        Self(files)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn files_of(&self, name: &str) -> &[Utf8PathBuf] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

/// The last name of the path that this code begins with, if it calls that as a function or a method.
pub(super) fn callee(code: &str) -> Option<&str> {
    // rustc places a call of `Index` at its bracket.
    if code.starts_with('[') {
        return Some("index");
    }
    let mut depth = 0;
    let mut name = "";
    for piece in code.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_') {
        let (end, sign) = piece.char_indices().next_back()?;
        if depth == 0 && end > 0 {
            name = &piece[..end];
        }
        match sign {
            '<' => depth += 1,
            '>' => depth -= 1,
            '(' if depth == 0 => return Some(name),
            ':' => {}
            _ if depth > 0 => {}
            _ => return None,
        }
    }
    None
}

/// Whether the last panic is seen to come through a function of this name that is not the standard
/// library's. `None` unless a short backtrace names some function.
pub(super) fn is_in_backtrace(name: &str, printed: &str) -> Option<bool> {
    let (_, backtrace) = printed.rsplit_once("\nstack backtrace:\n")?;
    let frames = Vec::from_iter(backtrace.lines().filter_map(symbol_of));
    // A test may have that name too, and libtest calls it through a closure of its own.
    let is_the_test = |frame| frames.iter().any(|it| it.starts_with(&format!("{frame}::{{")));
    let is_callee = |&frame| last_name(frame) == name && !is_standard(frame) && !is_the_test(frame);
    (!frames.is_empty()).then(|| frames.iter().any(is_callee))
}

/// Of a line such as `  3: shop::Cart::get`. A full backtrace puts an address first and spells its
/// symbols otherwise, and an inlined or stripped function may have no path.
fn symbol_of(line: &str) -> Option<&str> {
    let (number, symbol) = line.trim().split_once(": ")?;
    let is_path = !symbol.trim_start().starts_with("0x") && symbol.contains("::");
    (number.parse::<usize>().is_ok() && is_path).then_some(symbol)
}

fn last_name(symbol: &str) -> &str {
    let without_arguments = if symbol.ends_with('>') { symbol.split_once("::<") } else { None };
    let path = without_arguments.map_or(symbol, |(path, _)| path);
    path.rsplit("::").next().unwrap_or(path)
}

/// The first path of a symbol is that of its module or its type.
fn is_standard(symbol: &str) -> bool {
    let before = symbol.split("::").next().unwrap_or_default();
    let root = before.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next();
    matches!(root, Some("alloc" | "core" | "std"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_callee_is_the_last_name_of_a_path_that_is_called() {
        for call in ["get(1)", "shop::Cart::<Vec<u8>>::get::<u8>(1)", "<Cart as Items>::get(a)"] {
            assert_eq!(callee(call), Some("get"), "{call}");
        }
        assert_eq!(callee("[get(1)]"), Some("index"));
        for other in ["assert!(get(1))", "items[get(1)]", "a + get(1)", "get"] {
            assert_eq!(callee(other), None, "{other}");
        }
    }

    #[test]
    fn a_backtrace_tells_a_callee_from_its_namesake_in_the_standard_library() {
        let is_seen = |name, frames: &[&str]| {
            let mut printed = "it failed\nstack backtrace:\n".to_owned();
            let machinery = ["__rustc::rust_begin_unwind", "core::panicking::panic_fmt"];
            for (number, frame) in machinery.iter().chain(frames).chain(&["it::test"]).enumerate() {
                printed += &format!("   {number}: {frame}\n             at ./a.rs:1:1\n");
            }
            is_in_backtrace(name, &printed).unwrap()
        };
        let standard = ["core::option::unwrap_failed", "core::option::Option<T>::unwrap"];
        assert!(!is_seen("unwrap", &standard));
        assert!(is_seen("unwrap", &[standard[0], standard[1], "<shop::Slot>::unwrap::<u8>"]));
        for other in [&[][..], &["unwrap"], &["tests::unwrap", "tests::unwrap::{{closure}}"]] {
            assert!(!is_seen("unwrap", other), "{other:?}");
        }
        assert_eq!(is_in_backtrace("unwrap", "it failed"), None);
        for frame in ["<unknown>", "    0x55d0 - <core[1f]::option::Option<u8>>::unwrap"] {
            assert_eq!(
                is_in_backtrace("unwrap", &format!("\nstack backtrace:\n 0: {frame}")),
                None
            );
        }
    }
}
