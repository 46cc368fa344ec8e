//! What a build has compiled and read, so that the rest is never called a survivor.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Mutant, UntriedCause, Verdict};
use redden_project::Project;
use redden_syntax::CfgSet;

use super::cargo::{Build, in_project};
use super::compilation::Compilation;
use crate::error::{Error, Result};
use crate::sandbox::WorkCopy;
use crate::store::Inputs;

#[derive(Default)]
pub(crate) struct Compiled {
    /// By a target's root file, each time that it was compiled.
    units: HashMap<Utf8PathBuf, Vec<Unit>>,
    /// Packages, files and variables that the compiler has read, in the project or not.
    pub(crate) inputs: Inputs,
}

struct Unit {
    cfgs: CfgSet,
    /// The files that rustc read, where it left a list. A macro can hide the cfg of a module.
    files: Option<BTreeSet<Utf8PathBuf>>,
}

impl Compiled {
    pub(crate) fn of(build: &Build, copy: &WorkCopy, project: &Project) -> Result<Self> {
        let (root, records) = (copy.mirror.root(), Compilation::load_all(&copy.compilations()));
        let (mut compiled, mut answers) = (Self::default(), HashMap::new());
        for folder in &build.script_folders {
            add_script_inputs(folder, &mut compiled.inputs);
        }
        for artifact in &build.artifacts {
            // The files of any other package cannot change.
            let is_local = artifact.package_id.repr.starts_with("path+");
            let folder = artifact.manifest_path.parent().filter(|_| is_local);
            compiled.inputs.paths.extend(folder.map(Utf8Path::to_owned));
            let root_file = in_project(root, &artifact.target.src_path);
            let is_audited = project.sources.contains_key(&root_file);
            let Some(compilation) = records.iter().find(|it| it.made(artifact)) else {
                if is_audited {
                    return Err(Error::Setup(format!(
                        "cargo has built {root_file} out of redden's sight, so which code it holds is \
                         unknown\nRun `cargo redden clean`, and then run redden again."
                    )));
                }
                continue;
            };
            let read = compilation.dep_info();
            if is_audited {
                let cfgs =
                    compilation.cfgs(&mut answers)?.iter().map(|it| cfg_option(it)).collect();
                let files = read
                    .as_ref()
                    .map(|it| it.files.iter().flat_map(|it| names(root, it)).collect());
                compiled.units.entry(root_file).or_default().push(Unit { cfgs, files });
            }
            let read = read.unwrap_or_default();
            compiled.inputs.paths.extend(read.files.into_iter().filter(|_| is_local));
            compiled.inputs.variables.extend(read.variables);
        }
        Ok(compiled)
    }

    pub(crate) fn has_built(&self, root: &Utf8Path) -> bool {
        self.units.contains_key(root)
    }

    /// The verdict of a mutant that no compilation has seen.
    pub(crate) fn left_out(&self, project: &Project, mutant: &Mutant) -> Option<Verdict> {
        let source = project.sources.get(&mutant.file)?;
        let mut units =
            source.roots.iter().filter_map(|root| self.units.get(root)).flatten().peekable();
        let why = match units.peek() {
            None => "`cargo test` does not build its target",
            Some(_) => "its cfg or feature is off",
        };
        let condition = source.outline.condition_at(mutant.span);
        let is_built = units.any(|unit| {
            condition.as_ref().is_none_or(|cfg| cfg.holds(&unit.cfgs))
                && unit.files.as_ref().is_none_or(|files| files.contains(&mutant.file))
        });
        (!is_built).then(|| Verdict::untried(UntriedCause::NotBuilt, why))
    }
}

/// What a build script has told cargo that it reads. Cargo keeps that beside the script's `OUT_DIR`,
/// under the first name in its old layout and the second in its new one.
fn add_script_inputs(out_dir: &Utf8Path, inputs: &mut Inputs) {
    let kept = ["output", "run/stdout"].map(|name| std::fs::read(out_dir.with_file_name(name)));
    let printed = Vec::from_iter(kept.into_iter().flatten().flatten());
    for line in String::from_utf8_lossy(&printed).lines() {
        let said = line.trim().strip_prefix("cargo:").map(|it| it.trim_start_matches(':'));
        match said.and_then(|it| it.split_once('=')) {
            Some(("rerun-if-env-changed", name)) => _ = inputs.variables.insert(name.into()),
            // A relative path is in the script's own package.
            Some(("rerun-if-changed", path)) if Utf8Path::new(path).is_absolute() => {
                inputs.paths.insert(path.into());
            }
            _ => {}
        }
    }
}

/// A link or a `..` can give one file two names.
fn names(root: &Utf8Path, path: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    let real = path.canonicalize_utf8().ok().map(|real| in_project(root, real));
    real.into_iter().chain([in_project(root, path)])
}

/// Reads `name` or `name="value"`.
fn cfg_option(text: &str) -> (String, Option<String>) {
    match text.split_once('=') {
        Some((name, value)) => (name.trim().into(), Some(value.trim().trim_matches('"').into())),
        None => (text.trim().into(), None),
    }
}
