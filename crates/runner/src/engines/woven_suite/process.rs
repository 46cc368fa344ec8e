//! A woven copy, and the test tool that stays running in it.

use std::collections::HashSet;
use std::time::Instant;

use camino::Utf8PathBuf;
use redden_project::{Project, ScriptFile};
use redden_scripts::Switch;
use serde::Serialize;
use serde_json::json;

use super::check::tsc_args;
use super::log::{Keeper, Log};
use super::plugins::{self, READY};
use super::woven_files::WovenFiles;
use crate::engines::command::SuiteLaunches;
use crate::engines::suite_tool::{Tool, ToolCommand};
use crate::error::Result;
use crate::judge::{Limits, RunOptions};
use crate::sandbox::{End, Ended, Launch, Map, Reading, Sandbox, WorkCopy, Worker};

/// Test tools leak, and must not come near the limit on memory by that.
const MOST_GROWTH: u64 = 300 << 20;

pub(crate) struct WarmProcess<'a> {
    pub(super) copy: WorkCopy,
    pub(super) worker: Worker<'a>,
    launch: Launch,
    plugins: Utf8PathBuf,
    numbers: u32,
    start_limits: Limits,
    /// While it is running: its size, and the files that it has run.
    state: Option<(u64, HashSet<String>)>,
    /// Whether it has had a request since it was last started.
    has_served: bool,
    /// What its plugin has said to keep state, since it was last started.
    keeper: Option<Keeper>,
}

#[derive(Default, Serialize)]
pub(super) struct Request<'r> {
    /// `None` asks Python for the whole suite in its own order, until all of `tests` have run.
    pub(super) file: Option<&'r str>,
    pub(super) tests: Option<Vec<&'r str>>,
    pub(super) stops_at_red: bool,
    /// Python goes on after a red of these, which they have with no mutant too.
    pub(super) red_anyway: Vec<&'r str>,
    /// Python must load the project anew, node must start a process, and a [`Keeper`] must be new.
    pub(super) is_cold: bool,
    pub(super) trials: Vec<Trial<'r>>,
}

/// When Python comes to the first test, it forks, and goes on as far as the killer with this switch on.
#[derive(Clone, Serialize)]
pub(super) struct Trial<'r> {
    /// The mutant's index in the job.
    pub(super) index: usize,
    pub(super) first_test: &'r str,
    pub(super) killer: &'r str,
    pub(super) site: u32,
    pub(super) number: u32,
    /// How long the fork is waited for.
    pub(super) seconds: f64,
    /// The killer is known to hang when it runs alone.
    pub(super) hangs: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Off,
    /// Every step is counted, and each test tells of all its sites.
    Measuring,
    On(Switch),
}

pub(super) struct Answer {
    pub(super) log: Log,
    pub(super) ended: Ended,
    pub(super) seconds: f64,
}

impl<'a> WarmProcess<'a> {
    pub(super) fn open(
        project: &Project,
        command: ToolCommand<'_>,
        launches: &SuiteLaunches<'_>,
        mut copy: WorkCopy,
        files: &WovenFiles<'_>,
        sandbox: &'a Sandbox,
        start_limits: Limits,
    ) -> Result<Self> {
        let plugins = plugins::folder(&copy);
        let bytecode = copy.target().join("bytecode");
        plugins::install(&plugins)?;
        // Bytecode is dated to the second, so it is kept for one job only. A package too can
        // change within a second and keep its size.
        redden_project::remove(bytecode.as_ref())?;
        copy.set_edits(project, &files.texts(&plugins))?;
        copy.snapshot()?;
        let mut launch = launches.launch(&copy, &plugins::command(command, &plugins));
        if matches!(command.tool, Tool::Pytest | Tool::Unittest) {
            let own = launch.variable("PYTHONPATH").filter(|it| !it.is_empty());
            launch.set(
                "PYTHONPATH",
                own.map_or(plugins.to_string(), |own| format!("{own}:{plugins}")),
            );
            launch.set("REDDEN_BYTECODE", bytecode);
        }
        if !command.takes_options() {
            // The plugin takes itself out again, so no test sees this.
            let own = launch.variable("PYTEST_ADDOPTS").unwrap_or_default();
            launch.set("PYTEST_ADDOPTS", format!("{own} -p redden_pytest"));
        }
        if command.tool == Tool::Jest
            && let Some(check) = &launches.suite.check
        {
            let is_its_own = |script: &ScriptFile| project.suites[script.suite] == *launches.suite;
            let own = project.scripts.iter().filter(|(_, script)| is_its_own(script));
            let mutated = Vec::from_iter(own.map(|(file, _)| file));
            let described = json!({ "tsc": tsc_args(check), "mutated": mutated });
            fs_err::write(plugins.join("check.json"), described.to_string())?;
        }
        let map = Map::create(plugins.join("map"), plugins.join("unattached"), 0)?;
        Ok(Self {
            worker: Worker::start(sandbox, &copy, Some(map))?,
            launch: Launch { stays: true, ..launch },
            numbers: files.numbers,
            state: None,
            has_served: false,
            keeper: None,
            copy,
            plugins,
            start_limits,
        })
    }

