//! The launcher's own side: one launch at a time, each watched until it ends or passes a limit.

use std::collections::VecDeque;
use std::io::{self, PipeWriter, Read, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SendError, Sender, SyncSender};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use redden_project::TempFolder;
use redden_runtime::layout::PATH_VARIABLE;

use super::launch_state::{Event, LaunchState, Next};
use super::{Confined, Denials, End, Ended, Launch, Reading, Reply, Room, Setup};
use crate::judge::Limits;
use crate::sandbox::ReadPlaces;
use crate::sandbox::os::{self, CallWatch, Counters, Counts, ProcessTree, Sample, WatchedCalls};
use crate::store::Reads;

/// What the launcher's threads tell its main one.
enum Message {
    Request(String),
    Started(Arc<dyn ProcessTree>),
    Event(Event),
}

struct Server {
    messages: Receiver<Message>,
    sender: SyncSender<Message>,
    spawner: Sender<Command>,
    /// Its paths include the temp folder.
    confined: Option<Confined>,
    /// `None` where calls cannot be seen, or need not be.
    call_watch: Option<Box<dyn CallWatch>>,
    watches_reads: bool,
    isolates: bool,
    temp: TempFolder,
    /// What is changed in stand-ins that are not mounted. It goes with the launcher.
    _shadows: Option<TempFolder>,
    map: Option<(Utf8PathBuf, std::fs::File)>,
    /// The processes of the last launch, until they have ended, and their input if they stay.
    tree: Option<Arc<dyn ProcessTree>>,
    input: Option<PipeWriter>,
    /// What those that stay have done between two requests.
    unseen: VecDeque<Message>,
}

pub(crate) fn serve() -> io::Result<()> {
    // A scheduler signals every process of a job, and this one must outlive those it started.
    crate::cancel::catch_interrupts()?;
    os::back_end().adopt_orphans();
    os::forbid_core_dumps();
    let Some(setup) = io::stdin().lines().next() else { return Ok(()) };
    let mut server = match Server::new(serde_json::from_str(&setup?)?) {
        Ok(server) => server,
        Err(error) => return reply(&Err::<(), _>(format!("cannot prepare to run tests: {error}"))),
    };
    let requests = server.sender.clone();
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            requests.send(Message::Request(line))?;
        }
        requests.send(Message::Event(Event::Abandoned))
    });
    reply(&Ok::<_, ()>(server.temp.path()))?;
    let served = server.answer_each();
    server.end_resident()?;
    served
}

fn reply(answer: &impl serde::Serialize) -> io::Result<()> {
    send(&Reply::Answer(answer))
}

fn send(reply: &Reply<impl serde::Serialize>) -> io::Result<()> {
    io::stdout().write_all((serde_json::to_string(reply)? + "\n").as_bytes())
}

/// Starts each command, and waits for it.
fn spawn_each(
    commands: Receiver<Command>,
    sender: &SyncSender<Message>,
) -> Result<(), SendError<Message>> {
    for command in commands {
        let program = command.get_program().display().to_string();
        let status = match os::back_end().spawn(command) {
            Ok(tree) => {
                sender.send(Message::Started(Arc::clone(&tree)))?;
                tree.wait()
            }
            Err(error) => Err(error),
        };
        let end = match status {
            Ok(status) => status.code().map_or(End::Signal(os::signal_of(status)), End::Exit),
            Err(error) => End::Unstarted(format!("cannot start {program}: {error}")),
        };
        sender.send(Message::Event(Event::Exited(end)))?;
    }
    Ok(())
}

