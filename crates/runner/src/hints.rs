//! Every guess that the runner makes from source text. Each one that holds is logged.

use std::borrow::Cow;
use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Project, Source, TargetKind, relative};
use tracing::debug;

/// Whether any audited file shows a sign.
fn guess(project: &Project, what: &str, is_sign: impl Fn(&str) -> bool) -> bool {
    let sources = project.sources.iter().map(|(file, source)| (file, &source.text));
    let mut texts =
        sources.chain(project.scripts.iter().map(|(file, script)| (file, &script.text)));
    let found = texts.find(|(_, text)| is_sign(text));
    if let Some((file, _)) = found {
        debug!(?file, "guess: {what}");
    }
    found.is_some()
}

/// Two workers that run the same test may then want the same port.
pub(crate) fn uses_ports(project: &Project) -> bool {
    guess(project, "tests use ports, so a red is confirmed with nothing else running", names_a_port)
}

fn names_a_port(text: &str) -> bool {
    text.contains("bind(") || text.contains("connect(")
}

/// The targets whose code has state that outlasts a test.
#[derive(Default)]
pub(crate) struct TargetsWithState<'a> {
    pub(crate) root_files: BTreeSet<&'a Utf8Path>,
    /// One is a library, to which any other target may link.
    pub(crate) has_a_library: bool,
    /// Some of that library's state is in a file that is not woven, so a binary may hold it unseen.
    pub(crate) has_an_unwoven_library: bool,
}

pub(crate) fn targets_with_state<'a>(
    project: &'a Project,
    woven_files: &BTreeSet<Utf8PathBuf>,
) -> TargetsWithState<'a> {
    let targets = project.packages.iter().flat_map(|package| &package.targets);
    let libraries = targets.filter(|target| target.kind == TargetKind::Lib);
    let libraries = Vec::from_iter(libraries.map(|library| &library.root_file));
    let mut found = TargetsWithState::default();
    for (file, source) in project.sources.iter().filter(|(_, it)| has_global_state(&it.text)) {
        debug!(?file, "guess: tests share state, so they also run beside each other");
        found.root_files.extend(source.roots.iter().map(|root| root.as_path()));
        let is_in_a_library = libraries.iter().any(|&root| source.roots.contains(root));
        found.has_a_library |= is_in_a_library;
        found.has_an_unwoven_library |= is_in_a_library && !woven_files.contains(file);
    }
    found
}

/// A `static` can change only if it is `mut`, or its type is more than numbers, text, and lists of those.
fn has_global_state(text: &str) -> bool {
    let mut statics = text.match_indices("static ").filter(|(at, _)| !text[..*at].ends_with('\''));
    let can_change = |(at, word): (usize, &str)| {
        let head = text[at + word.len()..].split(['=', '{']).next().unwrap_or_default();
        let Some((name, of_type)) = head.split_once(':') else { return false };
        let mut letters = of_type.chars().zip(of_type.chars().skip(1));
        let names_a_type = letters.any(|(one, next)| one.is_uppercase() && next.is_lowercase());
        name.starts_with("mut ") || name.split_whitespace().count() <= 2 && names_a_type
    };
    statics.any(can_change)
        || ["set_var(", "remove_var(", "set_current_dir("].iter().any(|sign| text.contains(sign))
}

/// For systems on which reads cannot be watched.
pub(crate) fn may_read_sources(project: &Project) -> bool {
    guess(project, "a test reads source files, so survivors get plain builds", names_a_source_file)
}

fn names_a_source_file(text: &str) -> bool {
    [".rs\"", "\"src\"", "file!("].iter().any(|sign| text.contains(sign))
}

/// Such code may assert on what a panic prints.
pub(crate) fn tests_backtraces(project: &Project) -> bool {
    guess(
        project,
        "the code looks at backtraces, so they are built and printed as usual",
        names_backtraces,
    )
}

fn names_backtraces(text: &str) -> bool {
    ["\"RUST_BACKTRACE\"", "stack backtrace"].iter().any(|sign| text.contains(sign))
}

const INLINE_CONSTANT: &str = "const {";

/// The texts by which code asks for a check while compiling: an inline `const`, and the name of
/// each constant that can panic. In a generic function only some callers fail it.
pub(crate) fn compile_time_checks(project: &Project) -> BTreeSet<&str> {
    let named = project.sources.values().flat_map(|source| checking_constants(&source.text));
    let checks = BTreeSet::from_iter(named.chain([INLINE_CONSTANT]));
    debug!(?checks, "guess: an edit that drops one of these may let a compile-fail test compile");
    checks
}

