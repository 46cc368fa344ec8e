//! What a verdict depends on: the project's files, the options and the environment.

use redden_project::Project;

use crate::Options;
use crate::rust::hints;
use crate::store::{Digests, NamedInputs, digest};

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

/// Digests of the options, the environment and redden's own version.
fn conditions(project: &Project, options: &Options) -> Digests {
    let Options {
        engine,
        detail,
        cargo_args,
        test_args,
        test_tool,
        timeout,
        memory_limit,
        write_limit,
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
            write_limit,
            writable,
            options.time_factor
        )
    );
    let is_read = |name: &str| {
        VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            && !name.starts_with("RUST_RECURSION")
            || ["PATH", "PYTHONPATH", "VIRTUAL_ENV", "NODE_OPTIONS"].contains(&name)
            || hints::reads_variable(project, name)
    };
    let variables = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_read));
    let variables = variables.map(|(name, value)| {
        (format!("the variable {}", name.display()), digest([value.as_encoded_bytes()]))
    });
    // Another build of redden may judge otherwise.
    let program = std::env::current_exe().and_then(|path| path.metadata()).map(|file| file.len());
    let version = format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.ok());
    let own = [("the command or its settings", options), ("redden itself", version)];
    variables.chain(own.map(|(name, value)| (name.into(), digest([value])))).collect()
}

/// All that a verdict can depend on, but for what only one engine knows of.
pub(super) fn named_inputs(
    project: &Project,
    options: &Options,
    data_digests: &Digests,
) -> NamedInputs {
    let sources = project.sources.iter();
    let mut others = conditions(project, options);
    others.extend(data_digests.clone());
    NamedInputs {
        sources: sources.map(|(file, it)| (format!("{file:?}"), digest([&it.text]))).collect(),
        others,
    }
}
