//! The launcher's own side: one launch at a time, each watched until it ends or passes a limit.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use redden_runtime::layout::{Header, PATH_VARIABLE};

use super::capture::Capture;
use super::{Cost, End, Ended, Launch, Limits, Setup};
use crate::os;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(20);
/// How long output is awaited from a process that could not be ended.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// A process that gains so many bytes in a second of work is on its way to the limit on memory.
const FAST_GROWTH: u64 = 32 << 20;

enum Event {
    Request(String),
    /// The audit has ended or died.
    Abandoned,
    Started(io::Result<u32>),
    Output(Vec<u8>),
    OutputClosed,
    Exited(io::Result<ExitStatus>),
}

/// What the earlier samples of a launch showed.
#[derive(Default)]
struct History {
    /// Its size and processor time at the last leap in memory.
    grown: (u64, f64),
    stalled_at: Option<u64>,
}

struct Server {
    events: Receiver<Event>,
    sender: SyncSender<Event>,
    spawner: Sender<Command>,
    temp: tempfile::TempDir,
    map: Option<(Utf8PathBuf, std::fs::File)>,
}

pub(crate) fn serve() -> io::Result<()> {
    // A scheduler signals every process of a job, and this one must outlive those it started.
    crate::catch_interrupts()?;
    os::adopt_orphans();
    os::forbid_core_dumps();
    let (sender, events) = mpsc::sync_channel(64);
    let requests = sender.clone();
    std::thread::spawn(move || {
        let lines = io::stdin().lines().map_while(Result::ok).map(Event::Request);
        lines.chain([Event::Abandoned]).try_for_each(|event| requests.send(event))
    });
    let Ok(Event::Request(setup)) = events.recv() else { return Ok(()) };
    let server = match Server::new(serde_json::from_str(&setup)?, sender, events) {
        Ok(server) => server,
        Err(error) => return reply(&Err::<(), _>(format!("cannot prepare to run tests: {error}"))),
    };
    reply(&Ok::<_, ()>(server.temp.path()))?;
    while let Ok(Event::Request(request)) = server.events.recv() {
        let (launch, limits) = serde_json::from_str(&request)?;
        let Some(ended) = server.run(&launch, &limits)? else { break };
        reply(&ended)?;
    }
    Ok(())
}

fn reply(value: &impl serde::Serialize) -> io::Result<()> {
    io::stdout().write_all((serde_json::to_string(value)? + "\n").as_bytes())
}

impl Server {
    fn new(setup: Setup, sender: SyncSender<Event>, events: Receiver<Event>) -> io::Result<Self> {
        // Not in the cache: the path of a Unix socket has to be short.
        let temp = tempfile::Builder::new().prefix("redden-").tempdir()?;
        let open = |path: Utf8PathBuf| {
            let file = std::fs::File::options().read(true).write(true).open(&path)?;
            os::hand_down(&file);
            io::Result::Ok((path, file))
        };
        let map = setup.map.clone().map(open).transpose()?;
        let own = Utf8Path::from_path(temp.path()).map(Utf8Path::to_owned);
        let writable: Option<Vec<_>> =
            setup.writable.map(|named| named.into_iter().chain(own).chain(setup.map).collect());
        let (spawner, commands) = mpsc::channel::<Command>();
        let news = sender.clone();
        // Confinement holds for one thread, so the others can still clean up.
        std::thread::spawn(move || {
            if let Some(writable) = writable {
                os::fix_addresses();
                os::confine_thread(&writable);
            }
            commands.into_iter().try_for_each(|mut command| {
                let child = command.spawn();
                drop(command);
                match child {
                    Ok(mut child) => {
                        news.send(Event::Started(Ok(child.id())))?;
                        news.send(Event::Exited(child.wait()))
                    }
                    Err(error) => news.send(Event::Started(Err(error))),
                }
            })
        });
        Ok(Self { events, sender, spawner, temp, map })
    }

