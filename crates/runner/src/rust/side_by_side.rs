//! Runs all of nextest's tests in one launch, each in a process of its own, so that they can meet.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};
use std::time::Duration;

use redden_runtime::layout::PATH_VARIABLE;
use serde::{Deserialize, Serialize};

use super::nextest_config::NextestConfig;
use super::test_binary::{BinaryFacts, Harness, TestBinary};
use crate::error::Result;
use crate::parallel::locked;
use crate::sandbox::{Launch, os};

/// The first argument that makes this program run the tests on its standard input. The second says
/// how many at once.
pub(super) const SIDE_BY_SIDE: &str = "--run-side-by-side";
/// Opens the line that holds a [`Failure`].
const RED: &str = "red: ";
const KEPT_BYTES: usize = 8 << 10;
/// How long output is awaited from a process that a red test has left behind.
const OUTPUT_WAIT: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct Test {
    name: String,
    group: Option<Group>,
    launch: Launch,
}

#[derive(Serialize, Deserialize)]
struct Group {
    name: String,
    /// How many of its tests may run at once.
    max_threads: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) name: String,
    pub(super) signal: Option<i32>,
    /// The end of what it printed.
    pub(super) output: String,
}

/// How many tests nextest runs at once, if it has said so.
fn threads_of(test: &TestBinary) -> Option<usize> {
    test.launch.variable("NEXTEST_TEST_THREADS")?.parse().ok()
}

/// For the binaries of a job with nextest. `None` if their tests meet as they do under nextest.
pub(crate) fn note_on_no_side_by_side(binaries: &[&TestBinary]) -> Option<String> {
    let [first, _, ..] = binaries else { return None };
    let why = match threads_of(first) {
        _ if binaries.iter().any(|binary| binary.is_side_by_side()) => return None,
        Some(..=1) => return None,
        Some(_) => "nextest's profile sets `threads-required`",
        None => "this nextest does not set NEXTEST_TEST_THREADS",
    };
    Some(format!(
        "{why}, so the tests are not run side by side, and a mutant survives if only tests that \
         run at once notice it"
    ))
}

/// The binary that runs all these. `None` unless nextest runs several at once, and it is known which.
pub(super) fn binary_of(
    tests: &[TestBinary],
    config: &NextestConfig,
) -> Result<Option<TestBinary>> {
    let [first, _, ..] = tests else { return Ok(None) };
    let threads = threads_of(first).filter(|&it| it > 1 && !config.may_reserve_threads());
    let Some(threads) = threads else { return Ok(None) };
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    let group = |name: String| Group { max_threads: config.max_threads(&name, processors), name };
    let test = |binary: &TestBinary| Test {
        name: binary.name_of(None).to_string(),
        group: binary.launch.variable("NEXTEST_TEST_GROUP").filter(|it| it != "@global").map(group),
        launch: binary.launch_of(None),
    };
    let launch = Launch {
        program: std::env::current_exe()?.to_string_lossy().into_owned(),
        args: vec![SIDE_BY_SIDE.into(), threads.to_string()],
        folder: first.launch.folder.clone(),
        feed: serde_json::to_string(&Vec::from_iter(tests.iter().map(test)))
            .expect("every key is a string"),
        ..Launch::default()
    };
    Ok(Some(TestBinary {
        launch,
        runner: Vec::new(),
        harness: Harness::SideBySide { tests: tests.len() },
        tests: Vec::new(),
        facts: BinaryFacts { holds_woven_code: true.into(), ..BinaryFacts::default() },
        ..first.clone()
    }))
}

/// The red tests, by name, since the order in which they end does not repeat.
pub(super) fn failures(output: &str) -> Vec<Failure> {
    let lines = output.lines().filter_map(|line| line.strip_prefix(RED));
    let mut failures: Vec<Failure> = lines.filter_map(|it| serde_json::from_str(it).ok()).collect();
    failures.sort_by(|a, b| a.name.cmp(&b.name));
    failures
}

/// The tests that have yet to start, and the slots of groups that running tests hold.
struct Queue {
    waiting: VecDeque<Test>,
    taken_slots: Vec<(String, usize)>,
}

impl Queue {
    /// Also gives the test's slot in its group, if it has one. `None` if no test may start now.
    fn start_next(&mut self) -> Option<(Test, Option<usize>)> {
        let may_start = |it: &Test| it.group.as_ref().is_none_or(|it| self.free_slot(it).is_some());
        let test = self.waiting.remove(self.waiting.iter().position(may_start)?)?;
        let Some(group) = &test.group else { return Some((test, None)) };
        let slot = self.free_slot(group)?;
        self.taken_slots.push((group.name.clone(), slot));
        Some((test, Some(slot)))
    }

