//! Every build and every test is started by a *launcher*: a small process of our own that holds
//! it to its limits, and that ends all it started when the audit goes away, even by SIGKILL.

mod capture;
mod denials;
mod launch_state;
mod room;
mod serve;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use camino::Utf8PathBuf;
use redden_project::FileStore;
use serde::{Deserialize, Serialize};
use tracing::debug;

pub(crate) use self::denials::{Denial, Denials};
pub(crate) use self::room::Room;
pub(crate) use self::serve::serve;
use super::os::{self, Confinement};
use crate::Cancel;
use crate::error::{Error, Result};
use crate::judge::{Cost, Limit, Limits};
use crate::store::{Places, ReadLog, Reads};

/// The first argument that makes this program a launcher.
pub(crate) const LAUNCHER: &str = "--be-launcher";

/// Set once the watch on reads has kept an unconfined process from something, such as `sudo`.
static HAS_WATCH_HINDERED: AtomicBool = AtomicBool::new(false);

/// No fault of a program raises this signal, and a launch that redden kills has another [`End`].
pub(crate) const SIGKILL: i32 = 9;
pub(crate) const KILLED_FROM_OUTSIDE: &str =
    "something killed its tests from outside, as the system does when memory runs short";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    pub(crate) folder: Utf8PathBuf,
    /// On top of the audit's own environment.
    pub(crate) env: BTreeMap<String, String>,
    /// What it leaves in the temp folder stays there for the next launch.
    pub(crate) keeps_temp: bool,
    /// Where [`Reading::Until`] would stop it, it is left running, until a launch with no `input`.
    pub(crate) stays: bool,
    /// Nothing is started: the process that has stayed gets this line, and limits count from here.
    pub(crate) input: Option<String>,
    /// All that it reads from its standard input, unless it stays.
    #[serde(default)]
    pub(crate) feed: String,
}

impl Launch {
    /// The value that its process will see.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned().or_else(|| std::env::var(name).ok())
    }

    pub(crate) fn set(&mut self, name: &str, value: impl ToString) {
        self.env.insert(name.to_owned(), value.to_string());
    }
}

