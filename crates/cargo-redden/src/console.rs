//! All that is printed. Results go to standard output, and progress to standard error.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use redden_model::{Event, Phase, count};
use redden_report::{terminal, visible};

/// How often progress is told where there is no bar.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// Prints text with colours, which are dropped where they are not wanted.
pub(crate) fn say(text: &str) {
    // A closed pipe means that the reader has seen enough.
    let _ = anstream::stdout().write_all(text.as_bytes());
}

/// Prints text byte for byte, for another program to read.
pub(crate) fn emit(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

fn tell(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    // Indented, so that no line of a test's output can pass for a command to a CI runner.
    let message = visible(message).replace("\n::", "\n| ::").replace("##[", "## [");
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#} {message}");
}

pub(crate) fn error(message: &str) {
    tell("error:", AnsiColor::Red, message);
}

pub(crate) fn note(message: &str) {
    tell("note:", AnsiColor::Cyan, message);
}

pub(crate) struct Progress {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
    shows_survivors: bool,
}

impl Progress {
    pub(crate) fn new(shows_survivors: bool) -> Self {
        let style = ProgressStyle::with_template(
            "{msg:>12} [{bar:30}] {pos}/{len}, {elapsed} gone, {eta} left",
        );
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
        bar.set_style(style.expect("the template is sound").progress_chars("=> "));
        Self { bar, last_line: Mutex::new(Instant::now()), shows_survivors }
    }

    pub(crate) fn show_event(&self, event: Event<'_>) {
        let bar = &self.bar;
        match event {
            Event::Started { mutants } => {
                bar.inc_length(mutants as u64);
                if std::io::stderr().is_terminal() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(200));
                }
            }
            Event::Phase(phase) => {
                let left = bar.length().unwrap_or(0).saturating_sub(bar.position());
                let left = count(left as usize, "mutant");
                let (verb, what) = match phase {
                    Phase::Build => ("Building", format!("{left} at once")),
                    Phase::Baseline => ("Testing", "with no mutant".into()),
                    Phase::Judge => ("Judging", left),
                    Phase::Plain => ("Rebuilding", format!("for {left}, one by one")),
                    Phase::Discover | Phase::Copy | Phase::Report => return,
                };
                bar.set_message(verb);
                bar.reset_eta();
                if bar.is_hidden() {
                    tell(&format!("{verb:>12}"), AnsiColor::Green, &what);
                }
            }
            Event::Judged(mutant, verdict) => {
                bar.inc(1);
                if self.shows_survivors && verdict.is_survivor() {
                    bar.suspend(|| say(&(terminal::verdict_line(mutant, verdict) + "\n")));
                }
                if let Ok(mut last) = self.last_line.lock()
                    && bar.is_hidden()
                    && last.elapsed() > LINE_INTERVAL
                {
                    *last = Instant::now();
                    let (done, all, left) =
                        (bar.position(), bar.length().unwrap_or(0), bar.eta().as_secs());
                    tell(
                        "      Judged",
                        AnsiColor::Green,
                        &format!("{done} of {all}, about {left} s left"),
                    );
                }
            }
            Event::Note(line) => bar.suspend(|| note(line)),
        }
    }

    pub(crate) fn finish(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.finish();
    }
}
