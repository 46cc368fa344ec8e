//! This program under other names, standing between cargo and rustc, rustdoc and the tests.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use camino::{Utf8Path, Utf8PathBuf};
use redden_weave::{LONG_EVALUATION, UNREACHABLE_PUB};
use serde::{Deserialize, Serialize};

use super::compilation::Compilation;
use super::merged_doctests;
use super::runtime;
use super::seeds::Seeds;
use super::side_by_side::{self, SIDE_BY_SIDE};
use super::slow_constant::{WATCH, run_watched};
use super::toolchain::Toolchain;
use crate::sandbox::{
    BEFORE_STEP, LAUNCHER, Launch, TRY_WRITES, before_step, os, serve, try_writes,
};
use crate::store::digest;

pub(crate) const RUSTC: &str = "redden-rustc";
pub(crate) const RUSTDOC: &str = "redden-rustdoc";
pub(crate) const RUNNER: &str = "redden-runner";
/// Stands before rustdoc where doctests are merged, and the next one before rustdoc's own rustc.
pub(super) const MERGER: &str = "redden-doctests";
pub(super) const DOCTEST_RUSTC: &str = "redden-doctest-rustc";
/// Holds the [`ShimSettings`], as JSON.
pub(crate) const SETTINGS: &str = "REDDEN_SHIM";
/// Holds a digest of each variable of the audit's own environment. A record is a file in the cache,
/// so it leaves these out. Every launch inherits them anyway.
const INHERITED: &str = "REDDEN_INHERITED";
/// Opens the line by which a collected doctest names its copy.
pub(crate) const COLLECTED: &str = "redden-collected:";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct ShimSettings {
    /// The user's own programs, which ours stand in front of.
    pub(crate) wrapper: Option<String>,
    pub(crate) rustdoc: String,
    pub(crate) runner: Vec<String>,
    /// For rustc and rustdoc: where the runtime is.
    pub(crate) link_flags: Vec<String>,
    /// The file that tells when the runtime is compiled.
    pub(crate) awaited_runtime: Option<Utf8PathBuf>,
    pub(crate) caps_lints: bool,
    /// rustc lists the uses of deprecated items, and is ended at a variant that takes too long.
    pub(crate) has_variants: bool,
    /// Told to rustc and not to cargo, so that build scripts see the user's own profile.
    pub(crate) omits_debug_info: bool,
    /// Tests and programs are only expanded, and an empty file stands for each.
    pub(crate) skips_programs: bool,
    /// The folder in which calls of rustc are recorded.
    pub(crate) compilations: Option<Utf8PathBuf>,
    /// Where a call of rustc may have been made already.
    pub(crate) seeds: Option<Seeds>,
    pub(crate) task: Task,
}

/// What becomes of a test binary that cargo or rustdoc wants to run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) enum Task {
    #[default]
    Run,
    /// Append its launch to this file, and run nothing. So too for rustdoc itself.
    Record(Utf8PathBuf),
    /// As `Record`, but a binary that is asked for its tests is run.
    RecordUnlessListing(Utf8PathBuf),
    /// Copy it into this folder and fail, since rustdoc shows a doctest's output only then.
    Collect(Utf8PathBuf),
}

impl ShimSettings {
    pub(crate) fn set_on(&self, launch: &mut Launch) {
        if matches!(self.task, Task::Run) {
            launch.env.remove(INHERITED);
        } else {
            let inherited = std::env::vars_os().map(|(name, value)| short_digest(&name, &value));
            launch.set(INHERITED, Vec::from_iter(inherited).join(","));
        }
        launch.set(SETTINGS, serde_json::to_string(self).expect("every key is a string"));
    }
}

/// Makes the shims in `folder`.
pub(crate) fn install(folder: &Utf8Path) -> io::Result<()> {
    crate::store::empty(folder)?;
    let program = std::env::current_exe()?;
    for name in [RUSTC, RUSTDOC, RUNNER, MERGER, DOCTEST_RUSTC] {
        os::alias_program(&program, path(folder, name).as_ref())?;
    }
    Ok(())
}

