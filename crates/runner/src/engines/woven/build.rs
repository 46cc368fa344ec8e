//! Builds the weave, taking out what the compiler refuses until it compiles.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use cargo_metadata::CrateType;
use redden_model::{Mutant, Stage, TestName};
use redden_project::{Project, Role, TargetKind};
use redden_weave::{File, Weave};
use tracing::debug;

use super::casts::ListedCalls;
use super::doctests::{self, DoctestFacts};
use super::kept_doctests::KeptDoctests;
use super::measure::Measurement;
use super::reduced;
use super::variants;
use crate::error::Result;
use crate::hints;
use crate::judge::{Cost, Limits};
use crate::progress::Progress;
use crate::rust::{self, Build, Cargo, Harness, Merging, TestBinary};
use crate::sandbox::{Launch, Launcher, Sandbox, WorkCopy};
use crate::store::{Pieces, Reuse, RustCut, WovenCode, cut_interfaces};

/// Crates with which tests check that some code does not compile.
const COMPILE_FAIL_TOOLS: [&str; 3] = ["trybuild", "compiletest_rs", "ui_test"];

pub(super) struct Built<'a> {
    /// With the runtime, and with what the weave's variants need.
    pub(super) cargo: Cargo<'a>,
    pub(super) weave: Weave<'a>,
    pub(super) build: Build,
    /// At least what it has cost, together with the rounds before it and so with the dependencies.
    pub(super) cost_of_all_rounds: Cost,
    /// The cut on which verdicts rest.
    pub(super) cut: RustCut<'a>,
    pub(super) code: WovenCode,
    /// The cut on which the compiler's refusals rest.
    pub(super) interfaces: Pieces,
    pub(super) binaries: Vec<TestBinary>,
    /// Doctests that do not compile as they should.
    pub(super) red_when_woven: Vec<TestName>,
    pub(super) has_compile_fail_tests: bool,
    pub(super) doctests: BTreeMap<Utf8PathBuf, DoctestFacts>,
    pub(super) kept_doctests: KeptDoctests<'a>,
    /// The runs of rustdoc from which the doctests were collected.
    pub(super) rustdocs: Vec<TestBinary>,
}

impl Built<'_> {
    /// Finds out how the tests of each binary with threads can affect each other.
    pub(super) fn note_shared_state(
        &mut self,
        project: &Project,
        woven_files: &BTreeSet<Utf8PathBuf>,
        uses_ports: bool,
    ) -> Result<()> {
        let with_state = hints::targets_with_state(project, woven_files);
        let mut kinds = self.build.artifacts.iter().flat_map(|it| &it.target.crate_types);
        let may_load_a_library =
            kinds.any(|kind| matches!(kind, CrateType::DyLib | CrateType::CDyLib));
        for binary in self.binaries.iter_mut().filter(|binary| binary.has_threads()) {
            let holds_woven_code = may_load_a_library || binary.holds_woven_code()?;
            binary.facts.shares_state = with_state.root_files.contains(binary.target.as_path())
                || with_state.has_an_unwoven_library
                || (with_state.has_a_library && holds_woven_code);
            binary.facts.only_starts_programs = !holds_woven_code && !uses_ports;
        }
        Ok(())
    }

    /// Builds again the doctests whose run may be the doing of a short cut: kept ones that do not do
    /// what they did, and merged ones that are red. Says whether there were any.
    pub(super) fn build_doubted_doctests(
        &mut self,
        measurements: &[Measurement],
        copy: &WorkCopy,
        sandbox: &Sandbox,
        progress: &Progress<'_>,
    ) -> Result<bool> {
        let with_old_code = self.kept_doctests.doubted_libraries(&self.binaries, measurements);
        let red = measurements.iter().filter(|it| it.is_red());
        let red = Vec::from_iter(red.map(|it| self.binaries[it.unit.binary.0].clone()));
        let mut is_any_built = false;
        for rustdoc in &self.rustdocs {
            let is_its_own =
                |binary: &TestBinary| binary.is_doc() && binary.target == rustdoc.target;
            let mut merging = self.doctests[&rustdoc.target].merging.clone();
            let red_merged =
                Vec::from_iter(red.iter().filter(|it| is_its_own(it) && doctests::is_merged(it)));
            if with_old_code.contains(&rustdoc.target) {
                debug!(target = %rustdoc.target, "retry all doctests: a kept one does something else");
            } else if let (Some(merging), false) = (&mut merging, red_merged.is_empty()) {
                for test in red_merged.iter().flat_map(|binary| &binary.tests) {
                    debug!(test = test.own_name, "retry the doctest apart: it is red when merged");
                    merging.keep_apart(&test.own_name);
                }
            } else {
                continue;
            }
            is_any_built = true;
            progress.begin(Stage::Doctests);
            let launcher = &mut sandbox.build_launcher()?;
            let collected =
                doctests::collect(&self.cargo, copy, launcher, rustdoc, merging, &|| {
                    progress.advance()
                })?;
            let first = self.binaries.iter().position(is_its_own).unwrap_or(self.binaries.len());
            self.binaries.retain(|binary| !is_its_own(binary));
            self.binaries.splice(first..first, collected.binaries);
            self.red_when_woven.extend(collected.red_when_woven);
            self.doctests.insert(rustdoc.target.clone(), collected.facts);
        }
        Ok(is_any_built)
    }
}

