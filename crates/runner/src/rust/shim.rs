//! This program under other names, standing between cargo and rustc, rustdoc and the tests.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::sandbox::{LAUNCHER, Launch, os, serve};

pub(crate) const RUSTC: &str = "redden-rustc";
pub(crate) const RUSTDOC: &str = "redden-rustdoc";
pub(crate) const RUNNER: &str = "redden-runner";
/// Holds the [`ShimSettings`], as JSON.
pub(crate) const SETTINGS: &str = "REDDEN_SHIM";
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
    /// The first that is given counts, so these come before cargo's.
    pub(crate) leading_flags: Vec<String>,
    pub(crate) task: Task,
}

/// What becomes of a test binary that cargo or rustdoc wants to run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) enum Task {
    #[default]
    Run,
    /// Append its launch to this file, and run nothing. So too for rustdoc itself.
    Record(Utf8PathBuf),
    /// Copy it into this folder and fail, since rustdoc shows a doctest's output only then.
    Collect(Utf8PathBuf),
}

impl ShimSettings {
    pub(crate) fn set_on(&self, launch: &mut Launch) {
        launch.set(SETTINGS, serde_json::to_string(self).expect("every key is a string"));
    }
}

/// Makes the shims in `folder`.
pub(crate) fn install(folder: &Utf8Path) -> io::Result<()> {
    crate::store::empty(folder)?;
    let program = std::env::current_exe()?;
    for name in [RUSTC, RUSTDOC, RUNNER] {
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
        name @ (RUSTC | RUSTDOC | RUNNER) => run_as_shim(name, args),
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
    let words = |words: &[String]| words.iter().map(OsString::from).collect::<Vec<_>>();
    let line = match name {
        RUSTC => {
            // A workspace wrapper comes between us and rustc.
            let is_program =
                |arg: &OsString| std::env::var_os("RUSTC_WORKSPACE_WRAPPER").as_ref() == Some(arg);
            let (programs, args) = args
                .split_at(args.len().min(1 + usize::from(args.first().is_some_and(is_program))));
            let (leading, link) = (words(&settings.leading_flags), words(&settings.link_flags));
            [&words(settings.wrapper.as_slice()), programs, &leading, args, &link].concat()
        }
        // Its warnings about switches would be megabytes long.
        RUSTDOC => [
            &[settings.rustdoc.into()],
            &words(&settings.leading_flags)[..],
            args,
            &words(&settings.link_flags),
        ]
        .concat(),
        _ => [&words(&settings.runner), args].concat(),
    };
    match (name, settings.task) {
        (RUSTDOC | RUNNER, Task::Record(file)) => record(&file, &line).map(|()| 0),
        (RUNNER, Task::Collect(folder)) => {
            let copy = folder.join(std::process::id().to_string());
            let binary = args.first().ok_or_else(|| io::Error::other("no doctest was named"))?;
            fs_err::copy(binary, &copy)?;
            record(
                &folder.join("launches"),
                &[words(&settings.runner), vec![copy.clone().into()]].concat(),
            )?;
            println!("{COLLECTED}{copy}");
            Ok(101)
        }
        _ => {
            let (program, args) =
                line.split_first().ok_or_else(|| io::Error::other("no program"))?;
            let mut command = Command::new(program);
            command.args(args);
            let error = os::become_program(command);
            Err(io::Error::other(format!("cannot start {}: {error}", program.display())))
        }
    }
}

fn record(file: &Utf8Path, line: &[OsString]) -> io::Result<()> {
    let mut words = line.iter().map(|word| word.to_string_lossy().into_owned());
    let text = |(name, value): (OsString, OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    let launch = Launch {
        program: words.next().unwrap_or_default(),
        args: words.collect(),
        folder: std::env::current_dir()?.try_into().map_err(io::Error::other)?,
        env: std::env::vars_os().filter_map(text).collect(),
    };
    let mut file = fs_err::File::options().create(true).append(true).open(file)?;
    file.write_all((serde_json::to_string(&launch)? + "\n").as_bytes())
}

/// The launches that were recorded in `file`, less the variables that they inherit anyway.
pub(crate) fn recorded(file: &Utf8Path) -> io::Result<Vec<Launch>> {
    if !file.exists() {
        return Ok(Vec::new());
    }
    let read = |line| {
        let mut launch: Launch = serde_json::from_str(line)?;
        launch.env.retain(|name, value| std::env::var(name).ok().as_ref() != Some(value));
        Ok(launch)
    };
    fs_err::read_to_string(file)?.lines().map(read).collect()
}