    fn start(&self, launch: &Launch) -> io::Result<()> {
        let (mut reader, writer) = io::pipe()?;
        let mut command = Command::new(&launch.program);
        command.args(&launch.args).current_dir(&launch.folder).envs(&launch.env);
        command.env("TMPDIR", self.temp.path());
        if let (Some((path, _)), Ok(variable)) = (&self.map, PATH_VARIABLE.to_str()) {
            command.env(variable, path);
        }
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        os::lead_group(&mut command);
        self.spawner.send(command).map_err(io::Error::other)?;
        let sender = self.sender.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                sender.send(Event::Output(buffer[..length].to_vec()))?;
            }
            sender.send(Event::OutputClosed)
        });
        Ok(())
    }

    /// `None` if the audit went away meanwhile.
    fn run(&self, launch: &Launch, limits: &Limits) -> io::Result<Option<Ended>> {
        let (started, cpu_before) = (Instant::now(), os::ended_cpu_seconds());
        self.start(launch)?;
        let (mut capture, mut cost) = (Capture::new(!limits.keep_output), Cost::default());
        let (mut leader, mut end) = (None, None);
        let (mut is_abandoned, mut is_closed, mut exited) = (false, false, None::<Instant>);
        let mut history = History::default();
        let mut next_sample = started + SAMPLE_INTERVAL;
        while !exited.is_some_and(|at| is_closed || at.elapsed() > LAST_WORDS) {
            match self.events.recv_timeout(next_sample.saturating_duration_since(Instant::now())) {
                Ok(Event::Abandoned) => (is_abandoned, end) = (true, Some(End::Stopped)),
                Ok(Event::Started(Ok(id))) => leader = Some(id),
                Ok(Event::Started(Err(error))) => {
                    end = Some(End::Unstarted(format!("cannot start {}: {error}", launch.program)));
                    exited = Some(Instant::now());
                }
                Ok(Event::Output(_)) if end == Some(End::Stopped) => {}
                Ok(Event::Output(chunk)) => {
                    // Even after it has exited, so that the outcome does not depend on a race.
                    if capture.push(&chunk, limits.stop_on.as_deref()) {
                        end = Some(End::Stopped);
                    }
                }
                Ok(Event::OutputClosed) => is_closed = true,
                Ok(Event::Exited(status)) => {
                    let status = status?;
                    end.get_or_insert(
                        status.code().map_or(End::Signal(os::signal_of(status)), End::Exit),
                    );
                    leader.take().inspect(|&leader| os::end_group(leader));
                    os::end_descendants();
                    exited = Some(Instant::now());
                }
                Ok(Event::Request(_)) | Err(_) => {}
            }
            if Instant::now() >= next_sample {
                next_sample = Instant::now() + SAMPLE_INTERVAL;
                end = end.or_else(|| self.sample(&mut cost, &mut history, limits, started));
            }
            if let (Some(leader), Some(_)) = (leader, &end) {
                os::end_group(leader);
            }
        }
        for entry in std::fs::read_dir(self.temp.path())?.flatten() {
            // What cannot be removed is at least not in the user's way.
            let _ = std::fs::remove_file(entry.path())
                .or_else(|_| std::fs::remove_dir_all(entry.path()));
        }
        (cost.cpu, cost.steps) = (os::ended_cpu_seconds() - cpu_before, self.steps());
        Ok(end.filter(|_| !is_abandoned).map(|end| Ended { end, output: capture.text(), cost }))
    }

    /// The limit that has been passed, if any.
    fn sample(
        &self,
        cost: &mut Cost,
        History { grown, stalled_at }: &mut History,
        limits: &Limits,
        started: Instant,
    ) -> Option<End> {
        let usage = os::usage();
        cost.peak = cost.peak.max(usage.largest);
        cost.asleep += if usage.is_asleep { SAMPLE_INTERVAL.as_secs_f64() } else { 0.0 };
        if usage.largest > grown.0 + FAST_GROWTH {
            *grown = (usage.largest, usage.cpu_seconds);
        }
        // Where page faults are slow, filling memory must not pass for a hang.
        let is_growing = limits.memory.is_some() && usage.cpu_seconds < grown.1 + 1.0;
        let passed = |limit: Option<f64>, value: f64| limit.is_some_and(|limit| value > limit);
        let is_bloated =
            limits.memory.is_some_and(|limit| usage.largest.max(usage.total / 4) > limit);
        // An endless loop that also allocates is a hang, whichever limit it comes to first.
        let is_spinning = limits.spin.is_some_and(|(steps, cpu)| {
            self.steps() > steps && (usage.cpu_seconds > cpu || is_bloated)
        });
        let is_waiting = passed(limits.asleep, cost.asleep)
            || passed(limits.wall, started.elapsed().as_secs_f64());
        let is_deadlocked = std::mem::replace(stalled_at, usage.stalled_at)
            .is_some_and(|stops| usage.stalled_at == Some(stops));
        let ends = [
            (is_spinning, End::Spinning),
            (is_bloated, End::Memory),
            (passed(limits.cpu, usage.cpu_seconds) && !is_growing, End::Busy),
            (is_deadlocked && limits.asleep.is_some(), End::Deadlock),
            (is_waiting, End::Waiting),
        ];
        ends.into_iter().find_map(|(is_passed, end)| is_passed.then_some(end))
    }

    fn steps(&self) -> u64 {
        let mut bytes = [0; 8];
        if let Some(mut file) = self.map.as_ref().map(|(_, file)| file) {
            let at = SeekFrom::Start(std::mem::offset_of!(Header, steps) as u64);
            let _ = file.seek(at).and_then(|_| file.read_exact(&mut bytes));
        }
        u64::from_ne_bytes(bytes)
    }
}