pub(crate) fn path(folder: &Utf8Path, shim: &str) -> Utf8PathBuf {
    folder.join(shim).with_extension(std::env::consts::EXE_EXTENSION)
}

/// The first thing that `main` calls. Gives an exit code if this process was started as a helper.
pub fn serve_if_helper() -> Option<ExitCode> {
    let args: Vec<OsString> = std::env::args_os().collect();
    let (name, args) = args.split_first()?;
    let result = match Path::new(name).file_stem()?.to_str()? {
        _ if args.first().is_some_and(|first| first == LAUNCHER) => serve().map(|()| 0),
        _ if args.len() == 2 && args[0] == TRY_WRITES => try_writes(args[1].as_ref()).map(|()| 0),
        _ if args.len() == 4 && args[0] == BEFORE_STEP => before_step(&args[1], &args[2], &args[3]),
        _ if args.len() == 2 && args[0] == SIDE_BY_SIDE => side_by_side::run(&args[1]),
        RUSTC if args.first().is_some_and(|first| first == WATCH) => run_watched(&args[1..]),
        name @ (RUSTC | RUSTDOC | RUNNER) => run_as_shim(name, args),
        MERGER => merged_doctests::stand_before_rustdoc(args),
        DOCTEST_RUSTC => merged_doctests::stand_before_rustc(args),
        _ => return None,
    };
    Some(ExitCode::from(result.unwrap_or_else(|error| {
        if error.kind() != io::ErrorKind::BrokenPipe {
            eprintln!("error: {error}");
        }
        1
    })))
}

fn run_as_shim(name: &str, args: &[OsString]) -> io::Result<u8> {
    let settings: ShimSettings =
        serde_json::from_str(&std::env::var(SETTINGS).map_err(io::Error::other)?)?;
    if let (RUSTC, Some(records)) = (name, &settings.compilations) {
        let compilation = compilation(&settings, args)?;
        compilation.save(records)?;
        if let Some(seeds) = &settings.seeds
            && seeds.answer(&compilation)?
        {
            return Ok(0);
        }
    }
    if let (RUSTC, Some(awaited)) = (name, &settings.awaited_runtime)
        && may_hold_woven_code(args)
    {
        runtime::wait_for(awaited)?;
    }
    let mut line = match name {
        RUSTC => rustc_line(&settings, args),
        RUSTDOC => rustdoc_line(&settings, args),
        _ => [&words(&settings.runner), args].concat(),
    };
    if name == RUSTC && settings.skips_programs && is_for_a_primary_package() {
        skip_if_a_program(&compilation(&settings, args)?, &mut line)?;
    }
    if let (RUSTC, Task::Record(file)) = (name, &settings.task)
        && is_for_a_primary_package()
    {
        record(&rustc_records(file), &line)?;
    }
    if name == RUSTC && (settings.has_variants || shows_lint_levels(&settings, args)) {
        return run_watched(&line);
    }
    match (name, settings.task) {
        (RUSTDOC, Task::Record(file)) => record(&file, &line).map(|()| 0),
        (RUNNER, Task::Record(file)) => record(&file, args).map(|()| 0),
        (RUNNER, Task::RecordUnlessListing(file)) if !args.contains(&"--list".into()) => {
            record(&file, args).map(|()| 0)
        }
        (RUNNER, Task::Collect(folder)) => {
            let binary = args.first().ok_or_else(|| io::Error::other("no doctest was named"))?;
            let kept = keep_doctest(binary.as_ref(), &folder)?;
            record(&folder.join("launches"), &[kept.clone().into()])?;
            println!("{COLLECTED}{}", kept.display());
            Ok(101)
        }
        _ => {
            let (program, args) =
                line.split_first().ok_or_else(|| io::Error::other("no program"))?;
            let mut command = Command::new(program);
            command.args(args);
            for name in merged_doctests::variables_to_hide() {
                command.env_remove(name);
            }
            let error = os::become_program(command);
            Err(io::Error::other(format!("cannot start {}: {error}", program.display())))
        }
    }
}

