//! Every descendant of the launcher, as `/proc` shows it.

use std::collections::HashMap;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::{LazyLock, Mutex};

use procfs::process::{FDTarget, Process, Syscall, Task};
use rustix::process::{Pid, Signal, WaitOptions};

use crate::parallel::locked;
use crate::sandbox::os::{ProcessTree, Sample, ended_cpu_seconds, lead_group};

/// False in a kernel without `CONFIG_PROC_CHILDREN`.
static LISTS_CHILDREN: LazyLock<bool> =
    LazyLock::new(|| Process::myself().and_then(|own| own.task_main_thread()?.children()).is_ok());

pub(super) struct Descendants {
    child: Mutex<Child>,
    group: Pid,
    cpu_before: f64,
}

impl Descendants {
    pub(super) fn spawn(mut command: Command) -> io::Result<Self> {
        lead_group(&mut command);
        let cpu_before = ended_cpu_seconds();
        let child = command.spawn()?;
        Ok(Self { group: Pid::from_child(&child), child: Mutex::new(child), cpu_before })
    }
}

impl ProcessTree for Descendants {
    fn wait(&self) -> io::Result<ExitStatus> {
        locked(&self.child).wait()
    }

    fn sample(&self) -> Sample {
        let mut sample = Sample { is_asleep: true, ..Sample::default() };
        let processes = descendants(*LISTS_CHILDREN);
        for process in &processes {
            let Ok(stat) = process.stat() else { continue };
            let seconds = |own: u64, of_children: i64| {
                (own + of_children.unsigned_abs()) as f64 / procfs::ticks_per_second() as f64
            };
            sample.user_seconds += seconds(stat.utime, stat.cutime);
            sample.cpu_seconds += seconds(stat.utime + stat.stime, stat.cutime + stat.cstime);
            let resident = stat.rss * procfs::page_size();
            sample.largest = sample.largest.max(resident);
            sample.total += resident;
            // The counts of a child that has been waited for are among its parent's.
            if let Ok(io) = process.io() {
                sample.stored += io.write_bytes.saturating_sub(io.cancelled_write_bytes);
                sample.sent += io.wchar;
            }
            let is_busy =
                |thread: Task| thread.stat().is_ok_and(|it| matches!(it.state, 'R' | 'D'));
            sample.is_asleep = sample.is_asleep && !threads(process).any(is_busy);
        }
        sample.watches_files = sample.is_asleep && processes.iter().any(watches_files);
        if let ([only], true) = (&processes[..], sample.is_asleep) {
            sample.stalled_at = threads(only).map(|thread| stops_if_stalled(&thread)).sum();
        }
        sample
    }

    #[cfg(target_arch = "x86_64")]
    fn is_proved_endless(&self, counters: &crate::sandbox::os::Counters<'_>) -> bool {
        let processes = descendants(*LISTS_CHILDREN);
        matches!(&processes[..], [only] if super::endless_loop::is_proved(only, counters))
    }

    fn kill(&self) {
        // It fails only when the group is already gone.
        let _ = rustix::process::kill_process_group(self.group, Signal::KILL);
    }

    /// Ends and reaps every descendant, however far it has run from its process group.
    fn finish(&self) -> f64 {
        self.kill();
        while rustix::process::wait(WaitOptions::NOHANG).is_ok() {
            for pid in descendants(*LISTS_CHILDREN).iter().filter_map(|it| Pid::from_raw(it.pid)) {
                let _ = rustix::process::kill_process(pid, Signal::KILL);
            }
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        ended_cpu_seconds() - self.cpu_before
    }
}

pub(super) fn threads(process: &Process) -> impl Iterator<Item = Task> + use<> {
    process.tasks().into_iter().flatten().flatten()
}

fn watches_files(process: &Process) -> bool {
    let mut open = process.fd().into_iter().flatten().flatten();
    open.any(|it| matches!(it.target, FDTarget::AnonInode(kind) if kind == "inotify"))
}

/// Without `lists_children`, every process of the machine is asked for its parent.
fn descendants(lists_children: bool) -> Vec<Process> {
    let mut by_parent = HashMap::<i32, Vec<i32>>::new();
    if !lists_children {
        let all = procfs::process::all_processes().into_iter().flatten().flatten();
        for stat in all.filter_map(|process| process.stat().ok()) {
            by_parent.entry(stat.ppid).or_default().push(stat.pid);
        }
    }
    let mut found = Vec::from_iter(Process::myself());
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        let children: Vec<i32> = if lists_children {
            let listed = threads(parent).flat_map(|thread| thread.children().unwrap_or_default());
            listed.map(u32::cast_signed).collect()
        } else {
            by_parent.remove(&parent.pid).unwrap_or_default()
        };
        found.extend(children.into_iter().filter_map(|pid| Process::new(pid).ok()));
        next += 1;
    }
    found.into_iter().skip(1).collect()
}

/// How often a thread has stopped, if it waits on a futex with no time limit, and no handler of a
/// signal could end that wait.
pub(super) fn stops_if_stalled(thread: &Task) -> Option<u64> {
    // Our runtime catches SIGABRT, Rust SIGBUS and SIGSEGV, and glibc two signals of its own.
    const ALWAYS_CAUGHT: u64 = 1 << 5 | 1 << 6 | 1 << 10 | 1 << 31 | 1 << 32;
    let Syscall::Blocked { syscall_number, argument_registers: [_, _, _, 0, ..], .. } =
        thread.syscall().ok()?
    else {
        return None;
    };
    let status = thread.status().ok()?;
    let is_stalled = i128::from(syscall_number) == i128::from(libc::SYS_futex)
        && status.sigcgt & !ALWAYS_CAUGHT == 0;
    if is_stalled { status.voluntary_ctxt_switches } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_is_found_even_where_the_kernel_lists_no_children() {
        let mut child = Command::new("sleep").arg("60").spawn().unwrap();
        let found = [false, *LISTS_CHILDREN].map(descendants);
        child.kill().unwrap();
        child.wait().unwrap();
        for processes in found {
            assert!(processes.iter().any(|process| process.pid == child.id().cast_signed()));
        }
    }
}