    /// Ends the one that is running, if any is.
    pub(super) fn start(&mut self) -> Result<Answer> {
        let how = RunOptions { limits: self.start_limits, ..RunOptions::default() };
        self.has_served = false;
        self.keeper = None;
        let answer = self.exchange(None, Mode::Off, how)?;
        let is_running = answer.ended.end == End::Stopped;
        self.state = is_running.then(|| (answer.ended.cost.peak, HashSet::new()));
        Ok(answer)
    }

    /// The next run gets a new process.
    pub(super) fn distrust(&mut self) {
        self.state = None;
    }

    /// Whether a run that is not cold may find what an earlier one has left.
    pub(super) fn keeps_state(&self) -> bool {
        self.keeper.is_some()
    }

    /// Whether a run of this file has no caches to fill.
    pub(super) fn has_run(&self, file: &str) -> bool {
        self.state.as_ref().is_some_and(|(_, files)| files.contains(file))
    }

    pub(super) fn run(
        &mut self,
        request: &Request<'_>,
        mode: Mode,
        how: RunOptions,
    ) -> Result<Answer> {
        if request.is_cold
            && let Some((_, files)) = &mut self.state
        {
            match self.keeper {
                Some(Keeper::Process) if !files.is_empty() => self.state = None,
                Some(Keeper::Worker) => files.clear(),
                Some(Keeper::Process) | None => {}
            }
        }
        if self.state.is_none() {
            let mut answer = self.start()?;
            if self.state.is_none() {
                // Whatever ended it was no mutant's doing.
                answer.ended.end = End::Exit(1);
                return Ok(answer);
            }
        }
        let is_new = !std::mem::replace(&mut self.has_served, true);
        let line = serde_json::to_string(request).expect("it has no map");
        let answer = self.exchange(Some(line), mode, how)?;
        let Ended { end, cost, denials, .. } = &answer.ended;
        self.state.take_if(|(size, files)| {
            // What a first run loads, such as a compiler and a DOM, is no leak.
            if is_new {
                *size = cost.peak;
            }
            files.extend(request.file.map(String::from));
            // Only a new process finds clean stand-ins.
            *end != End::Stopped
                || cost.peak > *size + MOST_GROWTH
                || denials.has_changed_a_stand_in
        });
        Ok(answer)
    }

    fn exchange(&mut self, input: Option<String>, mode: Mode, how: RunOptions) -> Result<Answer> {
        let (site, number) = if let Mode::On(on) = mode { (on.site, on.number) } else { (0, 0) };
        let is_counting = u8::from(mode == Mode::Measuring);
        overwrite(
            &self.plugins.join("switch"),
            &format!("{} {site} {number} {is_counting}", self.numbers),
        )?;
        overwrite(&self.plugins.join("log"), "")?;
        let launch = Launch { input, ..self.launch.clone() };
        let started = Instant::now();
        let ended = self.worker.launch(&launch, how, &Reading::Until(READY.into()))?;
        let seconds = started.elapsed().as_secs_f64();
        self.copy.restore()?;
        let log = Log::read(&fs_err::read(self.plugins.join("log"))?);
        self.keeper = self.keeper.max(log.keeper);
        Ok(Answer { log, ended, seconds })
    }
}

impl Drop for WarmProcess<'_> {
    /// The log holds the last run's messages, in which nothing is masked yet.
    fn drop(&mut self) {
        let _ = std::fs::remove_file(self.plugins.join("log"));
    }
}

/// Not by truncating it first, on which ext4 waits for the disk when the file is closed.
fn overwrite(path: &camino::Utf8Path, text: &str) -> std::io::Result<()> {
    let mut file = fs_err::File::options().write(true).create(true).truncate(false).open(path)?;
    std::io::Write::write_all(&mut file, text.as_bytes())?;
    file.set_len(text.len() as u64)
}
