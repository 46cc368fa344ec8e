//! Runs one case, on the original or on a mutant, and counts the work.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use redden_runtime::driven;
use redden_runtime::layout::{NONE, NOTE_BYTES};

use crate::coverage::Trace;
use crate::{Call, Frame, Note, Outcome, Outside, Request, Table, Term, process, watch};

/// What a case costs beside its steps, and each unit of its size.
const WORK_PER_CASE: u64 = 600;
const WORK_PER_SIZE: u64 = 12;

pub(crate) struct Executor<'a> {
    pub(crate) table: &'a Table,
    calls: &'static [Call],
    request: &'a Request,
    pub(crate) work_done: u64,
    /// Of the last case.
    pub(crate) trace: Trace,
    line: String,
    /// The message and the place of the first panic in a case. It is no static, since a trial
    /// compares those.
    panic: Arc<Mutex<Option<(String, String)>>>,
    /// What the library's constructors have read before `main`. Any case may rest on that.
    read_before_main: Option<Outside>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Ran {
    pub(crate) outcome: Outcome,
    /// A hash of the results of its steps.
    pub(crate) transcript: u64,
    pub(crate) steps: u64,
}

impl Ran {
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        self.outcome != other.outcome || self.transcript != other.transcript
    }

    /// Whether it has come to an end, on its arguments alone.
    pub(crate) fn has_result(&self) -> bool {
        !matches!(self.outcome, Outcome::Hang | Outcome::Crash | Outcome::Read(_))
    }
}

impl<'a> Executor<'a> {
    /// A case that takes the original longer is of no use for a search.
    pub(crate) const STEP_LIMIT: u64 = 100_000;
    /// A mutant that takes longer than this hangs, and is not merely slower.
    pub(crate) const HANG_LIMIT: u64 = 5_000_000;
    /// The largest [`Term::size`] that fits the note.
    pub(crate) const MOST_SIZE: usize = NOTE_BYTES / 8 - 16;

    pub(crate) fn new(table: &'a Table, calls: &'static [Call], request: &'a Request) -> Self {
        let first_panic = Arc::new(Mutex::new(None));
        let for_hook = Arc::clone(&first_panic);
        panic::set_hook(Box::new(move |panic| {
            let payload = panic.payload();
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let message = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
            let place = panic.location().map(|it| format!("{}:{}", it.file(), it.line()));
            if let Ok(mut first) = for_hook.lock() {
                first.get_or_insert((message.into(), place.unwrap_or_default()));
            }
        }));
        Self {
            table,
            calls,
            request,
            work_done: 0,
            trace: Trace::default(),
            line: String::new(),
            panic: first_panic,
            read_before_main: watch::take(),
        }
    }

    pub(crate) fn has_work_left(&self) -> bool {
        self.work_done < self.request.work
    }

    pub(crate) fn on_original(&mut self, case: &Term) -> Ran {
        self.run(case, NONE, Self::STEP_LIMIT)
    }

    pub(crate) fn run(&mut self, case: &Term, switch: u32, step_limit: u64) -> Ran {
        let is_on_mutant = switch != NONE;
        let size = case.size();
        self.work_done += WORK_PER_CASE + WORK_PER_SIZE * size as u64;
        let Request { fatal_to_original, fatal_to_mutant, .. } = self.request;
        if (if is_on_mutant { fatal_to_mutant } else { fatal_to_original }).contains(case)
            || size > Self::MOST_SIZE
            || self.table.is_too_large(case)
        {
            self.trace = Trace::default();
            return Ran { outcome: Outcome::Crash, transcript: 0, steps: 0 };
        }
        self.line.clear();
        Note::put_rest(self.work_done, is_on_mutant, case, &mut self.line);
        // SAFETY: no woven code is running.
        unsafe {
            let note = driven::records().expect("redden has given the driver a map").note;
            note[Note::READ] = 0;
            note[Note::HEAD..][..self.line.len()].copy_from_slice(self.line.as_bytes());
            driven::begin(switch, step_limit);
        }
        let (outcome, transcript) = process::limited(|| self.evaluate(case));
        self.trace.take();
        let steps = driven::steps();
        self.work_done += steps.unwrap_or(step_limit);
        if let Some(what) = watch::take().or(self.read_before_main) {
            return Ran { outcome: Outcome::Read(what), transcript: 0, steps: 0 };
        }
        match steps {
            Some(steps) => Ran { outcome, transcript, steps },
            None => Ran { outcome: Outcome::Hang, transcript: 0, steps: step_limit },
        }
    }

    fn evaluate(&self, case: &Term) -> (Outcome, u64) {
        let mut frame = Frame::new(self.calls);
        let observed = panic::catch_unwind(AssertUnwindSafe(|| frame.observe(self.table, case)));
        let finished = panic::catch_unwind(AssertUnwindSafe(|| frame.finish()));
        let (message, place) =
            self.panic.lock().ok().and_then(|mut it| it.take()).unwrap_or_default();
        let outcome = match (observed, &finished) {
            (Ok(Ok(text)), Ok(_)) => Outcome::Value(text),
            (Ok(Err(text)), Ok(_)) => Outcome::Misfit(text),
            _ => Outcome::Panic { operation: frame.running, message, place },
        };
        (outcome, finished.unwrap_or(0))
    }
}
