//! Takes a downloaded dependency from the user's own target folder, in place of compiling it.
//!
//! The shim does so for one call of rustc at a time, and only reads that folder. Every build script
//! still runs, so that its reads are seen and none of the user's stored output is copied. Cargo then
//! writes a fingerprint for each such call, which must be the one that the user's build has.

use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tracing::debug;
use walkdir::WalkDir;

use super::compilation::{Compilation, DepInfo, have_same_bytes};
use super::toolchain::Toolchain;

/// The folder, in our target folder, that has a [`Taken`] for each call until it is confirmed.
const UNCONFIRMED: &str = "redden-seeded";
/// The folder, in our target folder, that says why each other call was compiled, until that is logged.
const PASSED_OVER: &str = "redden-not-seeded";
/// These parts of a fingerprint stand for what [`Seeds::find`] has compared itself. They also hold
/// the values of variables that a build script watches, such as the `PATH` that we add to.
const COMPARED_BY_US: [&str; 2] = ["deps", "local"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Seeds {
    /// The user's target folder.
    theirs: Utf8PathBuf,
    /// The copy's.
    ours: Utf8PathBuf,
    /// The folders whose packages never change.
    downloads: Vec<Utf8PathBuf>,
    /// The compiler's version, commit and date, as it writes them into what it makes.
    release: String,
}

/// A call of rustc that was answered from the user's build.
#[derive(Serialize, Deserialize)]
struct Taken {
    /// Where cargo writes its fingerprint, in our target folder.
    fingerprint_folder: Utf8PathBuf,
    /// What the user's cargo has written.
    fingerprint: Map<String, Value>,
}

/// What the user's build has made of a call.
struct Found {
    outputs: Vec<Utf8PathBuf>,
    /// rustc's list of what it has read.
    dep_info: String,
    taken: Taken,
    /// While this is held, the user's cargo builds nothing.
    _lock: std::fs::File,
}

/// Why a call is not answered, or else what a check has found.
type Checked<T = ()> = Result<T, &'static str>;

fn require(holds: bool, or_else: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(or_else) }
}

impl Seeds {
    pub(super) fn new(theirs: &Utf8Path, ours: Utf8PathBuf, toolchain: &Toolchain) -> Option<Self> {
        // On Windows the linker makes files that rustc does not list.
        if !cfg!(unix) || !theirs.exists() {
            return None;
        }
        // A wrapper can change any call, and no fingerprint says whether the user's build had it.
        if toolchain.wrapper.as_ref().is_some_and(|it| !it.is_empty()) {
            debug!("take nothing from the user's target folder: rustc has a wrapper");
            return None;
        }
        let release = toolchain.version.lines().next()?.strip_prefix("rustc ")?.to_owned();
        Some(Self { theirs: theirs.to_owned(), ours, downloads: Toolchain::downloads(), release })
    }

    /// Puts in place what the call would make, and says whether it could. The call's variables must
    /// be those of this process.
    pub(super) fn answer(&self, call: &Compilation) -> io::Result<bool> {
        let Some(output) = call.output() else { return Ok(false) };
        let found = match self.find(call, &output) {
            Ok(found) => found,
            Err(reason) => {
                // A shim has no log, and cargo would show what it prints as the compiler's words.
                let name = output.file_name().unwrap_or_default();
                fs_err::create_dir_all(self.ours.join(PASSED_OVER))?;
                fs_err::write(self.ours.join(PASSED_OVER).join(name), reason)?;
                return Ok(false);
            }
        };
        fs_err::create_dir_all(self.ours.join(UNCONFIRMED))?;
        fs_err::write(self.record_of(&output), serde_json::to_vec(&found.taken)?)?;
        // It comes first, as it does from rustc, since the search for secrets goes by dates.
        fs_err::write(format!("{output}.d"), &found.dep_info)?;
        for theirs in &found.outputs {
            let ours = output.with_file_name(theirs.file_name().unwrap_or_default());
            // An older file may have a hard link in another copy.
            redden_project::remove(ours.as_ref())?;
            fs_err::copy(theirs, &ours)?;
            fs_err::File::open(ours)?.file().set_modified(SystemTime::now())?;
        }
        Ok(true)
    }

