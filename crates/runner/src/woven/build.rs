//! Builds the weave, taking out what the compiler refuses until it compiles.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use redden_model::TestName;
use redden_project::{Project, Role, Source};
use redden_weave::{File, Weave};

use super::doctests;
use crate::cargo::{Build, Recipe, in_project};
use crate::context::Context;
use crate::error::Result;
use crate::process::{Cost, Launcher, Limits, Setup};
use crate::stage::Stage;
use crate::suite::{self, Binary, Kind};

/// Woven functions have larger frames: four times a test thread's usual stack.
const STACK_BYTES: usize = 8 << 20;

pub(super) struct Built<'a> {
    pub(super) weave: Weave<'a>,
    pub(super) build: Build,
    pub(super) binaries: Vec<Binary>,
    /// Doctests that do not compile as they should.
    pub(super) misfits: Vec<TestName>,
    pub(super) doctest_costs: BTreeMap<Utf8PathBuf, Cost>,
}

/// Not code that runs while building, nor a file whose text is compiled in.
pub(crate) fn woven_files(project: &Project) -> BTreeSet<Utf8PathBuf> {
    let includers = Vec::from_iter(
        project.sources.iter().filter(|(_, it)| !it.outline.included_text.is_empty()),
    );
    let is_included = |file: &Utf8PathBuf| {
        let name = file.file_name().unwrap_or_default();
        includers.iter().any(|&(includer, Source { outline, text, .. })| {
            outline.included_text.iter().any(|included| match included {
                Some(path) => {
                    let beside = in_project(&project.root, includer.with_file_name(path));
                    // In a macro, the path starts at whichever file calls it.
                    match project.sources.contains_key(&beside) && !text.contains("macro_rules") {
                        true => beside == *file,
                        false => path.rsplit('/').next() == Some(name),
                    }
                }
                None => {
                    text.contains(&format!("{name}\""))
                        || includer == file && text.contains("file!(")
                }
            })
        })
    };
    let product =
        project.sources.iter().filter(|(_, it)| it.role == Role::Product && !it.runs_at_build_time);
    product.map(|(file, _)| file).filter(|file| !is_included(file)).cloned().collect()
}

pub(super) fn build<'a>(
    context: &Context<'a>,
    recipe: &Recipe<'_>,
    stage: &Stage,
) -> Result<Built<'a>> {
    let mut weave = weave(context);
    let mut launcher = Launcher::start(&Setup::default())?;
    loop {
        for (file, text) in weave.texts() {
            stage.mirror.write(file, text)?;
        }
        let build = match recipe.build(context, stage, &mut launcher, Limits::default())? {
            Ok(build) => build,
            Err(failure) if weave.blame(&failure.errors) => continue,
            Err(failure) => return Err(failure.into_red()),
        };
        let binaries = Binary::listed(context, recipe, stage, &build, &mut launcher)?;
        let (rustdocs, mut binaries): (Vec<_>, Vec<_>) =
            binaries.into_iter().partition(|it| it.kind == Kind::Doctests);
        let (mut misfits, mut evaluated, mut doctest_costs) =
            (Vec::new(), Vec::new(), BTreeMap::new());
        for rustdoc in rustdocs {
            let collected = doctests::collect(context, recipe, stage, &mut launcher, &rustdoc)?;
            evaluated.extend(doctests::evaluated_switches(
                &collected.output,
                &weave,
                stage.mirror.root(),
            ));
            binaries.extend(collected.binaries);
            misfits.extend(collected.misfits);
            doctest_costs.insert(rustdoc.target, collected.cost);
        }
        if !evaluated.is_empty() && weave.blame(&evaluated) {
            continue;
        }
        if std::env::var_os("RUST_MIN_STACK").is_none() {
            for binary in &mut binaries {
                binary.launch.env.entry("RUST_MIN_STACK".into()).or_insert(STACK_BYTES.to_string());
            }
        }
        suite::tell_names_apart(&mut binaries);
        return Ok(Built { weave, build, binaries, misfits, doctest_costs });
    }
}

fn weave<'a>(context: &Context<'a>) -> Weave<'a> {
    let (project, woven) = (context.job.project, woven_files(context.job.project));
    let mut files = BTreeMap::new();
    for (path, source) in project.sources.iter().filter(|(path, _)| woven.contains(*path)) {
        let (text, edition, test_only) = (&source.text, source.edition, &source.outline.test_only);
        files.insert(path, File { path, text, edition, test_only, mutants: Vec::new() });
    }
    for mutant in context.job.mutants {
        files.entry(&mutant.file).and_modify(|file| file.mutants.push(mutant));
    }
    // The job's order depends on all of its mutants; a file's woven text should not.
    files.values_mut().for_each(|file| file.mutants.sort_by_key(|it| (it.span, &it.replacement)));
    let tests = project.sources.values().filter(|source| source.role == Role::Test);
    Weave::with_tests(files.into_values().collect(), &Vec::from_iter(tests.map(|it| &*it.text)))
}
