//! Has rustdoc compile each doctest once, and keeps the binaries that it would throw away.

use camino::Utf8Path;
use redden_model::{Span, TestName};
use redden_weave::{Diagnostic, Place, Weave};

use crate::cargo::{Recipe, in_project};
use crate::context::{Context, digest};
use crate::error::Result;
use crate::libtest;
use crate::process::{Cost, End, Launch, Launcher, Limits};
use crate::shim::{self, COLLECTED, Orders, Task};
use crate::stage::Stage;
use crate::suite::{Binary, Case, Kind, Traits};

/// Tells merged doctests where their own binary is, so that each runs in a process of its own.
const MERGED_PATH: &str = "RUSTDOC_DOCTEST_BIN_PATH";

pub(super) struct Collected {
    pub(super) binaries: Vec<Binary>,
    pub(super) misfits: Vec<TestName>,
    pub(super) output: String,
    pub(super) cost: Cost,
}

pub(super) fn collect(
    context: &Context<'_>,
    recipe: &Recipe<'_>,
    stage: &Stage,
    launcher: &mut Launcher,
    rustdoc: &Binary,
) -> Result<Collected> {
    let folder = stage.folder.join("doctests").join(digest([rustdoc.target.as_str()]));
    crate::cache::empty(&folder)?;
    let mut launch = rustdoc.launch.clone();
    if !launch.args.iter().any(|arg| arg.contains(shim::RUNNER)) {
        // Before Rust 1.89 cargo gives doctests no runner, so only the plain engine can run them.
        let misfits = vec![rustdoc.target.as_str().into()];
        return Ok(Collected {
            binaries: Vec::new(),
            misfits,
            output: String::new(),
            cost: Cost::default(),
        });
    }
    launch.args.push("-Cstrip=debuginfo".into());
    launch.set("RUST_TEST_THREADS", context.job.options.jobs);
    Orders { task: Task::Collect(folder.clone()), ..recipe.orders() }.give(&mut launch);
    let ended = launcher.run(&launch, &Limits { keep_output: true, ..Limits::default() })?;
    let output = ended.output;

    let mut launches = shim::recorded(&folder.join("launches"))?;
    launches.iter_mut().for_each(|launch| recipe.orders().give(launch));
    let binary = |launch: Launch, kind, name: Option<&str>| {
        let tests = Vec::from_iter(name.map(Case::new));
        Binary { launch, kind, tests, traits: Traits::default(), ..rustdoc.clone() }
    };
    let (mut binaries, mut misfits) = (Vec::new(), Vec::new());
    for (name, printed) in libtest::failures(&output) {
        let named = printed.lines().find_map(|line| line.strip_prefix(COLLECTED));
        match launches.iter().position(|launch| Some(copy_of(launch)) == named) {
            Some(at) => binaries.push(binary(
                launches.swap_remove(at),
                Kind::Doctest { should_panic: false },
                Some(name),
            )),
            None => misfits.push(name.into()),
        }
    }
    // What is left was merged, or passed by failing.
    let mut panicking: Vec<_> =
        libtest::with_result(&output, "ok").filter(|name| name.ends_with(')')).collect();
    panicking.sort_unstable();
    let is_only_one = panicking.len() == 1;
    for mut launch in launches {
        let copy = copy_of(&launch).to_owned();
        let bytes = String::from_utf8_lossy(&fs_err::read(&copy)?).into_owned();
        if bytes.contains(MERGED_PATH) {
            launch.set(MERGED_PATH, copy);
            binaries.push(binary(launch, Kind::Doctests, None));
            continue;
        }
        let name = panicking.iter().find(|name| is_only_one || bytes.contains(&main_of(name)));
        let unknown = format!("{} - a doctest that should panic", rustdoc.target);
        binaries.push(binary(
            launch,
            Kind::Doctest { should_panic: true },
            Some(name.copied().unwrap_or(&unknown)),
        ));
    }
    if binaries.is_empty() && misfits.is_empty() && ended.end != End::Exit(0) {
        misfits.push(rustdoc.target.as_str().into());
    }
    binaries.sort_by_key(|binary| binary.tests.first().map(|case| case.name.clone()));
    Ok(Collected { binaries, misfits, output, cost: ended.cost })
}

fn copy_of(launch: &Launch) -> &str {
    launch.args.last().unwrap_or(&launch.program)
}

/// The start of the name that rustdoc gives the `main` of `src/a.rs - f (line 3)`.
fn main_of(name: &str) -> String {
    let file = name
        .split(" - ")
        .next()
        .unwrap_or(name)
        .replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let line = name.rsplit("(line ").next().unwrap_or(name).trim_end_matches(')');
    format!("_doctest_main_{file}_{line}_")
}

/// The errors of doctests that call a woven `const fn` while compiling.
pub(super) fn evaluated_switches(
    output: &str,
    weave: &Weave<'_>,
    root: &Utf8Path,
) -> Vec<Diagnostic> {
    let place = |line: &str| {
        let (file, line, column) = libtest::place(line.trim().strip_prefix("--> ")?)?;
        let file = in_project(root, file);
        let offset = weave.offset(&file, line, column)?;
        Some(Place { file, span: Span::new(offset, offset) })
    };
    let diagnostic = |text: &str| Diagnostic {
        places: Vec::new(),
        code: "E0080".into(),
        message: text.lines().next().unwrap_or_default().into(),
        related: text.split("\nerror").next().unwrap_or(text).lines().filter_map(place).collect(),
    };
    output
        .split("error[E0080]: ")
        .skip(1)
        .map(diagnostic)
        .filter(Diagnostic::evaluated_a_switch)
        .collect()
}
