//! Spares a doctest its build while nothing that it enters is edited.
//!
//! Its program then holds old code that it does not run. That is true only with no mutant, since a
//! mutant may lead it anywhere. So it serves in the baseline, which must see it do what it did, and
//! `late_doctests.rs` builds it anew before any mutant meets it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::remove;
use redden_weave::Weave;
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::doctest_lines::{LastingName, OuterLines};
use super::doctests::{self, Collected, DoctestFacts};
use super::measure::Measurement;
use crate::error::Result;
use crate::hints;
use crate::judge::SiteId;
use crate::rust::{Cargo, Harness, Merging, TestBinary, doctest_filter};
use crate::sandbox::{Launch, Launcher, WorkCopy};
use crate::store::{Journal, WovenCode};

/// To spare fewer, it does not pay to build some now and perhaps all later.
const FEWEST_SPARED: usize = 10;

pub(super) struct KeptDoctests<'a> {
    cargo: Cargo<'a>,
    journal: Journal<Library>,
    /// The journal serves all copies of the project, and a program only its own.
    copy_name: String,
    code: WovenCode,
    lines: OuterLines<'a>,
    /// The code may read its own lines, and so do something else once it has moved.
    reads_lines: bool,
    /// By their paths, the programs of earlier jobs that are in use, with the slots that they hit then.
    recalled: HashMap<String, BTreeSet<u32>>,
    /// What this job has to store, with the keys.
    new: Vec<(String, Library)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Library {
    programs: Vec<Program>,
    facts: DoctestFacts,
    /// Those of `facts` hold only until a line moves.
    compile_fail: Vec<LastingName>,
    /// A digest of where the outer lines were.
    lines: String,
}

#[derive(Serialize, Deserialize)]
struct Program {
    /// `None` if rustdoc has merged it. The names and their lines are then compiled in.
    name: Option<LastingName>,
    harness: Harness,
    /// It has only the variables that differ from rustdoc's, since a record holds no value of the user's.
    launch: Launch,
    slots: BTreeSet<u32>,
    /// A digest of the code at those slots. `None` if its next run may go elsewhere.
    rests_on: Option<String>,
}

/// What an earlier job's record gives of one library.
struct Recalled {
    kept: Vec<(TestBinary, BTreeSet<u32>)>,
    /// The names of those that must be compiled today.
    open: BTreeSet<String>,
    facts: DoctestFacts,
}

impl<'a> KeptDoctests<'a> {
    pub(super) fn new(
        cargo: &Cargo<'a>,
        copy: &WorkCopy,
        weave: &Weave<'_>,
        journal: Journal<Library>,
        code: WovenCode,
    ) -> Self {
        Self {
            cargo: cargo.clone(),
            journal,
            copy_name: copy.folder.file_name().unwrap_or_default().into(),
            code,
            lines: OuterLines::of(cargo.project),
            reads_lines: weave.may_read_lines(),
            recalled: HashMap::new(),
            new: Vec::new(),
        }
    }

    fn key_of(&self, rustdoc: &TestBinary) -> String {
        format!("{} {}", self.copy_name, rustdoc.target)
    }

    /// What every doctest of this library gets.
    fn usual_variables(&self, rustdoc: &TestBinary) -> BTreeMap<String, String> {
        self.cargo.for_tests(rustdoc.launch.clone()).env
    }

