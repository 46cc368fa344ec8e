//! Settles survivors: writes the test that kills each, or shows that its code is the same.
//!
//! | step | where |
//! |---|---|
//! | read the library's public items from rustdoc | `api/` |
//! | choose types, and list what can be called | `operations/` |
//! | build a driver on the woven library, and run it | `driver_source.rs`, `driver.rs`, `search.rs`, `library.rs` |
//! | keep out what rests on the day or the machine | `build_values/`, `trials.rs`, and the driver's `watch.rs` |
//! | write tests, and prove them | `write/`, `proof.rs`, `test_file.rs` |
//! | compare the code of the rest | `same_code/` |
//!
//! The search itself is `redden-driver`. This crate prints nothing, and writes only to copies.

mod api;
mod build_values;
mod dictionary;
mod driver;
mod driver_source;
mod ignored;
mod library;
mod manifest;
mod operations;
mod proof;
mod same_code;
mod search;
mod template;
mod test_file;
mod trials;
mod ty;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use redden_driver::Outcome;
use redden_model::{Mutant, MutantId, Settlement, Stage};
use redden_project::{Package, Project, TargetKind};
use redden_runner::{Copies, Error, Job, LentCopy, RustcCall, Session};
use regex::RegexSet;

use self::build_values::BuildValues;
use self::library::{Library, SharedCopies};
use self::manifest::{DRIVER, Manifest};

type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub struct Options {
    pub seed: u64,
    /// The search does so many times its usual work.
    pub effort: u32,
    /// A function whose path matches is not called.
    pub never_call: RegexSet,
    /// The survivors that edit a constant, and leave its value as it is.
    pub equal_constants: BTreeSet<MutantId>,
    /// By a survivor, one of the job's mutants that makes the same file with a smaller edit. The search
    /// aims at that one, since far fewer calls reach it.
    pub narrowed: BTreeMap<MutantId, Mutant>,
    /// The survivors are old code. A call that panics only on the original is then a witness too, of
    /// which no test is written.
    pub is_of_old_code: bool,
    /// Search even where the machine does not show what a call reads.
    pub allows_unconfined: bool,
}

#[derive(Debug, Default)]
pub struct Settled {
    /// One for each survivor.
    pub settlements: BTreeMap<MutantId, Settlement>,
    /// Adds the witnesses' tests. Empty if there is none.
    pub patch: String,
    /// Each public function that was not called, and why.
    pub uncalled: Vec<redden_model::UncalledFunction>,
    /// Code on which the original panics or hangs, and what it does.
    pub possible_bugs: Vec<redden_model::PossibleBug>,
    /// Why a package was not searched.
    pub notes: Vec<String>,
}

/// The job's mutants are woven in, and their sites guide the search. `survivors` are among them,
/// and are all Rust.
pub fn settle(
    session: &mut Session,
    job: Job<'_>,
    survivors: &[&Mutant],
    options: &Options,
) -> Result<Settled> {
    session.with_copies(job, |copies| {
        let mut settled = Settled::default();
        let mut plain = copies.plain(0)?;
        let packages = Packages::of(job.project, survivors)?;
        for (package, _) in packages.all.iter().filter(|(it, _)| library_of(it).is_none()) {
            settled.notes.push(format!(
                "`{}` has no library that a test can call, so no witness is searched for there. \
                 Move its logic into one.",
                package.name
            ));
        }
        find_witnesses(copies, &mut plain, &packages, survivors, options, &mut settled)?;
        let is_open = |it: &&Mutant| {
            !matches!(settled.settlements.get(&it.id), Some(Settlement::Witness { .. }))
        };
        let open = Vec::from_iter(survivors.iter().copied().filter(is_open));
        for (id, compared) in
            same_code::compare(copies, &mut plain, &packages, &open, &options.equal_constants)?
        {
            let searched = match settled.settlements.get(&id) {
                Some(Settlement::Open { reason }) => reason.as_str(),
                _ => "it is in no library that a test can call",
            };
            let settlement = match compared {
                Settlement::Open { reason } => {
                    Settlement::Open { reason: format!("{searched}; {reason}") }
                }
                same => same,
            };
            settled.settlements.insert(id, settlement);
        }
        Ok(settled)
    })
}

/// For each of the job's mutants, `SameCode`, or else `Open` with the reason. Nothing is run, and
/// nothing is compiled if no input has changed since the last call.
pub fn same_code(
    session: &mut Session,
    job: Job<'_>,
    equal_constants: &BTreeSet<MutantId>,
) -> Result<Vec<Settlement>> {
    session.with_copies(job, |copies| {
        let mutants = Vec::from_iter(job.mutants);
        let mut plain = copies.plain(0)?;
        let keys = Vec::from_iter(
            mutants.iter().map(|it| format!("same code and places {} {}", it.id, it.replacement)),
        );
        let answers = copies.remembered(&mut plain, &keys, |plain| {
            let packages = Packages::of(job.project, &mutants)?;
            let found = same_code::compare(copies, plain, &packages, &mutants, equal_constants)?;
            Ok(mutants.iter().map(|it| serde_json::json!(found[&it.id]).to_string()).collect())
        })?;
        let read = |it: &String| {
            serde_json::from_str(it)
                .map_err(|error| Error::Bug(format!("a stored answer is unreadable: {error}")))
        };
        answers.iter().map(read).collect()
    })
}

