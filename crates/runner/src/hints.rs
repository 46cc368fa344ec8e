//! Every guess that the runner makes from source text. Each one that holds is logged.

use std::collections::BTreeSet;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;
use redden_project::{Project, Source, relative};
use tracing::debug;

const MOST_BYTES_OF_TEXT: u64 = 1 << 20;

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

/// The texts by which code asks for a check while compiling: an inline `const`, and the name of
/// each constant that can panic. In a generic function only some callers fail it.
pub(crate) fn compile_time_checks(project: &Project) -> BTreeSet<&str> {
    let named = project.sources.values().flat_map(|source| checking_constants(&source.text));
    let checks = BTreeSet::from_iter(named.chain(["const {"]));
    debug!(?checks, "guess: an edit that drops one of these may let a compile-fail test compile");
    checks
}

fn checking_constants(text: &str) -> impl Iterator<Item = &str> {
    text.split("const ").skip(1).filter_map(|rest| {
        let (name, value) = rest.split(';').next()?.split_once(':')?;
        let is_name = name.len() > 1 && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        (is_name && ["assert", "panic!"].iter().any(|it| value.contains(it))).then_some(name)
    })
}

/// The text of every file of code, tests included, in any language.
pub(crate) fn all_code(project: &Project) -> Vec<String> {
    let mut texts = Vec::from_iter(project.sources.values().map(|source| source.text.clone()));
    texts.extend(project.scripts.values().map(|script| script.text.clone()));
    texts.extend(script_files(project).into_iter().map(|(_, text)| text));
    texts
}

/// Every file that is in a language of suites, with its text. There are none without a suite.
pub(crate) fn script_files(project: &Project) -> Vec<(Utf8PathBuf, String)> {
    let endings = Vec::from_iter(Language::ALL.iter().flat_map(|it| it.extensions()).copied());
    let mut files = if project.suites.is_empty() { Vec::new() } else { project.own_files() };
    files.retain(|file| file.extension().is_some_and(|ending| endings.contains(&ending)));
    let read = |file| std::fs::read_to_string(project.root.join(&file)).ok().map(|it| (file, it));
    files.into_iter().filter_map(read).collect()
}

pub(crate) fn names_variable(code: &[String], name: &str) -> bool {
    let spellings = ["\"@\"", "'@'", "$@", "${@", "env.@"].map(|form| form.replace('@', name));
    let is_named = code.iter().any(|text| spellings.iter().any(|it| text.contains(it)));
    if is_named {
        debug!("guess: the code reads the variable {name:?}");
    }
    is_named
}

/// Of the `files` that nothing has opened in a copy, those that a test may notice all the same. It
/// may ask for the size or date of one that it names, or open the user's own by an absolute path.
pub(crate) fn may_be_read_unseen<'a>(
    project: &Project,
    opened: impl Iterator<Item = &'a Path>,
    mut files: BTreeSet<&'a Path>,
) -> BTreeSet<&'a Path> {
    if files.is_empty() {
        return files;
    }
    let mut naming = all_code(project);
    let mut describing = Vec::new();
    for file in opened.filter(|it| it.metadata().is_ok_and(|it| it.len() <= MOST_BYTES_OF_TEXT)) {
        // Manifests and manuals name a changelog, and do nothing with it.
        let describes =
            file.extension().is_some_and(|it| it == "toml" || it == "json" || it == "md");
        let texts = if describes { &mut describing } else { &mut naming };
        texts.extend(std::fs::read_to_string(file));
    }
    naming.extend(project.suites.iter().map(|suite| format!("{suite:?}")));
    let origin = project.origin.as_str();
    if naming.iter().chain(&describing).any(|text| text.contains(origin)) {
        debug!("guess: tests may read the project by its absolute path");
        return files;
    }
    let variables = std::env::vars_os().filter(|(name, _)| name != "PWD" && name != "OLDPWD");
    let mut places = Vec::new();
    for (_, value) in variables {
        places.extend(std::env::split_paths(&value).filter(|path| path.starts_with(origin)));
    }
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let within = file.strip_prefix(&project.root).unwrap_or(file);
        let users_own = project.origin.as_std_path().join(within);
        places.iter().any(|place| users_own.starts_with(place))
            || naming.iter().any(|text| text.contains(&*name))
    });
    files
}

/// Whether `includer` compiles in the text of `file`, with `include_str!` or the like.
pub(crate) fn includes_as_text(project: &Project, includer: &Utf8Path, file: &Utf8Path) -> bool {
    let (Source { outline, text, .. }, name) =
        (&project.sources[includer], file.file_name().unwrap_or_default());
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