/// Not code that runs while building, nor a file whose text is compiled in. `cargo test` seldom
/// builds benches, so what only they include is woven, and handed over if one was built after all.
pub(crate) fn woven_files(project: &Project) -> BTreeSet<Utf8PathBuf> {
    let targets = project.packages.iter().flat_map(|package| &package.targets);
    let others = targets.filter(|target| target.kind != TargetKind::Bench);
    let roots = BTreeSet::from_iter(others.map(|target| &target.root_file));
    let included = included_as_text(project, |root| roots.contains(root));
    let product =
        project.sources.iter().filter(|(_, it)| it.role == Role::Product && !it.runs_at_build_time);
    product.map(|(file, _)| file).filter(|file| !included.contains(*file)).cloned().collect()
}

/// The sources whose text is part of a target with one of these roots.
pub(super) fn included_as_text(
    project: &Project,
    is_wanted_root: impl Fn(&Utf8PathBuf) -> bool,
) -> BTreeSet<Utf8PathBuf> {
    let includers = project.sources.iter().filter(|(_, it)| {
        !it.outline.included_text.is_empty() && it.roots.iter().any(&is_wanted_root)
    });
    let includers = Vec::from_iter(includers.map(|(file, _)| file));
    let is_included = |file: &&Utf8PathBuf| {
        includers.iter().any(|includer| hints::includes_as_text(project, includer, file))
    };
    project.sources.keys().filter(is_included).cloned().collect()
}

pub(super) fn build<'a>(
    cargo: &Cargo<'a>,
    woven_files: &BTreeSet<Utf8PathBuf>,
    mut weave: Weave<'a>,
    copy: &WorkCopy,
    launcher: &mut Launcher,
    progress: &Progress<'_>,
    reuse: Reuse<'_>,
) -> Result<Built<'a>> {
    let cargo = &variants::add(&mut weave, cargo, woven_files);
    reuse.keep_slots(&mut weave, &copy.folder)?;
    let interfaces = cut_interfaces(cargo.project, &weave);
    let blame = reuse.recall_blame(&mut weave, &interfaces)?;
    let mut round = 0;
    let mut why = "";
    let began = Instant::now();
    let mut earlier_rounds = Duration::ZERO;
    let mut listed_calls = ListedCalls::default();
    if !weave.files_with_listed_enums().is_empty() {
        round += 1;
        progress.begin(Stage::Weaving { round, why });
        listed_calls.list_first(&mut weave, cargo, copy, launcher, &|| progress.advance())?;
        why = "the casts of an enum are now known";
    }
    loop {
        let build = build_until_it_compiles(
            &mut weave,
            cargo,
            copy,
            launcher,
            &mut |is_retry| {
                round += 1;
                earlier_rounds = began.elapsed();
                let why = if is_retry { "the compiler refused some mutants" } else { why };
                progress.begin(Stage::Weaving { round, why });
            },
            &|| progress.advance(),
        )?;
        if listed_calls.list_the_rest(&build.rustc_calls, &mut weave, cargo, copy, launcher)? {
            why = "an enum has more casts";
            debug!("retry the build: {why}");
            continue;
        }
        if weave.blame_namesakes(&build.variant_warnings) {
            why = "a constant has a namesake";
            debug!("retry the build: {why}");
            continue;
        }
        let binaries = rust::list_binaries(cargo, copy, &build, launcher)?;
        let (rustdocs, mut binaries): (Vec<_>, Vec<_>) =
            binaries.into_iter().partition(|it| it.harness == Harness::Doctests);
        let mut red_when_woven = Vec::new();
        let mut evaluated = Vec::new();
        let mut doctests = BTreeMap::new();
        let mut has_compile_fail_tests =
            build.artifacts.iter().any(|it| COMPILE_FAIL_TOOLS.contains(&&*it.target.name));
        let cut = RustCut::new(cargo.project, &weave);
        let code = WovenCode::new(&weave, &cut);
        let mut kept_doctests =
            KeptDoctests::new(cargo, copy, &weave, reuse.doctests(&interfaces)?, code.clone());
        progress.begin(Stage::Doctests);
        for rustdoc in &rustdocs {
            let merging = Merging::of(cargo, &build, &rustdoc.launch);
            let collected =
                kept_doctests.collect(copy, launcher, rustdoc, merging, &|| progress.advance())?;
            evaluated.extend(doctests::evaluated_switches(
                &collected.output,
                &weave,
                copy.mirror.root(),
            ));
            has_compile_fail_tests |= !collected.facts.compile_fail.is_empty();

            binaries.extend(collected.binaries);
            red_when_woven.extend(collected.red_when_woven);
            doctests.insert(rustdoc.target.clone(), collected.facts);
        }
        if !evaluated.is_empty() && weave.blame(&evaluated) {
            why = "a doctest evaluates a switch while compiling";
            debug!("retry the build: {why}");
            continue;
        }
        if !red_when_woven.is_empty() && weave.blame_public_variants() {
            why = "a doctest may name a woven constant or enum";
            debug!("retry the build: {why}");
            continue;
        }
        if has_compile_fail_tests {
            // Such a test may be refused for the weave's sake, and compile with the plain edit.
            weave.doubt_casts();
        }
        let has_doctests = doctests.values().any(|facts| facts.is_any_compiled);
        weave.prove_variants(&build.variant_warnings, has_doctests || has_compile_fail_tests);
        rust::tell_names_apart(&mut binaries);
        blame.remember(&weave)?;
        let earlier_cpu = earlier_rounds.as_secs_f64() * cargo.options.jobs as f64;
        return Ok(Built {
            cargo: cargo.clone(),
            cost_of_all_rounds: Cost { cpu: build.cost.cpu + earlier_cpu, ..build.cost },
            cut,
            code,
            kept_doctests,
            interfaces,
            weave,
            build,
            binaries,
            red_when_woven,
            has_compile_fail_tests,
            doctests,
            rustdocs,
        });
    }
}