    fn free_slot(&self, group: &Group) -> Option<usize> {
        (0..group.max_threads).find(|&slot| !self.taken_slots.contains(&(group.name.clone(), slot)))
    }

    fn end(&mut self, test: &Test, group_slot: Option<usize>) {
        let held = test.group.as_ref().map(|group| &group.name).zip(group_slot);
        self.taken_slots.retain(|(name, slot)| Some((name, *slot)) != held);
    }
}

/// The launch's own side. Gives its exit code.
pub(super) fn run(threads: &OsStr) -> io::Result<u8> {
    let threads: usize = threads.to_string_lossy().parse().map_err(io::Error::other)?;
    let waiting = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let queue = Mutex::new(Queue { waiting, taken_slots: Vec::new() });
    let has_changed = Condvar::new();
    let work = |slot| run_in_slot(slot, &queue, &has_changed);
    std::thread::scope(|scope| {
        let slots = Vec::from_iter((0..threads).map(|slot| scope.spawn(move || work(slot))));
        let mut is_green = true;
        for slot in slots {
            is_green &= slot.join().expect("a slot does not panic")?;
        }
        Ok(u8::from(!is_green))
    })
}

/// Runs one test after another until none is left, and says whether all of those were green.
fn run_in_slot(slot: usize, queue: &Mutex<Queue>, has_changed: &Condvar) -> io::Result<bool> {
    let mut is_green = true;
    let mut guard = locked(queue);
    while !guard.waiting.is_empty() {
        let Some((test, group_slot)) = guard.start_next() else {
            guard = has_changed.wait(guard).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        drop(guard);
        let failure = run_test(&test, slot, group_slot);
        guard = locked(queue);
        guard.end(&test, group_slot);
        has_changed.notify_all();
        // A line for each test shows the launcher that the run goes on.
        let line = match failure? {
            Some(failure) => {
                is_green = false;
                format!("{RED}{}", serde_json::to_string(&failure)?)
            }
            None => "green".into(),
        };
        writeln!(io::stdout(), "{line}")?;
    }
    Ok(is_green)
}

fn run_test(test: &Test, slot: usize, group_slot: Option<usize>) -> io::Result<Option<Failure>> {
    let Launch { program, args, folder, env, .. } = &test.launch;
    let (mut reader, writer) = io::pipe()?;
    let mut command = Command::new(program);
    command.args(args).current_dir(folder).stdin(Stdio::null());
    // The launcher has set these for the whole launch.
    let is_inherited = |name: &str| {
        os::TEMP_VARIABLES.contains(&name) || name.as_bytes() == PATH_VARIABLE.to_bytes()
    };
    command.envs(env.iter().filter(|(name, _)| !is_inherited(name)));
    // Tests may choose a port by their slot, which no two have at once.
    command.env("NEXTEST_TEST_GLOBAL_SLOT", slot.to_string());
    command.envs(group_slot.map(|slot| ("NEXTEST_TEST_GROUP_SLOT", slot.to_string())));
    let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    drop(command);

    let output = Arc::new(Mutex::new(Vec::new()));
    let kept = Arc::clone(&output);
    let (tell_of_the_end, has_ended) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; KEPT_BYTES];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            let mut kept = locked(&kept);
            kept.extend(&buffer[..length]);
            let excess = kept.len().saturating_sub(KEPT_BYTES);
            kept.drain(..excess);
        }
        tell_of_the_end.send(())
    });
    let status = child.wait()?;
    if status.success() {
        return Ok(None);
    }
    let _ = has_ended.recv_timeout(OUTPUT_WAIT);
    let output = String::from_utf8_lossy(&locked(&output)).into_owned();
    let signal = status.code().is_none().then(|| os::signal_of(status));
    Ok(Some(Failure { name: test.name.clone(), signal, output }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tests_of_a_full_group_wait_for_a_slot_and_others_pass_them() {
        let test = |(name, group): (&str, Option<&str>)| Test {
            name: name.into(),
            group: group.map(|name| Group { name: name.into(), max_threads: 2 }),
            launch: Launch::default(),
        };
        let db = Some("db");
        let waiting = [("a", db), ("b", db), ("c", db), ("d", None)].map(test).into();
        let mut queue = Queue { waiting, taken_slots: Vec::new() };
        let next = |queue: &mut Queue| queue.start_next().map(|(test, slot)| (test.name, slot));
        let (first, first_slot) = queue.start_next().unwrap();
        assert_eq!(next(&mut queue), Some(("b".into(), Some(1))));
        assert_eq!(next(&mut queue), Some(("d".into(), None)));
        assert_eq!(next(&mut queue), None);
        queue.end(&first, first_slot);
        assert_eq!(next(&mut queue), Some(("c".into(), Some(0))));
    }
}
