//! What a verdict depends on outside the project's files and its toolchain.

use redden_project::Project;

use super::SessionOptions;
use crate::Options;
use crate::rust::hints;
use crate::store::digest;

/// Variables that tools and libraries read, beside those that the project's own code names.
const VARIABLE_PREFIXES: [&str; 16] = [
    "CARGO_BUILD",
    "CARGO_ENCODED",
    "CARGO_PROFILE",
    "CARGO_TARGET",
    "CC",
    "CFLAGS",
    "INSTA_",
    "LANG",
    "LC_",
    "LD_",
    "NEXTEST_PROFILE",
    "PROPTEST",
    "QUICKCHECK",
    "REDDEN_BACK_END",
    "RUST",
    "TZ",
];

/// A digest of the options, the environment and redden's own version.
pub(super) fn conditions(project: &Project, options: &Options, asked: &SessionOptions) -> String {
    let Options {
        engine,
        detail,
        cargo_args,
        test_args,
        test_tool,
        timeout,
        memory_limit,
        writable,
        ..
    } = options;
    let options = format!(
        "{:?}",
        (
            engine,
            detail,
            cargo_args,
            test_args,
            test_tool,
            timeout,
            memory_limit,
            writable,
            asked.time_factor
        )
    );
    let is_read = |name: &str| {
        VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            && !name.starts_with("RUST_RECURSION")
            || ["PATH", "PYTHONPATH", "VIRTUAL_ENV", "NODE_OPTIONS"].contains(&name)
            || hints::reads_variable(project, name)
    };
    let variables = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_read));
    let mut parts: Vec<_> = variables.map(|pair| format!("{pair:?}")).collect();
    parts.sort();
    // Another build of redden may judge otherwise.
    let program = std::env::current_exe().and_then(|path| path.metadata()).map(|file| file.len());
    digest(
        parts
            .into_iter()
            .chain([options, format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.ok())]),
    )
}
