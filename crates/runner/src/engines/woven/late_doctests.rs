//! Builds a library's kept doctests anew when a mutant first needs one of them. After most edits
//! none does.

use std::collections::HashMap;
use std::sync::OnceLock;

use redden_project::remove;
use tracing::debug;

use super::build::Built;
use super::doctests;
use crate::error::Result;
use crate::judge::{
    Batch, BinaryId, Cost, Limits, RunOptions, RunOutcome, RunResult, TestRunner, Threads,
};
use crate::rust::{Cargo, Merging, TestBinary};
use crate::sandbox::{Sandbox, WorkCopy, os};

const UNBUILT: &str = "a doctest that was kept no longer builds woven";

pub(super) struct LateDoctests<'a> {
    cargo: Cargo<'a>,
    sandbox: &'a Sandbox,
    libraries: Vec<Library>,
}

struct Library {
    rustdoc: TestBinary,
    merging: Option<Merging>,
    /// The path of each kept program, and its name if it has one.
    kept: HashMap<BinaryId, (String, Option<String>)>,
    /// Whether each of those has got today's code, once that has been tried.
    is_renewed: OnceLock<bool>,
}

impl<'a> LateDoctests<'a> {
    pub(super) fn new(built: &Built<'a>, sandbox: &'a Sandbox) -> Self {
        let library = |rustdoc: &TestBinary| {
            let mut kept = HashMap::new();
            for (index, binary) in built.binaries.iter().enumerate() {
                if binary.target == rustdoc.target && built.kept_doctests.holds(binary) {
                    let name = doctests::name_of(binary).map(String::from);
                    kept.insert(BinaryId(index), (binary.launch.program.clone(), name));
                }
            }
            let merging = built.doctests[&rustdoc.target].merging.clone();
            Library { rustdoc: rustdoc.clone(), merging, kept, is_renewed: OnceLock::new() }
        };
        let libraries = built.rustdocs.iter().map(library).collect();
        Self { cargo: built.cargo.clone(), sandbox, libraries }
    }

    /// Whether the binary holds today's code, after a build if it needs one.
    fn renew(&self, id: BinaryId, copy: &WorkCopy) -> Result<bool> {
        let Some(library) = self.libraries.iter().find(|it| it.kept.contains_key(&id)) else {
            return Ok(true);
        };
        if let Some(&is_renewed) = library.is_renewed.get() {
            return Ok(is_renewed);
        }
        // No test may write to what rustdoc reads, or start a program while it is replaced.
        let _turn = self.sandbox.take_turn(true);
        // Another worker may have had its turn first.
        if let Some(&is_renewed) = library.is_renewed.get() {
            return Ok(is_renewed);
        }
        copy.restore()?;
        let is_renewed = self.replace_programs(library, copy)?;
        copy.restore()?;
        Ok(*library.is_renewed.get_or_init(|| is_renewed))
    }

    /// Each new program takes the path of the old, so that all that was measured of it stays.
    fn replace_programs<'l>(&self, library: &'l Library, copy: &WorkCopy) -> Result<bool> {
        let Library { rustdoc, merging, kept, .. } = library;
        debug!(target = %rustdoc.target, "build the kept doctests anew: a mutant needs one");
        let launcher = &mut self.sandbox.build_launcher()?;
        let built =
            doctests::collect(&self.cargo, copy, launcher, rustdoc, merging.clone(), &|| {})?;
        let programs = built.binaries.iter().map(|it| (doctests::name_of(it), &it.launch.program));
        let programs = HashMap::<_, _>::from_iter(programs);
        let new_of = |(old, name): &'l (String, Option<String>)| {
            Some((old, *programs.get(&name.as_deref())?))
        };
        let Some(replacements) = kept.values().map(new_of).collect::<Option<Vec<_>>>() else {
            // The next job then builds them for its baseline, and tells what is wrong.
            doctests::keep_none(copy)?;
            return Ok(false);
        };
        for (old, new) in replacements {
            remove(old.as_ref())?;
            os::alias_program(new.as_ref(), old.as_ref())?;
        }
        Ok(true)
    }

    /// For a `runner` that has a mutant in place.
    pub(super) fn before<'w>(
        &'w self,
        runner: impl TestRunner + 'w,
        copy: &'w WorkCopy,
    ) -> Box<dyn TestRunner + 'w> {
        Box::new(Renewing { doctests: self, copy, runner })
    }
}

struct Renewing<'w, Runner> {
    doctests: &'w LateDoctests<'w>,
    copy: &'w WorkCopy,
    runner: Runner,
}

impl<Runner: TestRunner> TestRunner for Renewing<'_, Runner> {
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult> {
        if self.doctests.renew(batch.binary, self.copy)? {
            return self.runner.run(batch, how);
        }
        let outcome = RunOutcome::Unjudged(UNBUILT.into());
        Ok(RunResult { outcome, cost: Cost::default(), trace: None, leaves_files: false })
    }

    fn run_in_order(
        &mut self,
        binaries: &[(BinaryId, Limits)],
        exclusive: bool,
        threads: Threads,
    ) -> Result<Vec<RunOutcome>> {
        for &(id, _) in binaries {
            if !self.doctests.renew(id, self.copy)? {
                return Ok(vec![RunOutcome::Unjudged(UNBUILT.into()); binaries.len()]);
            }
        }
        self.runner.run_in_order(binaries, exclusive, threads)
    }
}