/// How much of a launch's output is read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reading {
    All,
    /// As `All`, and whole lines are also sent as they come.
    Live,
    /// Of a flood, only the start and the end.
    Bounded,
    /// As `Bounded`, and the launch is stopped as soon as it prints this.
    Until(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum End {
    Exit(i32),
    Signal(i32),
    /// It printed the text of [`Reading::Until`].
    Stopped,
    Exceeded(Limit),
    Unstarted(String),
}

impl End {
    pub(crate) fn limit(&self) -> Option<Limit> {
        if let Self::Exceeded(limit) = self { Some(*limit) } else { None }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Ended {
    pub(crate) end: End,
    /// Both streams, as a terminal would show them.
    pub(crate) output: String,
    pub(crate) cost: Cost,
    /// The names in the temp folder when it ended.
    pub(crate) left_in_temp: Vec<String>,
    pub(crate) room: Room,
    pub(crate) denials: Denials,
}

/// What a launcher sends back: any number of lines and reads, and then the answer.
#[derive(Serialize, Deserialize)]
enum Reply<T> {
    Lines(String),
    Reads(Reads),
    Answer(T),
}

/// What holds for all that one launcher starts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Setup {
    /// With `None`, its processes may write anywhere.
    pub(super) confined: Option<Confined>,
    pub(super) stand_ins: os::StandIns,
    pub(super) fixes_addresses: bool,
    /// Where the system can, its processes get no network and change no file.
    pub(super) isolates: bool,
    pub(super) map: Option<Utf8PathBuf>,
    pub(super) reads: Option<WatchedReads>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct WatchedReads {
    pub(super) places: Places,
    /// Its launches are cargo's, so each read belongs to a package.
    pub(super) are_of_builds: bool,
}

/// Where a launcher's reads go.
pub(super) struct ReadSink {
    pub(super) log: Arc<ReadLog>,
    /// Once this is set, no more are wanted.
    pub(super) is_closed: Arc<AtomicBool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Confined {
    pub(super) by: Confinement,
    /// Where processes may write, besides their private temp folder.
    pub(super) writable: Vec<Utf8PathBuf>,
}

pub(crate) struct Launcher {
    child: Child,
    setup: Setup,
    /// Only while it watches reads.
    sink: Option<ReadSink>,
    replies: Receiver<String>,
    cancel: Cancel,
    /// Those of its last launch.
    pub(crate) denials: Denials,
    /// It knows the files that the job's copies share, if the launches run in a copy.
    files: Option<Arc<FileStore>>,
    /// Its private temp folder, which it empties after each launch.
    pub(crate) temp: String,
}

impl Launcher {
    pub(super) fn start(
        setup: &Setup,
        cancel: Cancel,
        files: Option<Arc<FileStore>>,
        sink: Option<ReadSink>,
    ) -> Result<Self> {
        if let Some(sink) = &sink
            && setup.confined.is_none()
            && HAS_WATCH_HINDERED.load(Ordering::Relaxed)
        {
            sink.log.add(Reads { are_incomplete: true, ..Reads::default() });
            return Self::start(&Setup { reads: None, ..setup.clone() }, cancel, files, None);
        }
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(LAUNCHER).stdin(Stdio::piped()).stdout(Stdio::piped());
        // From a hook they would lead a test's git out of the copy, to the user's repository.
        for name in redden_project::GIT_VARIABLES {
            command.env_remove(name);
        }
        os::lead_group(&mut command);
        let mut child = command.spawn()?;
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            lines.map_while(|it| it.ok()).try_for_each(|it| sender.send(it))
        });
        let denials = Denials::default();
        let mut launcher = Self {
            child,
            setup: setup.clone(),
            sink,
            replies,
            cancel,
            denials,
            files,
            temp: String::new(),
        };
        let ready: std::result::Result<String, String> = launcher.ask(setup, &mut |_| {})?;
        launcher.temp = ready.map_err(Error::Setup)?;
        Ok(launcher)
    }

    pub(crate) fn run(
        &mut self,
        launch: &Launch,
        limits: Limits,
        reading: &Reading,
    ) -> Result<Ended> {
        self.run_and_tell(launch, limits, reading, &mut |_| {})
    }

    /// `on_line` is called only with [`Reading::Live`].
    pub(crate) fn run_and_tell(
        &mut self,
        launch: &Launch,
        limits: Limits,
        reading: &Reading,
        on_line: &mut dyn FnMut(&str),
    ) -> Result<Ended> {
        let is_closed = self.sink.as_ref().is_some_and(|it| it.is_closed.load(Ordering::Relaxed));
        if is_closed && launch.input.is_none() {
            debug!("start the launcher again: a filter on reads cannot be lifted");
            let setup = Setup { reads: None, ..self.setup.clone() };
            *self = Self::start(&setup, self.cancel.clone(), self.files.clone(), None)?;
        }
        debug!(program = ?launch.program, args = ?launch.args, "launch");
        let mut ended: Ended = self.ask(&(launch, limits, reading), on_line)?;
        debug!(end = ?ended.end, seconds = ended.cost.seconds(), steps = ended.cost.steps, "ended");
        if self.files.as_ref().is_some_and(|files| files.is_spoilt()) {
            return Err(Error::SharedFileWritten);
        }
        self.denials = ended.denials.clone();
        let speaks_for_itself = matches!(ended.end, End::Exit(0) | End::Exceeded(Limit::Writes));
        if !speaks_for_itself && let Some(error) = ended.room.full_disk(&ended.output) {
            // One mutant that fills a small disk need not end the audit.
            if limits.written.is_none() || !ended.room.was_enough_to_begin() {
                return Err(error);
            }
            ended.end = End::Exceeded(Limit::Room);
        }
        Ok(ended)
    }

    fn ask<T: serde::de::DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        on_line: &mut dyn FnMut(&str),
    ) -> Result<T> {
        let lost = || match self.cancel.is_cancelled() {
            true => Error::Interrupted,
            false => {
                Error::Setup("something ended the process that starts the tests; run again".into())
            }
        };
        let line = serde_json::to_string(request).expect("every key is a string") + "\n";
        let stdin = self.child.stdin.as_mut().expect("it is piped");
        stdin.write_all(line.as_bytes()).map_err(|_| lost())?;
        loop {
            match self.replies.recv_timeout(Duration::from_millis(50)) {
                // A signal sent to every process of a job has reached the test too.
                _ if self.cancel.is_cancelled() => return Err(Error::Interrupted),
                Ok(reply) => match serde_json::from_str(&reply).map_err(|_| lost())? {
                    Reply::Lines(lines) => lines.lines().for_each(&mut *on_line),
                    Reply::Reads(reads) if reads.has_hindered => {
                        HAS_WATCH_HINDERED.store(true, Ordering::Relaxed);
                        return Err(Error::WatchHindered);
                    }
                    Reply::Reads(reads) => {
                        if let Some(sink) = &self.sink {
                            sink.log.add(reads);
                        }
                    }
                    Reply::Answer(answer) => return Ok(answer),
                },
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(lost()),
            }
        }
    }
}

impl Drop for Launcher {
    /// Waiting closes its input, on which it ends all that it started.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
