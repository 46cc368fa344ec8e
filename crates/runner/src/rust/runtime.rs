//! Compiles the runtime, which woven code calls, with the user's compiler.

use camino::{Utf8Path, Utf8PathBuf};
use redden_weave::RUNTIME_CRATE;

use super::toolchain::{Toolchain, ask};
use crate::error::{Error, Result};

/// The runtime is of edition 2024, which came with Rust 1.85.
const OLDEST_MINOR: u32 = 85;

#[derive(Clone)]
pub(crate) struct Runtime {
    pub(super) link_flags: Vec<String>,
    /// Woven code that finds no map writes a byte to this file.
    pub(crate) unattached: Utf8PathBuf,
}

fn files() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    redden_runtime::FILES.iter().chain(redden_runtime::SYSTEM_FILES)
}

impl Runtime {
    /// Cargo does not know that a build depends on the runtime, so this picks the cache folder.
    pub(crate) fn digest() -> String {
        crate::store::digest(files().map(|(_, text)| text))
    }

    /// Compiles it into `folder`, unless it is there whole.
    pub(crate) fn build(toolchain: &Toolchain, folder: &Utf8Path) -> Result<Self> {
        check_age(&toolchain.version)?;
        let (library, unattached) =
            (folder.join(format!("lib{RUNTIME_CRATE}.rlib")), folder.join("unattached"));
        let describe = || format!("{unattached} {:?}", library.metadata().map(|it| it.len()).ok());
        let built = folder.join("built");
        if std::fs::read_to_string(&built).ok() != Some(describe()) {
            let sources = folder.join("source");
            crate::store::empty(&sources)?;
            for (name, text) in files() {
                fs_err::write(sources.join(name), text)?;
            }
            let mut rustc = toolchain.rustc();
            rustc.args([
                "--edition=2024",
                "--crate-type=rlib",
                "--cfg=redden_linked",
                "--cap-lints=allow",
                "-Copt-level=2",
            ]);
            rustc.args([
                "--crate-name",
                RUNTIME_CRATE,
                "--target",
                &toolchain.target,
                "-o",
                library.as_str(),
            ]);
            ask(rustc
                .arg(sources.join(redden_runtime::FILES[0].0))
                .env("REDDEN_UNATTACHED", &unattached))?;
            fs_err::write(built, describe())?;
        }
        let link_flags =
            vec![format!("--extern={RUNTIME_CRATE}={library}"), format!("-Ldependency={folder}")];
        Ok(Self { link_flags, unattached })
    }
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
    fn a_rust_that_cannot_compile_the_runtime_is_refused_with_the_way_out() {
        let refusal = check_age("rustc 1.84.1 (e71f9a9a9 2025-01-27)").unwrap_err().to_string();
        assert!(refusal.contains("Rust 1.84, and weaving needs 1.85 or later"), "{refusal}");
        assert!(refusal.ends_with("pass `--engine plain`."), "{refusal}");
        check_age("rustc 1.85.0-nightly").unwrap();
    }
}
