//! The back end of macOS and Windows: a process group or a job object, and the table of processes.
//! It cannot watch files, or tell a deadlock from a wait.

use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitStatus};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap};
use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind,
};

use super::{BackEnd, Confinement, ProcessTree, Sample, TEMP_VARIABLES, ended_cpu_seconds};
use crate::parallel::locked;

/// Kept between launches, so that each process's environment is read once.
static PROCESSES: LazyLock<Mutex<Option<System>>> =
    LazyLock::new(|| Mutex::new(System::new().ok()));

pub(super) struct Portable;

impl BackEnd for Portable {
    fn spawn(&self, command: Command) -> io::Result<Arc<dyn ProcessTree>> {
        let temp = command.get_envs().find(|(name, _)| *name == TEMP_VARIABLES[0]);
        let mark = temp.and_then(|(name, value)| Some([name, value?].join("=".as_ref())));
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let cpu_before = ended_cpu_seconds();
        let child = command.spawn()?;
        let first = Pid::from_u32(child.id());
        Ok(Arc::new(Tree {
            child: Mutex::new(child),
            first,
            mark,
            cpu_before,
            cpu_seen: Mutex::default(),
        }))
    }

    fn sample_interval(&self) -> Duration {
        Duration::from_millis(100)
    }

    fn confinements(&self) -> Vec<Confinement> {
        vec![Confinement::SandboxExec]
    }

    fn abilities(&self) -> Vec<(&'static str, &'static str)> {
        vec![
            ("back end", "portable"),
            (
                "processes",
                "all that a test starts is ended, unless it leaves its group and clears its environment",
            ),
            (
                "limits",
                "steps, processor time, waiting, memory and writes; a deadlock is waited out",
            ),
            ("the copy", "compared file by file after each test; reads are not seen"),
        ]
    }
}

struct Tree {
    child: Mutex<Box<dyn ChildWrapper>>,
    first: Pid,
    /// The variable that names the launcher's private temp folder. It tells a descendant that has
    /// left its group and lost its parent.
    mark: Option<OsString>,
    cpu_before: f64,
    cpu_seen: Mutex<f64>,
}

impl Tree {
    fn members<'a>(&self, system: &'a mut Option<System>) -> Vec<&'a Process> {
        let Some(system) = system else { return Vec::new() };
        let facts = ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory();
        let facts = facts.with_disk_usage().with_environ(UpdateKind::OnlyIfNotSet);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, facts);
        let system = &*system;
        let is_ours = |process: &Process| {
            process.pid() == self.first
                || self.mark.as_ref().is_some_and(|it| process.environ().contains(it))
        };
        // On Windows a parent's id may have gone to a later process, which can make a circle.
        let descends = |process: &&Process| {
            let line = std::iter::successors(Some(*process), |it| {
                system.process(it.parent()?).filter(|parent| parent.start_time() <= it.start_time())
            });
            line.take(system.processes().len()).any(is_ours)
        };
        system.processes().values().filter(descends).collect()
    }
}

impl ProcessTree for Tree {
    fn wait(&self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = locked(&self.child).inner_mut().try_wait()? {
                return Ok(status);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn sample(&self) -> Sample {
        let mut sample = Sample::default();
        let mut is_reading_a_disk = false;
        for process in self.members(&mut locked(&PROCESSES)) {
            sample.cpu_seconds += process.accumulated_cpu_time() as f64 / 1000.0;
            sample.largest = sample.largest.max(process.memory());
            sample.total += process.memory();
            sample.stored += process.disk_usage().total_written_bytes;
            is_reading_a_disk |= process.status() == ProcessStatus::UninterruptibleDiskSleep;
        }
        let mut seen = locked(&self.cpu_seen);
        sample.is_asleep = !is_reading_a_disk && sample.cpu_seconds == *seen;
        *seen = sample.cpu_seconds;
        sample
    }

    fn kill(&self) {
        // It fails only when all of them are already gone.
        let _ = locked(&self.child).start_kill();
    }

    fn finish(&self) -> f64 {
        self.kill();
        for process in self.members(&mut locked(&PROCESSES)) {
            // The first process has been reaped, so its id may be another's by now.
            if self.mark.as_ref().is_some_and(|mark| process.environ().contains(mark)) {
                process.kill();
            }
        }
        (ended_cpu_seconds() - self.cpu_before).max(*locked(&self.cpu_seen))
    }
}
