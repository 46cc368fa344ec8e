//! A call of rustc that cargo has made, turned to another end.

use camino::Utf8Path;

use super::cargo::in_project;
use crate::sandbox::Launch;

/// Options with a value that rustdoc takes as rustc does.
const SHARED_OPTIONS: [&str; 7] =
    ["--cfg", "--crate-name", "--crate-type", "--edition", "--extern", "--target", "-L"];
/// Without these an edit can vanish from the code: by being inlined only in other crates, or with a
/// function that nothing here calls. The last hides the names of variables. Lines and columns stay in
/// the code, since a caller can see them.
const WHOLE_CODE: [&str; 7] = [
    "-Copt-level=3",
    "-Ccodegen-units=1",
    "-Cdebuginfo=0",
    "-Clto=off",
    "-Clink-dead-code",
    "-Zcross-crate-inline-threshold=never",
    "-Zfewer-names",
];

/// Whether it compiles the target with this root file, and not as a test.
pub(crate) fn compiles(call: &Launch, root: &Utf8Path, file: &Utf8Path) -> bool {
    call.args.iter().any(|arg| in_project(root, call.folder.join(arg)) == file)
        && !call.args.iter().any(|arg| arg == "--test")
}

fn unstable(mut call: Launch) -> Launch {
    call.set("RUSTC_BOOTSTRAP", 1);
    // It names descriptors of a cargo that has ended.
    call.env.remove("CARGO_MAKEFLAGS");
    call
}

/// Writes the crate's public items, as JSON, to the folder `output`.
pub(crate) fn as_rustdoc(
    call: &Launch,
    rustdoc: &str,
    source: &Utf8Path,
    output: &Utf8Path,
) -> Launch {
    let mut given = call.args.iter();
    let mut args = vec![source.to_string()];
    while let Some(arg) = given.next() {
        if SHARED_OPTIONS.contains(&arg.as_str()) {
            args.extend([arg].into_iter().chain(given.next()).cloned());
        } else if arg.split_once('=').is_some_and(|(name, _)| SHARED_OPTIONS.contains(&name)) {
            args.push(arg.clone());
        }
    }
    let own =
        ["--cap-lints=allow", "-Zunstable-options", "--output-format=json", "-o", output.as_str()];
    args.extend(own.map(String::from));
    unstable(Launch { program: rustdoc.into(), args, ..call.clone() })
}

/// Writes the crate's optimised LLVM IR to the folder `output`. `None` if the call is not as
/// expected, and might write over cargo's own files.
pub(crate) fn as_optimised_code(
    call: &Launch,
    has_checks: bool,
    output: &Utf8Path,
) -> Option<Launch> {
    let mut args = call.args.clone();
    let folder = args.iter().position(|arg| arg == "--out-dir")? + 1;
    *args.get_mut(folder)? = output.to_string();
    *args.iter_mut().find(|arg| arg.starts_with("--emit="))? = "--emit=llvm-ir".into();
    if let Some(at) = args.iter().position(|arg| arg.starts_with("incremental=")) {
        args.drain(at.checked_sub(1)?..=at);
    }
    args.extend(WHOLE_CODE.map(String::from));
    args.extend(["debug-assertions", "overflow-checks"].map(|it| format!("-C{it}={has_checks}")));
    Some(unstable(Launch { args, ..call.clone() }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call() -> Launch {
        let args =
            "--crate-name a --edition=2021 a.rs --emit=link -C incremental=t --out-dir t --cfg x";
        Launch { args: args.split(' ').map(String::from).collect(), ..Launch::default() }
    }

    #[test]
    fn rustdoc_gets_only_what_it_takes() {
        let args = as_rustdoc(&call(), "rustdoc", "a.rs".as_ref(), "o".as_ref()).args.join(" ");
        assert!(
            args.starts_with("a.rs --crate-name a --edition=2021 --cfg x --cap-lints"),
            "{args}"
        );
    }

    #[test]
    fn optimised_code_is_written_nowhere_that_cargo_writes() {
        let args = as_optimised_code(&call(), true, "o".as_ref()).unwrap().args.join(" ");
        assert!(args.contains("a.rs --emit=llvm-ir --out-dir o --cfg x -Copt-level=3"), "{args}");
        assert!(as_optimised_code(&Launch::default(), true, "o".as_ref()).is_none());
    }
}
