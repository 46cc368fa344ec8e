//! What a build has compiled and read, so that the rest is never called a survivor.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Mutant, UntriedCause, Verdict};
use redden_project::Project;
use redden_syntax::CfgSet;

use super::cargo::{Build, in_project};
use super::compilation::Compilation;
use super::compiler_inputs::script_orders;
use super::packages::is_from_a_path;
use crate::error::{Error, Result};
use crate::sandbox::WorkCopy;
use crate::store::Inputs;

/// Why a mutant is not built, if no feature could change that on this machine.
pub const FOR_ANOTHER_TARGET: &str = "its cfg is for another target";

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
        let root = copy.mirror.root();
        let records = Compilation::load_all(&copy.compilations());
        let mut compiled = Self::default();
        let mut known_cfgs = HashMap::new();
        for script in &build.scripts {
            add_script_inputs(&script.out_dir, &mut compiled.inputs);
        }
        for artifact in &build.artifacts {
            let root_file = in_project(root, &artifact.target.src_path);
            let compilation = records.iter().find(|it| it.made(artifact));
            let read = compilation.and_then(Compilation::dep_info);
            if project.sources.contains_key(&root_file) {
                let compilation = compilation.ok_or_else(|| out_of_sight(&root_file))?;
                let cfgs =
                    compilation.cfgs(&mut known_cfgs)?.iter().map(|it| cfg_option(it)).collect();
                let files = read.as_ref().map(|it| names(root, &it.files));
                compiled.units.entry(root_file).or_default().push(Unit { cfgs, files });
            }
            let read = read.unwrap_or_default();
            compiled.inputs.variables.extend(read.variables);
            // The files of any other package cannot change.
            if is_from_a_path(&artifact.package_id.repr) {
                compiled
                    .inputs
                    .paths
                    .extend(artifact.manifest_path.parent().map(Utf8Path::to_owned));
                compiled.inputs.paths.extend(read.files);
            }
        }
        Ok(compiled)
    }

    pub(crate) fn has_built(&self, root: &Utf8Path) -> bool {
        self.units.contains_key(root)
    }

    /// The verdict of a mutant that no compilation has seen.
    pub(crate) fn left_out(&self, project: &Project, mutant: &Mutant) -> Option<Verdict> {
        let source = project.sources.get(&mutant.file)?;
        let units =
            Vec::from_iter(source.roots.iter().filter_map(|it| self.units.get(it)).flatten());
        let condition = source.outline.condition_at(mutant.span);
        let is_built = units.iter().any(|unit| {
            condition.as_ref().is_none_or(|cfg| cfg.holds(&unit.cfgs))
                && unit.files.as_ref().is_none_or(|files| files.contains(&mutant.file))
        });
        let why = if units.is_empty() {
            "`cargo test` does not build its target"
        } else if condition
            .is_some_and(|cfg| units.iter().all(|it| cfg.needs_another_target(&it.cfgs)))
        {
            FOR_ANOTHER_TARGET
        } else {
            "its cfg or feature is off"
        };
        (!is_built).then(|| Verdict::untried(UntriedCause::NotBuilt, why))
    }
}

/// Adds what a build script has told cargo that it reads.
fn add_script_inputs(out_dir: &Utf8Path, inputs: &mut Inputs) {
    for order in script_orders(out_dir).unwrap_or_default() {
        match order.split_once('=') {
            Some(("rerun-if-env-changed", name)) => _ = inputs.variables.insert(name.into()),
            // A relative path is in the script's own package.
            Some(("rerun-if-changed", path)) if Utf8Path::new(path).is_absolute() => {
                inputs.paths.insert(path.into());
            }
            _ => {}
        }
    }
}

fn out_of_sight(root_file: &Utf8Path) -> Error {
    Error::Setup(format!(
        "cargo has built {root_file} out of redden's sight, so which code it holds is unknown\n\
         Run `cargo redden clean`, and then run redden again."
    ))
}

/// The names of these files in the project. A link or a `..` can give one file two.
fn names(root: &Utf8Path, files: &[Utf8PathBuf]) -> BTreeSet<Utf8PathBuf> {
    let real = files.iter().filter_map(|file| file.canonicalize_utf8().ok());
    real.chain(files.iter().cloned()).map(|file| in_project(root, file)).collect()
}

/// Reads `name` or `name="value"`.
fn cfg_option(text: &str) -> (String, Option<String>) {
    match text.split_once('=') {
        Some((name, value)) => (name.trim().into(), Some(value.trim().trim_matches('"').into())),
        None => (text.trim().into(), None),
    }
}
