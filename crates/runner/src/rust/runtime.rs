//! Compiles the runtime, which woven code calls, with the user's compiler.

use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};
use redden_runtime::FILES;
use redden_weave::RUNTIME_CRATE;

use super::toolchain::{Toolchain, ask};
use crate::error::{Error, Result};
use crate::sandbox::Room;
use crate::store::digest;

/// The runtime is of edition 2024, which came with Rust 1.85.
const OLDEST_MINOR: u32 = 85;
const UNATTACHED: &str = "unattached";
const COMPILED: &[u8] = b"yes";

#[derive(Clone)]
pub(crate) struct Runtime {
    pub(super) link_flags: Vec<String>,
    /// Woven code that finds no map writes a byte to this file.
    pub(crate) unattached: Utf8PathBuf,
    /// While it is being compiled, this file is locked.
    pub(super) awaited: Option<Utf8PathBuf>,
    /// The woven code has variants of constants, so its builds must list the uses of those.
    pub(crate) has_variants: bool,
}

impl Runtime {
    /// Cargo does not know that a build depends on the runtime, so this picks the cache folder.
    pub(crate) fn digest() -> String {
        digest(FILES.iter().map(|(_, text)| text))
    }

    /// Compiles it into `folder`, unless it is there whole. `work` begins at once, since cargo's
    /// start and the dependencies need no runtime. The shim makes all other code wait.
    pub(crate) fn build_beside<T>(
        toolchain: &Toolchain,
        folder: &Utf8Path,
        work: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        check_age(&toolchain.version)?;
        fs_err::create_dir_all(folder)?;
        let awaited = folder.join("compiled");
        let mut sign = fs_err::File::create(&awaited)?;
        sign.lock()?;
        std::thread::scope(|scope| {
            let compiling = scope.spawn(move || {
                compile(toolchain, folder, RUNTIME_CRATE, FILES, &[])?;
                Result::Ok(sign.write_all(COMPILED)?)
            });
            let result = work(Self { awaited: Some(awaited), ..Self::in_folder(folder) });
            compiling.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            result
        })
    }

    /// The runtime of a driver, and the library of which these are the `files`, root first.
    pub(crate) fn build_driven(
        toolchain: &Toolchain,
        folder: &Utf8Path,
        name: &str,
        files: &[(&str, &str)],
    ) -> Result<Self> {
        check_age(&toolchain.version)?;
        compile(toolchain, folder, RUNTIME_CRATE, FILES, &["--cfg=redden_driven"])?;
        let mut runtime = Self::in_folder(folder);
        let uses = format!("--extern=redden_runtime={}", folder.join(rlib(RUNTIME_CRATE)));
        let library = compile(toolchain, folder, name, files, &[&uses])?;
        runtime.link_flags.push(format!("--extern={name}={library}"));
        Ok(runtime)
    }

    fn in_folder(folder: &Utf8Path) -> Self {
        let library = folder.join(rlib(RUNTIME_CRATE));
        let link_flags =
            vec![format!("--extern={RUNTIME_CRATE}={library}"), format!("-Ldependency={folder}")];
        let unattached = folder.join(UNATTACHED);
        Self { link_flags, unattached, awaited: None, has_variants: false }
    }
}

/// Returns once the runtime is compiled. Without it rustc would blame the woven code.
pub(super) fn wait_for(awaited: &Utf8Path) -> io::Result<()> {
    let sign = fs_err::File::open(awaited)?;
    sign.lock_shared()?;
    if sign.metadata()?.len() == 0 {
        return Err(io::Error::other("redden's runtime has not been compiled"));
    }
    Ok(())
}

fn rlib(name: &str) -> String {
    format!("lib{name}.rlib")
}

fn compile(
    toolchain: &Toolchain,
    folder: &Utf8Path,
    name: &str,
    files: &[(&str, &str)],
    flags: &[&str],
) -> Result<Utf8PathBuf> {
    let library = folder.join(rlib(name));
    let unattached = folder.join(UNATTACHED);
    let texts = digest(files.iter().map(|(_, text)| text));
    let describe =
        || format!("{unattached} {texts} {:?}", library.metadata().map(|it| it.len()).ok());
    let built = folder.join(format!("{name}.built"));
    if std::fs::read_to_string(&built).ok() != Some(describe()) {
        let sources = folder.join(name);
        crate::store::empty(&sources)?;
        for (name, text) in files {
            fs_err::write(sources.join(name), text)?;
        }
        let mut rustc = toolchain.rustc();
        rustc.args(["--edition=2024", "--crate-type=rlib", "--cfg=redden_linked"]).args(flags);
        // A cold audit waits for this build, and one unit of code spares it the work of joining several.
        rustc.args(["-Copt-level=2", "-Ccodegen-units=1"]);
        rustc.args(["--cap-lints=allow", "--crate-name", name]);
        rustc.args(["--target", &toolchain.target, "-o", library.as_str()]);
        rustc.arg(sources.join(files[0].0)).env("REDDEN_UNATTACHED", &unattached);
        // This code is known to compile, so a disk with little room is the likeliest cause.
        ask(&mut rustc).map_err(|error| Room::of(&[folder]).nearly_full_disk().unwrap_or(error))?;
        fs_err::write(built, describe())?;
    }
    Ok(library)
}

/// `version` starts as in `rustc 1.84.0`.
fn check_age(version: &str) -> Result<()> {
    match version.split('.').nth(1).and_then(|minor| minor.parse().ok()) {
        Some(minor @ ..OLDEST_MINOR) => Err(Error::Setup(format!(
            "the project is built with Rust 1.{minor}, and weaving needs 1.{OLDEST_MINOR} or later\n\
             Use a newer toolchain, or pass `--engine plain`."
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_waits_for_the_runtime_and_is_not_started_without_it() {
        for (written, expected) in
            [(COMPILED, None), (b"", Some("redden's runtime has not been compiled"))]
        {
            let file = tempfile::NamedTempFile::new().unwrap();
            let path = Utf8Path::from_path(file.path()).unwrap();
            let mut sign = std::fs::File::create(path).unwrap();
            sign.lock().unwrap();
            let waited = std::thread::scope(|scope| {
                let waiting = scope.spawn(|| wait_for(path));
                sign.write_all(written).unwrap();
                drop(sign);
                waiting.join().unwrap()
            });
            assert_eq!(waited.err().map(|error| error.to_string()).as_deref(), expected);
        }
    }

    #[test]
    fn a_rust_that_cannot_compile_the_runtime_is_refused_with_the_way_out() {
        let refusal = check_age("rustc 1.84.1 (e71f9a9a9 2025-01-27)").unwrap_err().to_string();
        assert!(refusal.contains("Rust 1.84, and weaving needs 1.85 or later"), "{refusal}");
        assert!(refusal.ends_with("pass `--engine plain`."), "{refusal}");
        check_age("rustc 1.85.0-nightly").unwrap();
    }
}
