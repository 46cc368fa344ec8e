//! What went into the code of a build, as rustc and the build scripts have listed it.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::cargo::Build;
use super::compilation::Compilation;
use super::packages::is_from_a_path;
use crate::sandbox::WorkCopy;

/// Of the libraries and binaries that come from a path. The paths are absolute.
#[derive(Debug, Default)]
pub struct CompilerInputs {
    /// The folders of their packages.
    pub packages: BTreeSet<Utf8PathBuf>,
    /// Their modules, and the files that they include.
    pub files: BTreeSet<Utf8PathBuf>,
    /// The folder of the build, where its scripts write.
    pub target_folder: Utf8PathBuf,
    /// The names of the variables that were read while they were compiled, set or not.
    pub variables: BTreeSet<String>,
    /// The names of the variables and the cfg options that build scripts have set.
    pub set_by_scripts: BTreeSet<String>,
    /// The sources of every proc macro in the build, wherever it comes from.
    pub proc_macro_files: BTreeSet<Utf8PathBuf>,
}

impl CompilerInputs {
    pub(crate) fn of(build: &Build, copy: &WorkCopy) -> Self {
        let compilations = Compilation::load_all(&copy.compilations());
        let orders = Vec::from_iter(
            build.scripts.iter().filter_map(|it| script_orders(&it.out_dir)).flatten(),
        );
        let said = |key: &'static str| orders.iter().filter_map(move |it| it.strip_prefix(key));
        let name = |setting: &str| setting.split('=').next().unwrap_or(setting).trim().to_owned();
        let mut inputs = Self { target_folder: copy.target(), ..Self::default() };
        inputs.set_by_scripts.extend(said("rustc-env=").map(name));
        for artifact in &build.artifacts {
            let target = &artifact.target;
            let compilation = compilations.iter().find(|it| it.made(artifact));
            let read = compilation.and_then(Compilation::dep_info).unwrap_or_default();
            let is_product = !target.is_custom_build() && !target.is_test();
            if target.is_proc_macro() {
                // A build that was taken over from another copy has no record, so the root is added.
                inputs.proc_macro_files.insert(target.src_path.clone());
                inputs.proc_macro_files.extend(read.files);
            } else if is_product && is_from_a_path(&artifact.package_id.repr) {
                inputs.packages.extend(artifact.manifest_path.parent().map(Utf8Path::to_owned));
                inputs.files.extend(read.files);
                inputs.variables.extend(read.variables);
                let is_given =
                    |cfg: &&str| compilation.is_some_and(|it| it.args.iter().any(|arg| arg == cfg));
                inputs.set_by_scripts.extend(said("rustc-cfg=").filter(is_given).map(name));
            }
        }
        inputs
    }
}

/// What a build script has told cargo, such as `rustc-cfg=unix`. Cargo keeps that beside the script's
/// `OUT_DIR`, under the first name in its old layout and the second in its new one.
pub(super) fn script_orders(out_dir: &Utf8Path) -> Option<Vec<String>> {
    let kept = ["output", "run/stdout"].map(|name| std::fs::read(out_dir.with_file_name(name)));
    let printed = kept.into_iter().flatten().next()?;
    let printed = String::from_utf8_lossy(&printed);
    let orders = printed.lines().filter_map(|line| line.trim().strip_prefix("cargo:"));
    Some(orders.map(|it| it.trim_start_matches(':').to_owned()).collect())
}