    /// The record of the call that makes this file. The hash in its name tells calls apart.
    fn record_of(&self, file: &Utf8Path) -> Utf8PathBuf {
        self.ours.join(UNCONFIRMED).join(hash_in(file))
    }

    fn theirs_of(&self, ours: &Utf8Path) -> Option<Utf8PathBuf> {
        Some(self.theirs.join(ours.strip_prefix(&self.ours).ok()?))
    }

    fn is_downloaded(&self, path: &Utf8Path) -> bool {
        path.canonicalize_utf8()
            .is_ok_and(|real| self.downloads.iter().any(|it| real.starts_with(it)))
    }

    fn with_our_paths(&self, text: &str) -> String {
        text.replace(self.theirs.as_str(), self.ours.as_str())
    }

    /// Succeeds only if the user's build has made the same call, from the same inputs.
    fn find(&self, call: &Compilation, output: &Utf8Path) -> Checked<Found> {
        let variable = |name: &str| std::env::var(name).ok();
        let package = variable("CARGO_MANIFEST_DIR").unwrap_or_default();
        require(self.is_downloaded(package.as_ref()), "it is not downloaded")?;
        require(self.seeks_only_our_libraries(call), "it seeks a library in another folder")?;

        let profile = profile_folder(output).ok_or("its output is in an unknown place")?;
        let lock =
            self.lock_theirs(profile).ok_or("that profile is not built, or is being built")?;
        let name = variable("CARGO_PKG_NAME").unwrap_or_default();
        let fingerprint_folder =
            profile.join(".fingerprint").join(format!("{name}-{}", hash_in(output)));
        let fingerprint = self.theirs_of(&fingerprint_folder).and_then(|it| fingerprint_in(&it));
        let fingerprint = fingerprint.ok_or("the user's cargo has not finished it")?;

        let no_list = "rustc has left no list of what it read";
        let list = Utf8PathBuf::from(format!("{}.d", self.theirs_of(output).ok_or(no_list)?));
        let made_at = date_of(&list).ok_or(no_list)?;
        let dep_info = std::fs::read_to_string(&list).map_err(|_| no_list)?;
        self.check_files(call, &dep_info)?;
        // This refuses a crate that reads `OUT_DIR`, whose value would lead into the user's folder.
        require(has_these_variables(&dep_info, variable), "a variable has another value")?;
        let mut libraries = call.values("--extern").filter_map(|it| it.split_once('='));
        require(
            libraries.all(|(_, file)| self.is_same_library(file.as_ref(), made_at)),
            "a dependency was not taken, or is a proc macro",
        )?;
        let out_dir =
            variable("OUT_DIR").map(Utf8PathBuf::from).filter(|it| it.starts_with(&self.ours));
        require(
            out_dir.is_none_or(|it| self.has_same_script_output(&it, made_at)),
            "its build script has printed or written something else",
        )?;

        let outputs = outputs_in(&dep_info, &list);
        self.check_outputs(&outputs)?;
        let taken = Taken { fingerprint_folder, fingerprint };
        Ok(Found { outputs, dep_info, taken, _lock: lock })
    }

    /// rustc may put a native library from any other folder into the crate, and does not list it.
    fn seeks_only_our_libraries(&self, call: &Compilation) -> bool {
        call.values("-L").all(|search| {
            let folder = search.split_once('=').map_or(search, |(_, folder)| folder);
            Utf8Path::new(folder).starts_with(&self.ours)
        })
    }

    fn lock_theirs(&self, profile: &Utf8Path) -> Option<std::fs::File> {
        let lock = std::fs::File::open(self.theirs_of(profile)?.join(".cargo-lock")).ok()?;
        lock.try_lock_shared().ok()?;
        Some(lock)
    }

    /// The same package in another folder can have the same hash, so the root must be this call's.
    fn check_files(&self, call: &Compilation, dep_info: &str) -> Checked {
        let files = DepInfo::parse(dep_info, &call.folder).files;
        let has_same_root = call.args.iter().any(|arg| files.contains(&call.folder.join(arg)));
        require(has_same_root, "it was built from another root file")?;
        let are_downloaded = files.iter().all(|file| self.is_downloaded(file));
        require(are_downloaded, "it has read a file that is not downloaded")
    }