impl Server {
    /// No other thread may be running yet.
    fn new(setup: Setup) -> io::Result<Self> {
        // Not in the cache: the path of a Unix socket has to be short.
        let temp = TempFolder::new()?;
        let open = |path: Utf8PathBuf| {
            let file = std::fs::File::options().read(true).write(true).open(&path)?;
            os::hand_down(&file);
            io::Result::Ok((path, file))
        };
        let map = setup.map.clone().map(open).transpose()?;
        let mut confined = setup.confined;
        let stand_ins = setup.stand_ins;
        let mounted = if stand_ins.are_mounted { stand_ins.folders.clone() } else { Vec::new() };
        let redirects = stand_ins.folders.len() > mounted.len();
        let shadows = redirects.then(TempFolder::new).transpose()?;
        let shadow_path = shadows.as_ref().map(|it| it.path().to_owned());
        if !mounted.is_empty() {
            os::back_end().prepare_for_stand_ins()?;
        }
        let mut really_writable = Vec::new();
        if let Some(Confined { by, writable }) = &mut confined {
            writable.push(temp.path().to_owned());
            writable.extend(shadow_path.clone());
            really_writable.clone_from(writable);
            writable.extend(mounted.iter().cloned());
            by.prepare_process()?;
        }
        let (sender, messages) = mpsc::sync_channel(64);
        let (spawner, commands) = mpsc::channel();
        let (tell_if_confined, is_confined) = mpsc::channel();
        let from_spawner = sender.clone();
        let for_spawner = confined.clone();
        let watches_reads = setup.reads.is_some();
        let watched = WatchedCalls {
            denials: confined.as_ref().map(|it| (it.by, really_writable.clone())),
            stand_ins,
            shadows: shadow_path,
            are_of_builds: setup.reads.as_ref().is_some_and(|reads| reads.are_of_builds),
            reads: setup.reads.map(|reads| ReadPlaces::new(reads.places, temp.path().as_ref())),
        };
        // An isolated process is ended at the calls that would be watched.
        let watches = !setup.isolates && (confined.is_some() || watches_reads);
        // Confinement holds for one thread, so the others can still clean up.
        std::thread::spawn(move || {
            if setup.fixes_addresses {
                os::back_end().fix_addresses();
            }
            // A folder is granted only once its stand-in hides it.
            let confine = |Confined { by, writable }| {
                if !mounted.is_empty() {
                    os::back_end().mount_stand_ins(&mounted, &really_writable)?;
                }
                by.confine_thread(&writable)
            };
            let result = for_spawner
                .map_or(Ok(()), confine)
                .map(|()| watches.then(|| os::back_end().watch_calls(watched)).flatten());
            let _ = tell_if_confined.send(result);
            spawn_each(commands, &from_spawner)
        });
        let mut call_watch = is_confined.recv().map_err(io::Error::other)??;
        match &mut call_watch {
            Some(watch) => watch.start(),
            None if redirects => return Err(io::Error::other("calls cannot be redirected")),
            None => {}
        }
        Ok(Self {
            messages,
            sender,
            spawner,
            confined,
            call_watch,
            watches_reads,
            isolates: setup.isolates,
            temp,
            _shadows: shadows,
            map,
            tree: None,
            input: None,
            unseen: VecDeque::new(),
        })
    }

    fn answer_each(&mut self) -> io::Result<()> {
        loop {
            match self.messages.recv() {
                Ok(Message::Request(request)) => {
                    let (launch, limits, reading) = serde_json::from_str(&request)?;
                    let Some(ended) = self.run(&launch, limits, &reading)? else { return Ok(()) };
                    reply(&ended)?;
                }
                Ok(Message::Event(Event::Abandoned)) | Err(_) => return Ok(()),
                Ok(Message::Event(Event::Output(_))) => {}
                Ok(other) => self.unseen.push_back(other),
            }
        }
    }