/// Whether the edit of a body may change a doctest that never enters it: by one of the
/// [`compile_time_checks`], or since the doctest includes a source file.
pub(crate) fn may_doctests_rest_on_unrun_code(project: &Project) -> bool {
    let checks =
        |text: &str| text.contains(INLINE_CONSTANT) || checking_constants(text).next().is_some();
    project.sources.values().any(|source| checks(&source.text))
        || lines_of_docs(project).any(|line| line.contains("include") && line.contains(".rs\""))
}

pub(crate) fn lines_of_docs(project: &Project) -> impl Iterator<Item = &str> {
    project.sources.values().flat_map(|source| source.text.lines()).filter(|line| is_a_doc(line))
}

pub(crate) fn is_a_doc(line: &str) -> bool {
    ["///", "//!"].iter().any(|opening| line.trim_start().starts_with(opening))
}

fn checking_constants(text: &str) -> impl Iterator<Item = &str> {
    text.split("const ").skip(1).filter_map(|rest| {
        let (name, value) = rest.split(';').next()?.split_once(':')?;
        let is_name = name.len() > 1 && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        (is_name && ["assert", "panic!"].iter().any(|it| value.contains(it))).then_some(name)
    })
}

/// The text of every file of code, tests included, in any language.
pub(crate) fn all_code(project: &Project) -> Vec<Cow<'_, str>> {
    let sources = project.sources.values().map(|source| Cow::from(&source.text));
    sources.chain(project.script_texts().map(|(_, text)| text)).collect()
}

pub(crate) fn names_variable(code: &[Cow<'_, str>], name: &str) -> bool {
    let spellings = ["\"@\"", "'@'", "$@", "${@", "env.@"].map(|form| form.replace('@', name));
    let is_named = code.iter().any(|text| spellings.iter().any(|it| text.contains(it)));
    if is_named {
        debug!("guess: the code reads the variable {name:?}");
    }
    is_named
}

/// Whether `includer` compiles in the text of `file`, with `include_str!` or the like.
pub(crate) fn includes_as_text(project: &Project, includer: &Utf8Path, file: &Utf8Path) -> bool {
    let Source { outline, text, .. } = &project.sources[includer];
    let name = file.file_name().unwrap_or_default();
    let is_included = outline.included_text.iter().any(|included| match included {
        Some(path) => {
            let beside = relative(&project.root, &project.root.join(includer.with_file_name(path)));
            // In a macro, the path starts at whichever file calls it.
            match project.sources.contains_key(&beside) && !text.contains("macro_rules") {
                true => beside == file,
                false => path.rsplit('/').next() == Some(name),
            }
        }
        None => text.contains(&format!("{name}\"")) || includer == file && text.contains("file!("),
    });
    if is_included {
        debug!(?file, ?includer, "guess: it is included as text, so it is not woven");
    }
    is_included
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_static_that_can_change_is_state() {
        for state in [
            "static N: AtomicU32 = AtomicU32::new(0);",
            "pub static mut N: u8 = 0;",
            "lazy_static! { static ref SEEN: Vec<u8> = load(); }",
            "static ALL: [Mutex<u8>; 2] = new();",
            "static LAST: Option<Mutex<u8>> = None;",
            "std::env::set_var(name, value)",
        ] {
            assert!(has_global_state(state), "{state}");
        }
        for constant in [
            "static TABLE: [(u8, &str); SIZE] = [];",
            "fn f(name: &'static str, to: Place) {}",
            "// A static that has no type: None",
        ] {
            assert!(!has_global_state(constant), "{constant}");
        }
    }

    #[test]
    fn either_end_of_a_socket_is_a_port() {
        let texts =
            ["TcpListener::bind(address)", "TcpStream::connect(address)", "let binding = 1;"];
        assert_eq!(texts.map(names_a_port), [true, true, false]);
    }

    #[test]
    fn a_comment_on_backtraces_is_no_use_of_them() {
        let texts = [
            "var(\"RUST_BACKTRACE\")",
            "contains(\"stack backtrace:\")",
            "// Set RUST_BACKTRACE=1.",
        ];
        assert_eq!(texts.map(names_backtraces), [true, true, false]);
    }

    #[test]
    fn only_a_named_constant_that_can_panic_is_a_check() {
        let text =
            "const FITS: () = { assert!(N > 0); }; const MOST: u8 = 1; const _: () = panic!();
            const fn f(n: u8) { assert!(n > 0); }";
        assert_eq!(Vec::from_iter(checking_constants(text)), ["FITS"]);
    }

    #[test]
    fn a_path_to_rust_code_suggests_that_it_is_read() {
        let texts =
            ["read(\"src/lib.rs\")", "read_dir(\"src\")", "read(file!())", "read(\"a.json\")"];
        assert_eq!(texts.map(names_a_source_file), [true, true, true, false]);
    }
}
