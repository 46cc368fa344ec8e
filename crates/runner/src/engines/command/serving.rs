//! Gives each reader of a file a text of its own, while a command runs.
//!
//! A text must be in place before its reader is known. So the readers are expected in the order of an
//! earlier run, and the caller sees afterwards who has had what.

use std::collections::HashMap;
use std::io;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use tracing::debug;

use crate::sandbox::StepCall;
use crate::sandbox::os::{Gate, Opener, Opening};

/// One opening of a file, in terms that hold from one run to the next.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reader {
    /// A process with this command line, under which the file was opened so many times before.
    Process { words: Vec<String>, earlier: usize },
    /// The system, to start the file as a program; or all that comes before the first step.
    System,
    /// Where openings cannot be seen: all that happens from the start of a step to that of the next.
    Step(StepCall),
    /// One that will not wait for a file, as ShellCheck will not, so only its turn among those is known.
    Hasty { earlier: usize },
}

impl Reader {
    pub(super) fn is_hasty(&self) -> bool {
        matches!(self, Self::Hasty { .. })
    }
}

/// What a reader has had.
pub(super) struct Served {
    pub(super) reader: Reader,
    /// The number of its text. Readers that come together share one.
    pub(super) version: usize,
    pub(super) is_unedited: bool,
    /// It has had an error in place of the text.
    pub(super) is_refused: bool,
}

/// How one file is served in one run.
pub(super) struct Serving<'s> {
    pub(super) gate: Box<dyn Gate>,
    pub(super) expected: &'s [Reader],
    /// `None` is a reader that is not expected.
    pub(super) gets_unedited: &'s (dyn Fn(Option<&Reader>) -> bool + Sync),
    pub(super) unedited: &'s str,
    /// The text for the other readers, by the number of its version.
    pub(super) changed: &'s (dyn Fn(usize) -> String + Sync),
    /// Takes from a word of a command line what differs between runs or workers.
    pub(super) steady_word: &'s (dyn Fn(&str) -> String + Sync),
}

/// Serves the files for as long as `run` takes. Gives the readers of each, or `None` if the system
/// has failed to serve one.
pub(super) fn serve_during<T>(
    servings: Vec<Serving<'_>>,
    run: impl FnOnce() -> T,
) -> (T, Option<Vec<Vec<Served>>>) {
    std::thread::scope(|scope| {
        let mut running = Vec::new();
        let mut threads = Vec::new();
        for serving in servings {
            let mut server = Server::new(serving);
            let started = server.put_next();
            let (is_running, has_ended) = mpsc::channel();
            running.push(is_running);
            threads.push(scope.spawn(move || started.and_then(|()| server.serve(&has_ended))));
        }
        let ran = run();
        drop(running);
        let joined = threads.into_iter().map(|it| it.join());
        let served: io::Result<_> =
            joined.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect();
        if let Err(error) = &served {
            debug!(%error, "a file cannot be served");
        }
        (ran, served.ok())
    })
}

struct Server<'s> {
    serving: Serving<'s>,
    /// For each version so far, whether it is the unedited text.
    versions: Vec<bool>,
    served: Vec<Served>,
    /// How often the file has been opened under each command line.
    counts: HashMap<Vec<String>, usize>,
}

impl<'s> Server<'s> {
    fn new(serving: Serving<'s>) -> Self {
        Self { serving, versions: Vec::new(), served: Vec::new(), counts: HashMap::new() }
    }

    fn put_next(&mut self) -> io::Result<()> {
        let Serving { gate, expected, gets_unedited, unedited, changed, .. } = &mut self.serving;
        let next = expected.get(self.served.len());
        let is_unedited = gets_unedited(next);
        let text = if is_unedited { (*unedited).into() } else { changed(self.versions.len()) };
        self.versions.push(is_unedited);
        gate.put(&text, !next.is_some_and(Reader::is_hasty))
    }

    fn serve(mut self, has_ended: &Receiver<()>) -> io::Result<Vec<Served>> {
        loop {
            let is_last = has_ended.try_recv() == Err(TryRecvError::Disconnected);
            let openings = self.serving.gate.openings()?;
            let is_opened = !openings.is_empty();
            for opening in openings {
                self.note(opening);
            }
            if is_last {
                return Ok(self.served);
            }
            if is_opened {
                self.put_next()?;
            }
        }
    }

    fn note(&mut self, Opening { version, opener }: Opening) {
        let is_refused = opener == Opener::Refused;
        let reader = match opener {
            Opener::Held { words } => {
                let words = Vec::from_iter(words.iter().map(|it| (self.serving.steady_word)(it)));
                let count = self.counts.entry(words.clone()).or_default();
                let earlier = std::mem::replace(count, *count + 1);
                Reader::Process { words, earlier }
            }
            Opener::Starting => Reader::System,
            Opener::Passed | Opener::Refused => {
                let earlier = self.served.iter().filter(|it| it.reader.is_hasty()).count();
                Reader::Hasty { earlier }
            }
        };
        let is_unedited = self.versions[version];
        self.served.push(Served { reader, version, is_unedited, is_refused });
    }
}