/// The packages that hold some mutants.
struct Packages<'a> {
    project: &'a Project,
    all: Vec<(&'a Package, Manifest)>,
}

impl<'a> Packages<'a> {
    fn of(project: &'a Project, mutants: &[&Mutant]) -> Result<Self> {
        let names =
            BTreeSet::from_iter(mutants.iter().map(|it| &project.sources[&it.file].package));
        let packages = project.packages.iter().filter(|it| names.contains(&it.name));
        let all =
            packages.map(|it| Ok((it, Manifest::read(project, it)?))).collect::<Result<_>>()?;
        Ok(Self { project, all })
    }

    fn own_targets(&self) -> Vec<(Utf8PathBuf, String)> {
        self.all.iter().flat_map(|(_, manifest)| manifest.own_targets()).collect()
    }

    /// The copy must have our own targets, which [`Self::record_calls`] gives it.
    fn build_values(&self, plain: &mut LentCopy<'_>) -> Result<BuildValues> {
        let inputs = plain.compiler_inputs(DRIVER)?;
        Ok(BuildValues::find(self.project, plain.root(), &inputs))
    }

    /// How cargo compiles their libraries and binaries for an integration test.
    fn record_calls(&self, plain: &mut LentCopy<'_>) -> Result<BTreeMap<Utf8PathBuf, RustcCall>> {
        for (file, text) in self.own_targets() {
            plain.write(&file, &text)?;
        }
        let targets = self.all.iter().flat_map(|(package, _)| &package.targets);
        let own = targets.filter(|it| {
            it.kind <= TargetKind::Bin && self.project.sources.contains_key(&it.root_file)
        });
        plain.record_calls(DRIVER, &Vec::from_iter(own.map(|it| it.root_file.as_path())))
    }
}

fn library_of(package: &Package) -> Option<&redden_project::Target> {
    package.targets.iter().find(|it| it.kind == TargetKind::Lib)
}

fn find_witnesses<'a>(
    copies: &Copies<'a>,
    plain: &mut LentCopy<'a>,
    packages: &Packages<'a>,
    survivors: &[&'a Mutant],
    options: &'a Options,
    settled: &mut Settled,
) -> Result<()> {
    let project = packages.project;
    let wanted = packages.all.iter().filter_map(|(package, manifest)| {
        let target = library_of(package)?;
        let is_in_it = |it: &&Mutant| project.sources[&it.file].roots.contains(&target.root_file);
        let survivors = Vec::from_iter(survivors.iter().copied().filter(is_in_it));
        (!survivors.is_empty()).then_some((*package, target, manifest.clone(), survivors))
    });
    let wanted = Vec::from_iter(wanted);
    if wanted.is_empty() {
        return Ok(());
    }
    copies.begin(Stage::BuildingLibrary);
    let notes = &mut settled.notes;
    let read_libraries = || {
        let calls = packages.record_calls(plain)?;
        let mut libraries = Vec::new();
        for (package, target, manifest, survivors) in wanted {
            let Some(call) = calls.get(&target.root_file).cloned() else {
                notes.push(format!(
                    "No test can link `{}`, so nothing is settled there. Add \"rlib\" to its `crate-type`.",
                    package.name
                ));
                continue;
            };
            let json = plain
                .public_items(&call, &target.root_file)?
                .map_err(|said| format!("rustdoc fails on it: {}", said.trim()));
            libraries.push(Library { package, target, manifest, call, json, survivors });
        }
        Ok::<_, Error>((libraries, packages.build_values(plain)?))
    };
    let weave = || {
        copies.woven(driver_source::LIBRARY, redden_driver::FILES, &packages.own_targets(), DRIVER)
    };
    // Each build of one library keeps about one core busy.
    let (libraries, woven) = std::thread::scope(|scope| {
        let reading = scope.spawn(read_libraries);
        let woven = weave();
        (reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), woven)
    });
    let (libraries, build_values) = libraries?;
    let (woven, switches) = woven?;
    build_values.mark(&woven)?;
    let workers = copies.isolated_workers(&woven)?;
    let mut facilities = SharedCopies {
        project,
        options,
        copies,
        plain,
        woven,
        build_values: &build_values,
        switches,
        workers,
    };
    for library in libraries {
        if let Err(why) = library.settle(&mut facilities, settled)? {
            settled
                .notes
                .push(format!("No witness is searched for in `{}`: {why}.", library.package.name));
            let open = Settlement::Open { reason: "no witness was searched for".into() };
            settled
                .settlements
                .extend(library.survivors.iter().map(|it| (it.id.clone(), open.clone())));
        }
        for (file, text) in library.manifest.own_targets() {
            facilities.plain.write(&file, &text)?;
        }
    }
    Ok(())
}

/// As a report has it.
fn outcome_words(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Value(text) if text.is_empty() => "returns".into(),
        Outcome::Value(text) => text.clone(),
        Outcome::Misfit(text) => format!("{text}, where the call takes it apart"),
        // A place in a dependency or in the standard library is a path of this machine.
        Outcome::Panic { message, place, .. } if Utf8PathBuf::from(place).is_absolute() => {
            format!("panics: {message}")
        }
        Outcome::Panic { message, place, .. } => format!("panics at {place}: {message}"),
        Outcome::Hang => "does not end".into(),
        Outcome::Crash => "ends the process, or has to be ended".into(),
        Outcome::Read(what) => trials::Obstacle::Read(*what).words().into(),
    }
}