    /// As [`doctests::collect`], but only those are built that have to be.
    pub(super) fn collect(
        &mut self,
        copy: &WorkCopy,
        launcher: &mut Launcher,
        rustdoc: &TestBinary,
        merging: Option<Merging>,
        on_doctest: &dyn Fn(),
    ) -> Result<Collected> {
        let recalled = self.recall(rustdoc).filter(|it| self.is_worth_using(it));
        let kept = recalled.iter().flat_map(|it| &it.kept);
        remove_all_but(&doctests::folder_of(copy, rustdoc), kept.map(|(binary, _)| binary))?;
        let mut collect = |rustdoc: &TestBinary, merging| {
            doctests::collect(&self.cargo, copy, launcher, rustdoc, merging, on_doctest)
        };
        let Some(Recalled { kept, open, facts }) = recalled else {
            return collect(rustdoc, merging);
        };
        let mut binaries = Vec::new();
        if !open.is_empty() {
            let mut picking = rustdoc.clone();
            picking.launch.args.extend(open.iter().flat_map(|name| doctest_filter(name)));
            let picked = collect(&picking, facts.merging.clone())?;
            let built = picked.binaries.iter().filter_map(doctests::name_of);
            let refused = picked.facts.compile_fail.iter().map(String::as_str);
            let done = BTreeSet::from_iter(built.chain(refused));
            if !open.iter().all(|name| done.contains(name.as_str())) {
                debug!("retry all doctests: those that were picked are not as they were");
                return collect(rustdoc, merging);
            }
            binaries = picked.binaries;
            binaries.retain(|it| doctests::name_of(it).is_some_and(|name| open.contains(name)));
        }
        debug!(target = %rustdoc.target, kept = kept.len(), "doctests are kept");
        for (binary, slots) in kept {
            self.recalled.insert(binary.launch.program.clone(), slots);
            binaries.push(binary);
        }
        doctests::sort(&mut binaries);
        Ok(Collected { binaries, facts, ..Collected::default() })
    }

    fn recall(&self, rustdoc: &TestBinary) -> Option<Recalled> {
        let library = self.journal.get(&self.key_of(rustdoc))?;
        let has_any_moved = library.lines != self.lines.digest();
        if has_any_moved && self.reads_lines
            || hints::may_doctests_rest_on_unrun_code(self.cargo.project)
        {
            return None;
        }
        let name_today = |name| self.lines.name_today(name, has_any_moved);
        let compile_fail =
            library.compile_fail.iter().map(name_today).collect::<Option<Vec<_>>>()?;
        // Such a doctest may be refused for a body that it instantiates, and leaves no trace of that.
        let mut open = BTreeSet::from_iter(compile_fail.clone());
        let mut kept = Vec::new();
        let usual_variables = self.usual_variables(rustdoc);
        for program in &library.programs {
            let name = match &program.name {
                Some(name) => Some(name_today(name)?),
                None if has_any_moved => return None,
                None => None,
            };
            let today = self.code.digest_at(program.slots.iter().copied().map(SiteId));
            if program.rests_on != Some(today) || !Utf8Path::new(&program.launch.program).exists() {
                open.insert(name?);
                continue;
            }
            let mut launch = Launch { env: usual_variables.clone(), ..program.launch.clone() };
            launch.env.extend(program.launch.env.clone());
            let binary =
                doctests::binary_of(&self.cargo, rustdoc, launch, program.harness, name.as_deref());
            kept.push((binary, program.slots.clone()));
        }
        Some(Recalled { kept, open, facts: DoctestFacts { compile_fail, ..library.facts.clone() } })
    }

    fn is_worth_using(&self, Recalled { kept, open, .. }: &Recalled) -> bool {
        // The user's own filters would join ours, and rustdoc builds all of a program that it merges.
        let can_pick = self.cargo.options.test_args.is_empty()
            && kept.iter().all(|(binary, _)| doctests::name_of(binary).is_some());
        open.is_empty() || can_pick && kept.len() >= open.len().max(FEWEST_SPARED)
    }

    /// Whether its program was built by an earlier job.
    pub(super) fn holds(&self, binary: &TestBinary) -> bool {
        self.recalled.contains_key(&binary.launch.program)
    }

