//! Compiles a library's doctests together where rustdoc would compile and link each by itself.
//!
//! rustdoc runs twice, with a shim in front of its rustc. The first run only gathers the source of
//! each doctest. In the second the shim hands over a program that was built from many of them, or
//! else calls rustc. So it is still rustdoc that names, picks, starts and judges every doctest.
//!
//! rustdoc's own `--merge-doctests` is not used. It moves each doctest to another file and line,
//! gives up on all when one does not fit, and compiles them with unstable features turned on.

mod bundle;
mod call;
mod code;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitStatus};
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use self::bundle::{Doctest, FEWEST};
use self::call::Call;
pub(super) use self::call::stand_before_rustc;
use super::cargo::{Build, Cargo};
use super::packages::is_from_a_path;
use super::{libtest, shim};
use crate::doctest_name;
use crate::judge::Cost;
use crate::sandbox::Launch;

/// Names the folder of a merge to the shims that rustdoc starts.
const FOLDER: &str = "REDDEN_DOCTESTS";
/// Lets rustdoc take the flag that puts a shim in front of rustc.
const BOOTSTRAP: &str = "RUSTC_BOOTSTRAP";

/// What the merging shim is told. It comes before rustdoc's command line, as JSON.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Merging {
    shims: Utf8PathBuf,
    /// Where the programs are kept. Without one they last only as long as rustdoc runs.
    folder: Option<Utf8PathBuf>,
    /// The items whose doctests are built apart. They go without their lines, which edits move.
    apart: BTreeSet<String>,
}

impl Merging {
    /// `None` if this launch of rustdoc must be left as it is.
    pub(crate) fn of(cargo: &Cargo<'_>, build: &Build, rustdoc: &Launch) -> Option<Self> {
        let has_arg = |start: &str| rustdoc.args.iter().any(|arg| arg.starts_with(start));
        let merges_by_itself = !rustdoc
            .args
            .iter()
            .any(|arg| arg.strip_prefix("--edition=").is_some_and(|year| year < "2024"));
        // The shims take out every unstable flag, and could not tell the user's from ours.
        let is_unstable = has_arg("-Z") || rustdoc.variable(BOOTSTRAP).is_some();
        // rustdoc runs proc macros in its own process, where no shim can hide a variable.
        let has_own_proc_macro = build
            .artifacts
            .iter()
            .any(|it| it.target.is_proc_macro() && is_from_a_path(&it.package_id.repr));
        // A program finds its doctest by its own path, which a runner may not keep.
        let runs_here = cfg!(unix) && cargo.toolchain.runner().is_empty();
        let can_merge = runs_here && !merges_by_itself && !is_unstable && !has_own_proc_macro;
        can_merge.then(|| Self { shims: cargo.shims.clone(), folder: None, apart: BTreeSet::new() })
    }

    pub(crate) fn kept_in(self, folder: Utf8PathBuf) -> Self {
        Self { folder: Some(folder), ..self }
    }

    pub(crate) fn keep_apart(&mut self, doctest: &str) {
        self.apart.insert(doctest_name::item(doctest).to_owned());
    }

    /// The words to put before rustdoc's command line.
    pub(crate) fn command(&self) -> Vec<String> {
        let settings = serde_json::to_string(self).expect("every key is a string");
        vec![shim::path(&self.shims, shim::MERGER).into(), settings]
    }

    /// About how much more the doctests cost if they are built apart. `None` if none was merged.
    pub(crate) fn cost_saved(&self) -> Option<Cost> {
        let file = Folder(self.folder.clone()?).cost_saved();
        serde_json::from_slice(&std::fs::read(file).ok()?).ok()
    }
}

/// The name of the doctest that this program runs, if it is a merged one.
pub(crate) fn name_of_merged(program: &str) -> Option<String> {
    std::fs::read_to_string(name_file(program.as_ref())).ok()
}

fn name_file(program: &Utf8Path) -> Utf8PathBuf {
    program.with_extension("doctest-name")
}