/// Builds the weave in the copy, and takes out the mutants that the compiler blames. `on_round` is
/// told before each build whether the last has failed. The build has the calls of rustc of all rounds.
pub(crate) fn build_until_it_compiles(
    weave: &mut Weave<'_>,
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    launcher: &mut Launcher,
    on_round: &mut dyn FnMut(bool),
    on_crate: &dyn Fn(),
) -> Result<Build> {
    on_round(false);
    let mut earlier_calls = Vec::<Launch>::new();
    loop {
        write_texts(weave, copy)?;
        match cargo.build_first(copy, launcher, Limits::default(), on_crate)? {
            Ok(mut build) => {
                // A crate that has compiled in an earlier round is no longer stale.
                for call in earlier_calls {
                    if build.rustc_calls.iter().all(|it| it.args != call.args) {
                        build.rustc_calls.push(call);
                    }
                }
                return Ok(build);
            }
            Err(failure) if reduced::blame_in_depth(weave, &failure, cargo, copy, launcher)? => {
                debug!(errors = ?failure.shown, "retry the build: the compiler refused some mutants");
                earlier_calls.extend(failure.rustc_calls);
                on_round(true);
            }
            Err(failure) => return Err(failure.into_red(cargo)),
        }
    }
}

pub(super) fn write_texts(weave: &Weave<'_>, copy: &WorkCopy) -> Result<()> {
    for (file, text) in weave.texts() {
        copy.mirror.write(file, text)?;
    }
    Ok(())
}

pub(crate) fn weave<'a>(
    project: &'a Project,
    woven: &BTreeSet<Utf8PathBuf>,
    mutants: &'a [Mutant],
) -> Weave<'a> {
    let mut files = BTreeMap::new();
    for (path, source) in project.sources.iter().filter(|(path, _)| woven.contains(*path)) {
        let text = &source.text;
        let edition = source.edition;
        let outline = &source.outline;
        files.insert(path, File { path, text, edition, outline, mutants: Vec::new() });
    }
    for mutant in mutants {
        if let Some(file) = files.get_mut(&mutant.file) {
            file.mutants.push(mutant);
        }
    }
    // The job's order depends on all of its mutants; a file's woven text should not.
    for file in files.values_mut() {
        file.mutants.sort_by_key(|it| (it.span, &it.replacement));
    }
    let tests = project.sources.values().filter(|source| source.role == Role::Test);
    Weave::new(files.into_values().collect(), &Vec::from_iter(tests.map(|it| &*it.text)))
}