    fn start(&mut self, launch: &Launch) -> io::Result<()> {
        let (mut reader, writer) = io::pipe()?;
        let before = self.confined.as_ref().map(|it| it.by.words_before(launch, &it.writable));
        let mut words = before.unwrap_or_default();
        words.push(launch.program.clone());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(&launch.args).current_dir(&launch.folder).envs(&launch.env);
        for name in os::TEMP_VARIABLES {
            command.env(name, self.temp.path());
        }
        if launch.stays {
            // Its plugin cleans that folder after each run, and the command may name another as TMPDIR.
            command.env("REDDEN_TEMP", self.temp.path());
        }
        if let (Some((path, _)), Ok(variable)) = (&self.map, PATH_VARIABLE.to_str()) {
            // An isolated process may not open the map to write, so it takes the descriptor.
            match self.isolates && os::back_end().isolate(&mut command) {
                true => command.env_remove(variable),
                false => command.env(variable, path),
            };
        }
        command.stdin(Stdio::null());
        if launch.stays {
            let (requests, input) = io::pipe()?;
            command.stdin(requests);
            self.input = Some(input);
        } else if !launch.feed.is_empty() {
            let (fed, mut input) = io::pipe()?;
            command.stdin(fed);
            let feed = launch.feed.clone();
            std::thread::spawn(move || input.write_all(feed.as_bytes()));
        }
        command.stdout(writer.try_clone()?).stderr(writer);
        self.spawner.send(command).map_err(io::Error::other)?;
        let sender = self.sender.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                sender.send(Message::Event(Event::Output(buffer[..length].to_vec())))?;
            }
            sender.send(Message::Event(Event::OutputClosed))
        });
        Ok(())
    }

    /// `None` if the audit went away meanwhile.
    fn run(
        &mut self,
        launch: &Launch,
        limits: Limits,
        reading: &Reading,
    ) -> io::Result<Option<Ended>> {
        let mut state = LaunchState::new(limits, reading, os::back_end().sample_interval());
        let is_abandoned = launch.input.is_none() && !self.end_resident()?;
        state.room = Room::of(&[&launch.folder, self.temp.path()]);
        match (&launch.input, &mut self.input) {
            // If it has ended, that is among the events.
            (Some(line), Some(input)) => _ = input.write_all(format!("{line}\n").as_bytes()),
            (Some(_), None) => {
                let end = End::Unstarted("the process that was to stay has ended".into());
                state.on(Event::Exited(end), Duration::ZERO);
                return Ok(state.finish(0.0, 0, Vec::new()));
            }
            (None, _) if is_abandoned => return Ok(None),
            (None, _) => self.start(launch)?,
        }
        let cpu = self.watch(&mut state, launch, reading);
        state.room.look_again();
        state.denials = match &self.call_watch {
            Some(watch) => watch.take_denials(),
            None => Denials { has_others: self.confined.is_some(), ..Denials::default() },
        };
        self.send_reads();
        let left_in_temp =
            if self.input.is_some() { Vec::new() } else { self.clear_temp(launch.keeps_temp)? };
        Ok(state.finish(cpu, self.counts().steps, left_in_temp))
    }

    /// Ends the process that has stayed, if any has. False if the audit went away meanwhile.
    fn end_resident(&mut self) -> io::Result<bool> {
        if self.input.is_none() {
            return Ok(true);
        }
        let mut state = LaunchState::new(Limits::default(), &Reading::Bounded, Duration::ZERO);
        state.stop();
        self.tree.iter().for_each(|tree| tree.kill());
        self.watch(&mut state, &Launch::default(), &Reading::Bounded);
        self.clear_temp(false)?;
        Ok(state.finish(0.0, 0, Vec::new()).is_some())
    }

    /// Returns once the launch has ended or waits for a request, and gives its processor time.
    fn watch(&mut self, state: &mut LaunchState<'_>, launch: &Launch, reading: &Reading) -> f64 {
        let started = Instant::now();
        let interval = os::back_end().sample_interval();
        let mut next_sample = started + interval;
        let mut cpu = 0.0;
        // What a process that has stayed had used before. The first sample is near enough.
        let mut before = launch.input.is_none().then(Sample::default);
        loop {
            let wait = next_sample.checked_duration_since(Instant::now());
            let message =
                self.unseen.pop_front().or_else(|| self.messages.recv_timeout(wait?).ok());
            let event = match message {
                Some(Message::Event(event)) => event,
                Some(Message::Started(processes)) => {
                    self.tree = Some(processes);
                    continue;
                }
                Some(Message::Request(_)) => continue,
                None => {
                    let event = self.look(state, &mut before);
                    next_sample = Instant::now() + interval;
                    event
                }
            };
            if let Some(tree) = self.tree.take_if(|_| matches!(event, Event::Exited(_))) {
                cpu = tree.finish();
            }
            match (state.on(event, started.elapsed()), &self.tree) {
                (Next::Done, _) => break,
                (Next::Kill, Some(_)) if launch.stays && state.is_waiting() => return cpu,
                (Next::Kill, Some(tree)) => tree.kill(),
                (Next::Kill | Next::Wait, _) => {}
            }
            if *reading == Reading::Live
                && let Some(lines) = state.capture.new_lines()
            {
                // What an interrupted build has finished stays in the cache, and is not built again.
                self.send_reads();
                // If the audit has gone, its processes must still be ended.
                let _ = send(&Reply::<()>::Lines(lines));
            }
        }
        self.input = None;
        cpu
    }

    /// Looks at the processes that are running. Their sums count from the sample `before`.
    fn look(&self, state: &mut LaunchState<'_>, before: &mut Option<Sample>) -> Event {
        if state.takes_a_proof() && self.is_proved_endless() {
            return Event::ProvedEndless;
        }
        let sample = self.tree.as_ref().map(|tree| tree.sample()).unwrap_or_default();
        state.room.look_again();
        Event::Sampled(sample.since(before.get_or_insert(sample)), self.counts())
    }

    fn send_reads(&self) {
        if self.watches_reads {
            let unseen = || Reads { are_incomplete: true, ..Reads::default() };
            let reads = self.call_watch.as_ref().map_or_else(unseen, |watch| watch.take_reads());
            // If the audit has gone, its processes must still be ended.
            let _ = send(&Reply::<()>::Reads(reads));
        }
    }

    /// Gives the names that were in it.
    fn clear_temp(&self, keeps: bool) -> io::Result<Vec<String>> {
        let mut left = Vec::new();
        for entry in std::fs::read_dir(self.temp.path())?.flatten() {
            left.push(entry.file_name().display().to_string());
            if !keeps {
                // What cannot be removed is at least not in the user's way.
                let _ = redden_project::remove(&entry.path());
            }
        }
        Ok(left)
    }

    fn counters(&self) -> Option<Counters<'_>> {
        let (path, file) = self.map.as_ref()?;
        Counters::read(path, file).ok()
    }

    fn counts(&self) -> Counts {
        self.counters().map(|counters| counters.counts()).unwrap_or_default()
    }

    fn is_proved_endless(&self) -> bool {
        let tree_and_counters = self.tree.as_ref().zip(self.counters());
        tree_and_counters.is_some_and(|(tree, counters)| tree.is_proved_endless(&counters))
    }
}