/// No crate is built from a test or a program, so rustc need only say what it has read for one.
fn skip_if_a_program(compilation: &Compilation, line: &mut [OsString]) -> io::Result<()> {
    let emit = line.iter_mut().find(|word| *word == "--emit=dep-info,link");
    if let (Some(emit), Some(program)) = (emit, compilation.program()) {
        *emit = "--emit=dep-info".into();
        fs_err::write(program, "")?;
    }
    Ok(())
}

/// Whether this call compiles a package that cargo was asked for, and not one that it only depends on.
fn is_for_a_primary_package() -> bool {
    std::env::var_os("CARGO_PRIMARY_PACKAGE").is_some()
}

/// Neither cargo's questions about the compiler do, nor what cargo has downloaded.
fn may_hold_woven_code(args: &[OsString]) -> bool {
    let is_a_question = args.iter().any(|arg| arg == "-vV" || arg == "--print=file-names");
    let package = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
    let is_downloaded = Toolchain::downloads().iter().any(|it| Path::new(&package).starts_with(it));
    !is_a_question && !is_downloaded
}

/// Gives a path at which the binary outlasts rustdoc. A merged doctest is a link to one already.
fn keep_doctest(binary: &Path, folder: &Utf8Path) -> io::Result<PathBuf> {
    if let Ok(program) = binary.read_link() {
        return Ok(program);
    }
    let name = std::process::id().to_string();
    let copy = folder.join(name).with_extension(std::env::consts::EXE_EXTENSION);
    fs_err::copy(binary, &copy).map(|_| copy.into())
}

fn words(words: &[impl AsRef<str>]) -> Vec<OsString> {
    words.iter().map(|word| word.as_ref().into()).collect()
}

/// The first cap that is given counts, so this comes before cargo's.
fn lint_cap(settings: &ShimSettings) -> Vec<OsString> {
    words(settings.caps_lints.then_some("--cap-lints=allow").as_slice())
}

/// Whether lints are capped to warnings, so that rustc tells the level of the one on slow constants.
/// Woven code would give too many, and under another's cap that lint is no error.
fn shows_lint_levels(settings: &ShimSettings, args: &[OsString]) -> bool {
    let has =
        |start: &str| args.iter().any(|it| it.as_encoded_bytes().starts_with(start.as_bytes()));
    let is_silenced = has("-Awarnings")
        || has("--allow=warnings")
        || args.windows(2).any(|it| it == ["-A", "warnings"] || it == ["--allow", "warnings"]);
    settings.caps_lints
        && !is_silenced
        && settings.link_flags.is_empty()
        && has("--error-format=json")
        && !has("--cap-lints")
        && !has("@")
}

/// The programs, of which rustc is the last, and their arguments.
fn split_call<'a>(
    settings: &ShimSettings,
    args: &'a [OsString],
) -> (Vec<OsString>, &'a [OsString]) {
    // A workspace wrapper comes between us and rustc.
    let is_flag = |arg: &OsString| matches!(arg.as_encoded_bytes().first(), Some(b'-' | b'@'));
    let (programs, args) = args.split_at(args.iter().position(is_flag).unwrap_or(args.len()));
    ([&words(settings.wrapper.as_slice()), programs].concat(), args)
}