/// The variables of this process that are meant for rustdoc alone, and that no doctest may see.
pub(super) fn variables_to_hide() -> &'static [&'static str] {
    if std::env::var_os(FOLDER).is_some() { &[FOLDER, BOOTSTRAP] } else { &[] }
}

/// The files of one merge.
struct Folder(Utf8PathBuf);

impl Folder {
    /// It exists only during rustdoc's first run.
    fn calls(&self) -> Utf8PathBuf {
        self.0.join("calls")
    }

    fn program(&self, call: &Call) -> Utf8PathBuf {
        self.0.join(call.key())
    }

    fn cost_saved(&self) -> Utf8PathBuf {
        self.0.join("cost-saved")
    }
}

/// The merging shim. Its arguments are a [`Merging`] and rustdoc's command line.
pub(super) fn stand_before_rustdoc(args: &[OsString]) -> io::Result<u8> {
    let [settings, rustdoc, args @ ..] = args else { return Err(io::Error::other("no program")) };
    let merging: Merging = serde_json::from_slice(settings.as_encoded_bytes())?;
    let as_given = || {
        let mut command = Command::new(rustdoc);
        command.args(args);
        command
    };
    // An error of ours would pass for a red doctest, so rustdoc then does all the work.
    match run_merged(&merging, &as_given) {
        Ok(Some(status)) => end_as(status),
        Ok(None) | Err(_) => end_as(as_given().status()?),
    }
}

/// Gives how rustdoc has ended. `None` if nothing can be merged, and then no doctest has run.
fn run_merged(merging: &Merging, as_given: &dyn Fn() -> Command) -> io::Result<Option<ExitStatus>> {
    let temp = tempfile::tempdir()?;
    let in_temp = Utf8PathBuf::try_from(temp.path().to_owned()).map_err(io::Error::other)?;
    let folder = Folder(merging.folder.clone().unwrap_or(in_temp));
    let with_shim = || {
        let mut command = as_given();
        // With no feature allowed, a crate that asks for one fails as it does on a stable compiler.
        command.args(["-Zunstable-options", "-Zallow-features=", "--test-builder-wrapper"]);
        command.arg(shim::path(&merging.shims, shim::DOCTEST_RUSTC));
        command.env(BOOTSTRAP, "1").env(FOLDER, &folder.0);
        command
    };
    fs_err::create_dir_all(folder.calls())?;
    let gathered = with_shim().output()?;
    let calls = Call::take_all(&folder.calls())?;
    let output = String::from_utf8_lossy(&gathered.stdout);
    if gathered.status.success() && output.trim_start().starts_with("running 0 tests") {
        print!("{output}");
        return Ok(Some(gathered.status));
    }
    let mut doctests = doctests_to_merge(&output, calls);
    doctests.retain(|it| !merging.apart.contains(doctest_name::item(&it.name)));
    let merged = if merging.folder.is_some() {
        build_and_note_cost(&doctests, &folder)?
    } else {
        bundle::build_all(&doctests, &folder)?
    };
    if merged.is_empty() {
        return Ok(None);
    }
    with_shim().status().map(Some)
}

/// Reads rustdoc's first run, in which every compilation has failed and has printed its key.
fn doctests_to_merge(output: &str, mut calls: BTreeMap<String, Call>) -> Vec<Doctest> {
    // Such a doctest names an error's code, which rustdoc checks only with unstable features on.
    if libtest::with_result(output, "FAILED").any(|name| name.ends_with(libtest::COMPILE_FAIL)) {
        return Vec::new();
    }
    let mut names = BTreeMap::<&str, Vec<&str>>::new();
    for (name, printed) in libtest::failures(output) {
        if let Some(key) = call::key_in(printed) {
            names.entry(key).or_default().push(name);
        }
    }
    // A macro can write the same doctest for several items, and a program has only one name.
    let doctest = |(key, names): (&str, Vec<&str>)| match names[..] {
        [name] => Some(Doctest { name: name.to_owned(), call: calls.remove(key)? }),
        _ => None,
    };
    names.into_iter().filter_map(doctest).collect()
}