    /// Cargo's fingerprint would show another compiler too, but only once all has been built.
    fn check_outputs(&self, outputs: &[Utf8PathBuf]) -> Checked {
        let are_there = !outputs.is_empty() && outputs.iter().all(|file| file.is_file());
        require(are_there, "an output is missing")?;
        let names_our_compiler = |file: &Utf8PathBuf| {
            std::fs::read(file).is_ok_and(|it| String::from_utf8_lossy(&it).contains(&self.release))
        };
        require(outputs.iter().any(names_our_compiler), "it does not name this compiler")
    }

    /// A proc macro can read anything, so no crate that can call one is taken. Each library must
    /// have been taken itself, and so none passes one on.
    fn is_same_library(&self, file: &Utf8Path, used_at: SystemTime) -> bool {
        matches!(file.extension(), Some("rlib" | "rmeta"))
            && self.record_of(file).exists()
            && self.theirs_of(file).is_some_and(|theirs| {
                date_of(&theirs).is_some_and(|it| it <= used_at) && have_same_bytes(&theirs, file)
            })
    }

    /// Whether the build script has printed and written here what it had in the user's build.
    fn has_same_script_output(&self, ours: &Utf8Path, used_at: SystemTime) -> bool {
        let Some(theirs) = self.theirs_of(ours) else { return false };
        let printed =
            |folder: &Utf8Path| std::fs::read_to_string(folder.with_file_name("output")).ok();
        let (Some(our_orders), Some(their_orders)) = (printed(ours), printed(&theirs)) else {
            return false;
        };
        let names = files_in(ours);
        date_of(&theirs.with_file_name("output")).is_some_and(|it| it <= used_at)
            && our_orders == self.with_our_paths(&their_orders)
            && names == files_in(&theirs)
            && names.iter().all(|name| have_same_bytes(&ours.join(name), &theirs.join(name)))
    }
}

/// Logs why the last build has compiled each crate that it did not take.
pub(super) fn log_passed_over(target: &Utf8Path) -> io::Result<()> {
    let folder = target.join(PASSED_OVER);
    let Ok(records) = folder.read_dir_utf8() else { return Ok(()) };
    for record in records {
        let record = record?;
        let reason = fs_err::read_to_string(record.path())?;
        debug!(unit = record.file_name(), reason, "not taken from the user's target folder");
    }
    fs_err::remove_dir_all(folder)
}

/// Whether cargo has given each call that was answered the fingerprint of the user's build. If not,
/// nothing in the target folder may be used. A job that is killed leaves this to the next.
pub(super) fn confirm(target: &Utf8Path) -> io::Result<bool> {
    let folder = target.join(UNCONFIRMED);
    let Ok(records) = folder.read_dir() else { return Ok(true) };
    let mut crates = 0;
    for record in records {
        let taken = serde_json::from_slice::<Taken>(&fs_err::read(record?.path())?);
        if !taken.is_ok_and(|it| fingerprint_in(&it.fingerprint_folder) == Some(it.fingerprint)) {
            return Ok(false);
        }
        crates += 1;
    }
    debug!(crates, "took dependencies from the user's target folder");
    fs_err::remove_dir_all(folder).map(|()| true)
}

/// `None` if the unit is not built to its end. Cargo empties the file of its hash before it begins.
fn fingerprint_in(folder: &Utf8Path) -> Option<Map<String, Value>> {
    let mut files = folder.read_dir_utf8().ok()?.flatten().map(|entry| entry.into_path());
    let json = files.find(|file| file.extension() == Some("json"))?;
    if json.with_extension("").metadata().ok()?.len() == 0 {
        return None;
    }
    let mut parts: Map<String, Value> = serde_json::from_slice(&std::fs::read(json).ok()?).ok()?;
    parts.retain(|name, _| !COMPARED_BY_US.contains(&name.as_str()));
    Some(parts)
}

/// Such as `target/debug`, for an output in its `deps` or in a folder of its `build`.
fn profile_folder(output: &Utf8Path) -> Option<&Utf8Path> {
    let is_a_kind_of_output = |it: &&Utf8Path| it.ends_with("deps") || it.ends_with("build");
    output.ancestors().skip(1).take(2).find(is_a_kind_of_output)?.parent()
}