fn compilation(settings: &ShimSettings, args: &[OsString]) -> io::Result<Compilation> {
    let (programs, args) = split_call(settings, args);
    let text = |word: &OsString| word.to_string_lossy().into_owned();
    let mut compilation = Compilation {
        programs: programs.iter().map(text).collect(),
        args: Vec::new(),
        folder: std::env::current_dir()?.try_into().map_err(io::Error::other)?,
    };
    for arg in args.iter().map(text) {
        // Cargo puts a line that is too long into a file.
        match arg.strip_prefix('@').and_then(|file| std::fs::read_to_string(file).ok()) {
            Some(lines) => compilation.args.extend(lines.lines().map(String::from)),
            None => compilation.args.push(arg),
        }
    }
    Ok(compilation)
}

fn rustc_line(settings: &ShimSettings, args: &[OsString]) -> Vec<OsString> {
    let (programs, args) = split_call(settings, args);
    let debug_info: &[&str] =
        if settings.omits_debug_info { &["-Cdebuginfo=0", "-Cstrip=debuginfo"] } else { &[] };
    let (cap, warning) = if shows_lint_levels(settings, args) {
        (words(&["--cap-lints=warn"]), None)
    } else {
        (lint_cap(settings), settings.caps_lints.then(|| format!("--force-warn={LONG_EVALUATION}")))
    };
    let listing = settings.has_variants.then_some("--force-warn=deprecated");
    let reach = (settings.has_variants && is_for_a_primary_package())
        .then(|| format!("--force-warn={UNREACHABLE_PUB}"));
    let ours = [
        words(debug_info),
        words(warning.as_slice()),
        words(listing.as_slice()),
        words(reach.as_slice()),
        words(&settings.link_flags),
    ];
    [&programs, &cap, args, &ours.concat()].concat()
}

fn rustdoc_line(settings: &ShimSettings, args: &[OsString]) -> Vec<OsString> {
    let mut line = [words(&[&settings.rustdoc]), lint_cap(settings)].concat();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        // Cargo asks for JSON because we did, but what rustdoc says is shown to the user.
        let flag = if matches!(settings.task, Task::Record(_)) { arg.to_str() } else { None };
        match flag {
            Some("--error-format" | "--json") => _ = args.next(),
            Some(flag) if flag.starts_with("--error-format=") || flag.starts_with("--json=") => {}
            _ => line.push(arg.clone()),
        }
    }
    [line, words(&settings.link_flags)].concat()
}

fn short_digest(name: &OsString, value: &OsString) -> String {
    digest([name.as_encoded_bytes(), value.as_encoded_bytes()])[..12].to_owned()
}

fn record(file: &Utf8Path, line: &[OsString]) -> io::Result<()> {
    let mut words = line.iter().map(|word| word.to_string_lossy().into_owned());
    let inherited = std::env::var(INHERITED).map_err(io::Error::other)?;
    let inherited = BTreeSet::from_iter(inherited.split(','));
    let is_new = |(name, value): &(OsString, OsString)| {
        let is_hidden = merged_doctests::variables_to_hide().iter().any(|hidden| name == hidden);
        name != INHERITED && !is_hidden && !inherited.contains(&*short_digest(name, value))
    };
    let text = |(name, value): (OsString, OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    let launch = Launch {
        program: words.next().unwrap_or_default(),
        args: words.collect(),
        folder: std::env::current_dir()?.try_into().map_err(io::Error::other)?,
        env: std::env::vars_os().filter(is_new).filter_map(text).collect(),
        ..Launch::default()
    };
    let mut file = fs_err::File::options().create(true).append(true).open(file)?;
    file.write_all((serde_json::to_string(&launch)? + "\n").as_bytes())
}

/// Where [`Task::Record`] puts the calls of rustc for members.
pub(super) fn rustc_records(file: &Utf8Path) -> Utf8PathBuf {
    file.with_extension("rustc")
}

/// The launches that were recorded in `file`, which is then removed.
pub(crate) fn take_recorded(file: &Utf8Path) -> io::Result<Vec<Launch>> {
    if !file.exists() {
        return Ok(Vec::new());
    }
    let text = fs_err::read_to_string(file)?;
    fs_err::remove_file(file)?;
    text.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}