/// An edit can make any doctest need a build of its own, so the limits must allow for that. One is
/// built so beside the bundles, which keep only one core busy.
fn build_and_note_cost<'d>(
    doctests: &'d [Doctest],
    folder: &Folder,
) -> io::Result<Vec<&'d Doctest>> {
    let early = if doctests.len() >= FEWEST { sample_of(doctests.iter()) } else { None };
    let (merged, early_cost) = std::thread::scope(|scope| {
        let timing = scope.spawn(|| early.map(|sample| cost_apart(sample, folder)));
        (bundle::build_all(doctests, folder), timing.join())
    });
    let merged = merged?;
    let Some(sample) = sample_of(merged.iter().copied()) else { return Ok(merged) };
    // One that was not merged may not even compile, and then says nothing of the others.
    let is_early_merged = merged.iter().any(|it| early.is_some_and(|early| early.name == it.name));
    let each = match early_cost {
        Ok(Some(cost)) if is_early_merged => cost?,
        _ => cost_apart(sample, folder)?,
    };
    let saved: Cost = std::iter::repeat_n(each, merged.len()).sum();
    fs_err::write(folder.cost_saved(), serde_json::to_vec(&saved)?)?;
    Ok(merged)
}

/// The first that is linked, if any is.
fn sample_of<'d>(doctests: impl Iterator<Item = &'d Doctest>) -> Option<&'d Doctest> {
    doctests.min_by_key(|it| it.call.is_only_checked())
}

fn cost_apart(doctest: &Doctest, folder: &Folder) -> io::Result<Cost> {
    let program = folder.0.join("sample");
    let began = Instant::now();
    doctest.call.compile_apart(&program)?;
    Ok(Cost {
        cpu: began.elapsed().as_secs_f64(),
        written: program.metadata().map_or(0, |it| it.len()),
        ..Cost::default()
    })
}

/// A signal is passed on, since one from outside says nothing about the code.
fn end_as(status: ExitStatus) -> io::Result<u8> {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        signal_hook::low_level::emulate_default_handler(signal)?;
    }
    Ok(status.code().and_then(|code| code.try_into().ok()).unwrap_or(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(progress: &str, keys: [&str; 2]) -> Vec<String> {
        let [first, second] = keys.map(|key| format!("{}{key}", call::GATHERED));
        let output = format!(
            "{progress}\n\nfailures:\n\n---- a (line 1) stdout ----\n{first}\n\
             ---- b (line 5) stdout ----\n{second}\n\nfailures:\n    a (line 1)\n    b (line 5)\n\n\
             test result: FAILED"
        );
        let calls = ["k", "l", "m"].map(|key| (key.to_owned(), Call::default()));
        doctests_to_merge(&output, calls.into()).into_iter().map(|it| it.name).collect()
    }

    #[test]
    fn only_doctests_that_must_compile_and_have_one_name_are_merged() {
        let passed = "test c (line 9) - compile fail ... ok";
        assert_eq!(merged(passed, ["k", "l"]), ["a (line 1)", "b (line 5)"]);
        assert_eq!(merged(passed, ["k", "k"]), [""; 0]);
    }

    #[cfg(unix)]
    #[test]
    fn rustdoc_gets_the_call_as_given_if_the_folder_cannot_be_made() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let folder = Utf8Path::from_path(file.path()).map(Utf8Path::to_owned);
        let merging = Merging { shims: "shims".into(), folder, apart: BTreeSet::new() };
        let settings = serde_json::to_string(&merging).unwrap();
        let args = [&settings, "sh", "-c", "exit 7"].map(OsString::from);
        assert_eq!(stand_before_rustdoc(&args).unwrap(), 7);
    }

    #[test]
    fn nothing_is_merged_where_rustdoc_would_check_an_error_s_code() {
        assert_eq!(merged("test b (line 5) - compile fail ... FAILED", ["k", "l"]), [""; 0]);
    }
}
