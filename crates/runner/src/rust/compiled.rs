//! Which code a build has compiled, so that the rest is never called a survivor.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use redden_model::{Mutant, UntriedCause, Verdict};
use redden_project::Project;
use redden_syntax::CfgSet;

use super::cargo::{Build, in_project};
use super::toolchain::cfg_option;

/// By a target's root file, each time that it was compiled.
pub(crate) struct Compiled(HashMap<Utf8PathBuf, Vec<Unit>>);

struct Unit {
    cfgs: CfgSet,
    /// The files that rustc read, where it left a list. A macro can hide the cfg of a module.
    files: Option<BTreeSet<Utf8PathBuf>>,
}

impl Compiled {
    pub(crate) fn of(
        build: &Build,
        everywhere: &CfgSet,
        root: &Utf8Path,
        project: &Project,
    ) -> Self {
        let mut units = HashMap::<_, Vec<_>>::new();
        for artifact in &build.artifacts {
            let root_file = in_project(root, &artifact.target.src_path);
            if !project.sources.contains_key(&root_file) {
                continue;
            }
            let mut cfgs = everywhere.clone();
            cfgs.remove(&cfg_option("debug_assertions"));
            let switches = [
                ("debug_assertions", artifact.profile.debug_assertions),
                ("test", artifact.profile.test),
                ("proc_macro", artifact.target.is_proc_macro()),
            ];
            cfgs.extend(
                switches.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| cfg_option(name)),
            );
            cfgs.extend(
                artifact.features.iter().map(|name| ("feature".into(), Some(name.clone()))),
            );
            let scripted = build.cfgs.get(&artifact.package_id).into_iter().flatten();
            cfgs.extend(scripted.map(|option| cfg_option(option)));
            units
                .entry(root_file)
                .or_default()
                .push(Unit { cfgs, files: files_read(artifact, root) });
        }
        Self(units)
    }

    /// The verdict of a mutant that no compilation has seen.
    pub(crate) fn left_out(&self, project: &Project, mutant: &Mutant) -> Option<Verdict> {
        let source = project.sources.get(&mutant.file)?;
        let mut units =
            source.roots.iter().filter_map(|root| self.0.get(root)).flatten().peekable();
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

fn files_read(artifact: &Artifact, root: &Utf8Path) -> Option<BTreeSet<Utf8PathBuf>> {
    let in_deps =
        |file: &&Utf8PathBuf| file.parent().is_some_and(|folder| folder.ends_with("deps"));
    let output = artifact.filenames.iter().find(in_deps)?;
    let stem = output.file_stem()?;
    let stem =
        if artifact.executable.is_some() { stem } else { stem.strip_prefix("lib").unwrap_or(stem) };
    let rules = std::fs::read_to_string(output.with_file_name(format!("{stem}.d"))).ok()?;
    let paths = rules
        .lines()
        .filter_map(|line| line.strip_suffix(':'))
        .map(|path| path.replace("\\ ", " "));
    // A link or a `..` can give one file two names.
    let names = |path: String| {
        let real = root.join(&path).canonicalize_utf8().ok().map(|real| in_project(root, real));
        real.into_iter().chain([in_project(root, path)])
    };
    Some(paths.flat_map(names).collect())
}
