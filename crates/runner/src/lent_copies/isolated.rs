//! Runs programs that call the user's code with junk.

use redden_weave::Switch;

use super::Program;
use crate::error::Result;
use crate::judge::{Cost, LimitRules, Limits};
use crate::rust::libtest;
use crate::sandbox::{End, Launch, Launcher, Map, Mode, Reading, os};

/// A driver that has slept so long is waiting for something that no one will bring.
const MOST_SLEEP: f64 = 0.5;

pub struct IsolatedWorker {
    launcher: Launcher,
    map: Map,
    rules: LimitRules,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Success,
    /// It panicked, crashed, or exited with an error.
    Failure,
    /// It was ended for taking too much time or memory.
    Limit,
    /// It was ended for reaching for the network, a file or another process.
    Forbidden,
    Unstarted(String),
}

pub struct IsolatedRun {
    pub ending: Ending,
    pub output: String,
    /// What a driver has left in the map.
    pub note: Vec<u8>,
}

impl IsolatedRun {
    /// The tests of which libtest has said that they passed, or else that they failed.
    pub fn tests(&self, have_passed: bool) -> Vec<&str> {
        libtest::with_result(&self.output, if have_passed { "ok" } else { "FAILED" }).collect()
    }
}

impl IsolatedWorker {
    pub(super) fn new(launcher: Launcher, map: Map, rules: LimitRules) -> Self {
        Self { launcher, map, rules }
    }

    /// Gives a driver its request in a file, with every probe on, and so much processor time.
    pub fn run_driver(
        &mut self,
        driver: &Program,
        request: &str,
        seconds: f64,
    ) -> Result<IsolatedRun> {
        let file = self.map.path.with_extension("request");
        fs_err::write(&file, request)?;
        let memory = self.rules.for_tests(Cost::default()).memory;
        let limits =
            Limits { cpu: Some(seconds), asleep: Some(MOST_SLEEP), memory, ..Limits::default() };
        // In an empty folder no file of the project can get into a result.
        let args = vec![file.into()];
        let folder = self.launcher.temp.clone().into();
        self.run(&Launch { args, folder, ..driver.0.clone() }, Mode::Probing, limits, &Reading::All)
    }

    /// Runs the tests of these names, with the limits that an audit has for quick tests.
    pub fn run_tests(
        &mut self,
        tests: &Program,
        names: &[&str],
        switch: Option<Switch>,
    ) -> Result<IsolatedRun> {
        let args = ["--exact"].iter().chain(names).map(|&it| it.into()).collect();
        let limits = self.rules.for_tests(Cost::default());
        let mode = switch.map_or(Mode::Off, Mode::On);
        self.run(&Launch { args, ..tests.0.clone() }, mode, limits, &Reading::Bounded)
    }

    fn run(
        &mut self,
        launch: &Launch,
        mode: Mode,
        limits: Limits,
        reading: &Reading,
    ) -> Result<IsolatedRun> {
        self.map.mode = mode;
        self.map.arm();
        let ended = self.launcher.run(launch, limits, reading)?;
        // The next driver must not take these for its own.
        self.map.take_hits();
        let ending = match ended.end {
            End::Exit(0) => Ending::Success,
            End::Signal(os::FORBIDDEN_CALL) => Ending::Forbidden,
            End::Exceeded(_) => Ending::Limit,
            End::Unstarted(why) => Ending::Unstarted(why),
            End::Exit(_) | End::Signal(_) | End::Stopped => Ending::Failure,
        };
        Ok(IsolatedRun { ending, output: ended.output, note: self.map.take_note() })
    }
}
