//! Every build and every test is started by a *launcher*: a small process of our own that holds
//! it to its limits, and that ends all it started when the audit goes away, even by SIGKILL.

mod capture;
pub(crate) mod serve;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::{interrupted, os};

/// The first argument that makes this program a launcher.
pub(crate) const LAUNCHER: &str = "--be-launcher";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    pub(crate) folder: Utf8PathBuf,
    /// On top of the audit's own environment.
    pub(crate) env: BTreeMap<String, String>,
}

impl Launch {
    pub(crate) fn set(&mut self, name: &str, value: impl ToString) {
        self.env.insert(name.to_owned(), value.to_string());
    }
}

/// Times are in seconds. What is `None` is not limited.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// So many steps, together with so much processor time.
    pub(crate) spin: Option<(u64, f64)>,
    pub(crate) cpu: Option<f64>,
    pub(crate) asleep: Option<f64>,
    pub(crate) wall: Option<f64>,
    pub(crate) memory: Option<u64>,
    /// It is stopped as soon as it prints this.
    pub(crate) stop_on: Option<String>,
    /// Keep all that it prints, and not only the start and the end.
    pub(crate) keep_output: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum End {
    Exit(i32),
    Signal(i32),
    /// It printed [`Limits::stop_on`].
    Stopped,
    /// It passed the limit on steps.
    Spinning,
    /// It passed the limit on processor time.
    Busy,
    /// It passed a limit on the clock.
    Waiting,
    /// Nothing is left that could wake it. Only a launch with a limit on sleep ends so.
    Deadlock,
    Memory,
    Unstarted(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Ended {
    pub(crate) end: End,
    /// Both streams, as a terminal would show them.
    pub(crate) output: String,
    pub(crate) cost: Cost,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub(crate) steps: u64,
    pub(crate) cpu: f64,
    pub(crate) asleep: f64,
    /// Resident bytes of the largest process.
    pub(crate) peak: u64,
}

impl Cost {
    /// The time that it takes on an idle core.
    pub(crate) fn seconds(self) -> f64 {
        self.cpu + self.asleep
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |sum, cost| Self {
            steps: sum.steps + cost.steps,
            cpu: sum.cpu + cost.cpu,
            asleep: sum.asleep + cost.asleep,
            peak: sum.peak.max(cost.peak),
        })
    }
}

/// What holds for all that one launcher starts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Setup {
    /// Where its processes may write, besides their private temp folder; `None` for anywhere.
    pub(crate) writable: Option<Vec<Utf8PathBuf>>,
    pub(crate) map: Option<Utf8PathBuf>,
}

pub(crate) struct Launcher {
    child: Child,
    replies: Receiver<String>,
    /// Its private temp folder, which it empties after each launch.
    pub(crate) temp: String,
}

impl Launcher {
    pub(crate) fn start(setup: &Setup) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(LAUNCHER).stdin(Stdio::piped()).stdout(Stdio::piped());
        os::lead_group(&mut command);
        let mut child = command.spawn()?;
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            lines.map_while(|it| it.ok()).try_for_each(|it| sender.send(it))
        });
        let mut launcher = Self { child, replies, temp: String::new() };
        let temp: std::result::Result<String, String> = launcher.ask(setup)?;
        launcher.temp = temp.map_err(Error::Setup)?;
        Ok(launcher)
    }

    pub(crate) fn run(&mut self, launch: &Launch, limits: &Limits) -> Result<Ended> {
        self.ask(&(launch, limits))
    }

    fn ask<T: serde::de::DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<T> {
        let lost = || match interrupted() {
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
                _ if interrupted() => return Err(Error::Interrupted),
                Ok(reply) => return serde_json::from_str(&reply).map_err(|_| lost()),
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
