//! Shows that an audit is alive: a bar on a terminal, and elsewhere a line now and then.

use std::io::IsTerminal;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use redden_model::{Event, Mutant, Phase, Verdict, count};
use redden_report::terminal;

use crate::activity::Activity;
use crate::console::{note, say, status};

const TICK: Duration = Duration::from_millis(200);
/// How often progress is told where there is no bar.
const LINE_INTERVAL: Duration = Duration::from_secs(10);
const BUDGET_ADVICE: &str = "this audit needs over half an hour more. With `--budget 10m` it ends \
    sooner, and the next run goes on from there. If you press Ctrl-C now, the verdicts so far are kept";

pub(crate) struct Progress {
    bar: ProgressBar,
    activity: Activity,
    shows_survivors: bool,
    /// Dropping it ends the thread that shows the activity.
    _running: Sender<()>,
}

impl Progress {
    pub(crate) fn new(shows_survivors: bool, has_a_budget: bool, activity: Activity) -> Self {
        let style = ProgressStyle::with_template("{elapsed:>4} [{bar:12}] {wide_msg}");
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
        bar.set_style(style.expect("the template is sound").progress_chars("=> "));
        let (running, ended) = mpsc::channel();
        let shown = (bar.clone(), activity.clone());
        std::thread::spawn(move || keep_showing(&shown.0, &shown.1, has_a_budget, &ended));
        Self { bar, activity, shows_survivors, _running: running }
    }

    pub(crate) fn show_event(&self, event: Event<'_>) {
        self.activity.follow(event);
        let bar = &self.bar;
        match event {
            Event::Started { mutants } => {
                bar.inc_length(mutants as u64);
                if std::io::stderr().is_terminal() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
            }
            Event::Phase(phase) if bar.is_hidden() => {
                let left = bar.length().unwrap_or(0).saturating_sub(bar.position());
                let left = count(left as usize, "mutant");
                match phase {
                    Phase::Build => status("Building", &format!("{left} at once")),
                    Phase::Baseline => status("Testing", "with no mutant"),
                    Phase::Judge => status("Judging", &left),
                    Phase::Plain => status("Rebuilding", &format!("for {left}, one by one")),
                    Phase::Discover | Phase::Copy | Phase::Report => {}
                }
            }
            Event::Judged(mutant, judgement) => {
                bar.inc(1);
                self.show_if_survivor(mutant, &judgement.verdict);
            }
            Event::Withdrawn(_) => bar.dec(1),
            Event::Overturned(mutant, judgement) => {
                self.show_if_survivor(mutant, &judgement.verdict)
            }
            Event::Note(line) => bar.suspend(|| note(line)),
            _ => {}
        }
    }

    fn show_if_survivor(&self, mutant: &Mutant, verdict: &Verdict) {
        if self.shows_survivors && verdict.is_survivor() {
            self.bar.suspend(|| say(&(terminal::verdict_line(mutant, verdict) + "\n")));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn keep_showing(bar: &ProgressBar, activity: &Activity, has_a_budget: bool, ended: &Receiver<()>) {
    let mut knows_of_budgets = has_a_budget;
    let mut last_line = Instant::now();
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) && !bar.is_finished() {
        let Some((verb, rest)) = activity.describe() else { continue };
        if !knows_of_budgets && activity.is_long() {
            knows_of_budgets = true;
            bar.suspend(|| note(BUDGET_ADVICE));
        }
        if !bar.is_hidden() {
            bar.set_message(format!("{verb} {rest}"));
        } else if last_line.elapsed() >= LINE_INTERVAL {
            last_line = Instant::now();
            status(verb, &rest);
        }
    }
}