/// Of `libname-HASH.rlib`, or of `name-HASH`.
fn hash_in(file: &Utf8Path) -> &str {
    file.file_stem().unwrap_or_default().rsplit('-').next().unwrap_or_default()
}

fn date_of(file: &Utf8Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// The files that rustc has made beside its `list`, whose `text` has a rule for each.
fn outputs_in(text: &str, list: &Utf8Path) -> Vec<Utf8PathBuf> {
    let rules = text.lines().filter(|line| !line.starts_with('#'));
    let names = rules.filter_map(|line| Utf8Path::new(line.split_once(": ")?.0).file_name());
    names.map(|name| list.with_file_name(name)).filter(|file| file != list).collect()
}

/// Whether each variable that rustc has listed has the `value` that it had then, or is unset as it was.
fn has_these_variables(dep_info: &str, value: impl Fn(&str) -> Option<String>) -> bool {
    let escaped =
        |text: String| text.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
    dep_info.lines().filter_map(|line| line.strip_prefix("# env-dep:")).all(|setting| {
        let (name, then) =
            setting.split_once('=').map_or((setting, None), |(name, it)| (name, Some(it)));
        value(name).map(escaped).as_deref() == then
    })
}

/// By their paths in it, sorted.
fn files_in(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    let name =
        |path: &std::path::Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    files.map(|entry| name(entry.path()).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_gives_its_outputs() {
        let text = "/a b/x-1.d: /a\\ b/o.rs\n\n/a b/libx-1.rlib: /a\\ b/o.rs\n\n/a\\ b/o.rs:\n\n\
                    # env-dep:NOTE=see: /y\n";
        assert_eq!(outputs_in(text, "/a b/x-1.d".as_ref()), ["/a b/libx-1.rlib"]);
    }

    #[test]
    fn a_crate_of_another_root_file_or_compiler_is_not_taken() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(scratch.path()).unwrap().canonicalize_utf8().unwrap();
        let seeds = Seeds {
            theirs: "/theirs".into(),
            ours: "/ours".into(),
            downloads: vec![folder.clone()],
            release: "1.2.3 (abc)".into(),
        };
        for (name, text) in [("new", "rustc 1.2.3 (abc)"), ("old", "rustc 1.2.3 (def)")] {
            fs_err::write(folder.join(name), text).unwrap();
        }
        assert_eq!(seeds.check_outputs(&[folder.join("new")]), Ok(()));
        let refused = seeds.check_outputs(&[folder.join("old")]);
        assert_eq!(refused, Err("it does not name this compiler"));

        let call = Compilation { programs: Vec::new(), args: vec!["new".into()], folder };
        assert_eq!(seeds.check_files(&call, "new:\nold:\n"), Ok(()));
        assert_eq!(seeds.check_files(&call, "old:\n"), Err("it was built from another root file"));
    }

    #[test]
    fn a_variable_must_be_as_it_was() {
        let holds =
            |listed| has_these_variables(listed, |name| (name == "A").then(|| "1\n".into()));
        assert!(holds("# env-dep:A=1\\n\n# env-dep:B\n"));
        for listed in ["# env-dep:A=2", "# env-dep:A", "# env-dep:B="] {
            assert!(!holds(listed), "{listed}");
        }
    }

    #[test]
    fn a_call_is_confirmed_only_by_the_same_finished_fingerprint() {
        for (hash, json, is_confirmed) in [
            ("7f", r#"{"rustc":1,"local":[2]}"#, true),
            ("7f", r#"{"rustc":2}"#, false),
            ("", r#"{"rustc":1}"#, false),
        ] {
            let scratch = tempfile::tempdir().unwrap();
            let target = Utf8Path::from_path(scratch.path()).unwrap();
            fs_err::write(target.join("lib-a"), hash).unwrap();
            fs_err::write(target.join("lib-a.json"), json).unwrap();
            let fingerprint = Map::from_iter([("rustc".to_owned(), 1.into())]);
            let taken = Taken { fingerprint_folder: target.to_owned(), fingerprint };
            fs_err::create_dir(target.join(UNCONFIRMED)).unwrap();
            fs_err::write(target.join(UNCONFIRMED).join("1"), serde_json::to_vec(&taken).unwrap())
                .unwrap();
            assert_eq!(confirm(target).unwrap(), is_confirmed, "{json}");
        }
    }
}