    /// The libraries of which a kept program is red, or has gone where it did not go before.
    pub(super) fn doubted_libraries(
        &self,
        binaries: &[TestBinary],
        measurements: &[Measurement],
    ) -> BTreeSet<Utf8PathBuf> {
        let mut doubted = BTreeSet::new();
        for measurement in measurements {
            let binary = &binaries[measurement.unit.binary.0];
            let Some(slots) = self.recalled.get(&binary.launch.program) else { continue };
            let has_strayed = measurement.sites.iter().any(|(site, _)| !slots.contains(&site.0));
            if has_strayed || !measurement.is_green() {
                doubted.insert(binary.target.clone());
            }
        }
        doubted
    }

    /// Takes note of all doctests of a green baseline.
    pub(super) fn add(
        &mut self,
        rustdocs: &[TestBinary],
        facts: &BTreeMap<Utf8PathBuf, DoctestFacts>,
        binaries: &[TestBinary],
        measurements: &[Measurement],
    ) {
        for rustdoc in rustdocs {
            let usual_variables = self.usual_variables(rustdoc);
            let mut programs = Vec::new();
            for measurement in measurements {
                let binary = &binaries[measurement.unit.binary.0];
                if binary.is_doc() && binary.target == rustdoc.target {
                    programs.push(self.program_of(binary, measurement, &usual_variables));
                }
            }
            let facts = facts[&rustdoc.target].clone();
            let compile_fail = facts.compile_fail.iter().map(|it| self.lines.lasting_name(it));
            let library = Library {
                programs,
                compile_fail: compile_fail.collect(),
                facts,
                lines: self.lines.digest(),
            };
            if can_be_told_apart(&library.programs) && !holds_a_value_of_the_user(&library.programs)
            {
                self.new.push((self.key_of(rustdoc), library));
            }
        }
    }

    fn program_of(
        &self,
        binary: &TestBinary,
        measurement: &Measurement,
        usual_variables: &BTreeMap<String, String>,
    ) -> Program {
        let mut launch = binary.launch.clone();
        launch.env.retain(|name, value| usual_variables.get(name) != Some(value));
        let sites = || measurement.sites.iter().map(|&(site, _)| site);
        let is_steady = measurement.is_green() && !measurement.varies && !measurement.was_red_again;
        Program {
            name: doctests::name_of(binary).map(|name| self.lines.lasting_name(name)),
            harness: binary.harness,
            launch,
            slots: sites().map(|site| site.0).collect(),
            rests_on: is_steady.then(|| self.code.digest_at(sites())),
        }
    }

    pub(super) fn store(self) -> Result<()> {
        for (key, library) in &self.new {
            self.journal.put(key, library)?;
        }
        Ok(())
    }
}

/// A later build finds the program that takes the place of each by its name.
fn can_be_told_apart(programs: &[Program]) -> bool {
    let names = programs.iter().map(|program| program.name.as_ref().map(LastingName::as_it_was));
    BTreeSet::from_iter(names).len() == programs.len()
}

/// As where a wrapper of rustdoc has added to a search path.
fn holds_a_value_of_the_user(programs: &[Program]) -> bool {
    let mut variables = programs.iter().flat_map(|program| &program.launch.env);
    variables.any(|(name, value)| std::env::var(name).is_ok_and(|own| value.contains(&own)))
}

/// Removes each folder in `parent` that holds none of these programs, nor what one of them links to.
fn remove_all_but<'b>(
    parent: &Utf8Path,
    binaries: impl Iterator<Item = &'b TestBinary>,
) -> Result<()> {
    let mut in_use = BTreeSet::new();
    for program in binaries.map(|binary| Utf8PathBuf::from(&binary.launch.program)) {
        for path in program.read_link_utf8().into_iter().chain([program]) {
            in_use.extend(
                path.ancestors().find(|it| it.parent() == Some(parent)).map(Utf8Path::to_owned),
            );
        }
    }
    for entry in parent.read_dir_utf8().into_iter().flatten().flatten() {
        if !in_use.contains(entry.path()) {
            remove(entry.path().as_ref())?;
        }
    }
    Ok(())
}
