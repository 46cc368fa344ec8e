//! `watch`: judges after each save, and prints what has changed.

mod saves;

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use redden_audit::{Error, View};
use redden_model::{Format, MutantId, count};
use redden_report::terminal::verdict_line;
use redden_report::{Listing, render_listing};

use self::saves::Saves;
use crate::console::{self, say, status};
use crate::flags::Flags;
use crate::invocation;
use crate::live::{Live, Task, Update};

/// An editor saves in several steps, and a checkout changes many files.
const SETTLING: Duration = Duration::from_millis(80);
const FIRST_ENTRIES: usize = 10;

enum Input {
    Touched,
    Update(Update),
    Interrupted,
}

/// Ends only at a signal.
pub(crate) fn run(flags: &Flags) -> Result<(), Error> {
    let (sender, inputs) = mpsc::channel();
    let send = move |input| _ = sender.send(input);
    let wake = send.clone();
    redden_runner::on_interrupt(move || wake(Input::Interrupted))?;
    let wake = send.clone();
    let workspace = invocation::open(flags.place.location())?;
    let mut saves = Saves::watch(&workspace, move || wake(Input::Touched))?;
    drop(workspace);
    // Either stream may go to a file of the project, which is known by this line.
    console::note(&saves.first_line());
    if !std::io::stdout().is_terminal() {
        say(&format!("{}\n", saves.first_line()));
    }
    std::thread::scope(|scope| {
        let live = Live::start(scope, flags, move |update| send(Input::Update(update)));
        let mut screen = Screen::default();
        let mut look_at: Option<Instant> = None;
        loop {
            let wait =
                look_at.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
            match inputs.recv_timeout(wait) {
                Ok(Input::Touched) => _ = look_at.get_or_insert(Instant::now() + SETTLING),
                Ok(Input::Interrupted | Input::Update(Update::Gone)) => return Ok(()),
                Ok(Input::Update(update)) => screen.show(update),
                Err(_) => {}
            }
            if look_at.take_if(|it| *it <= Instant::now()).is_some() {
                let files = saves.changed_files()?;
                if !files.is_empty() {
                    live.submit(Task::Judge(files));
                }
            }
        }
    })
}

#[derive(Default)]
struct Screen {
    view: Option<View>,
    /// As they were after the last save that was judged.
    survivors: BTreeSet<MutantId>,
}

impl Screen {
    fn show(&mut self, update: Update) {
        match update {
            Update::View(view) => {
                if self.view.is_none() {
                    self.survivors = survivors_of(&view);
                    say(&render_listing(&view.report, Format::Short, &first_entries()));
                    wait(&view);
                }
                self.view = Some(*view);
            }
            Update::Judged(judged) => {
                let (mutant, judgement) = *judged;
                let is_news =
                    judgement.verdict.is_survivor() != self.survivors.contains(&mutant.id);
                let is_accepted = || {
                    let mut known = self.view.iter().flat_map(|view| &view.report.mutants);
                    known.any(|it| it.mutant.id == mutant.id && it.accepted.is_some())
                };
                if is_news && !is_accepted() {
                    say(&(verdict_line(&mutant, &judgement.verdict) + "\n"));
                }
            }
            Update::Idle(saved) => self.conclude(&saved),
            Update::Failed(cause) => {
                console::error(&cause);
                status("Waiting", "for a save");
            }
            Update::Busy | Update::Answer(_) | Update::Witnesses(_) | Update::Gone => {}
        }
    }

    fn conclude(&mut self, saved: &BTreeSet<Utf8PathBuf>) {
        let Some(view) = &self.view else { return };
        let files = saved.iter().map(|file| redden_project::relative(&view.root, file)).collect();
        let listing = Listing { top: None, files: Some(files) };
        say(&format!("\n{}", render_listing(&view.report, Format::Short, &listing)));
        let now = survivors_of(view);
        let new = now.iter().filter(|id| !self.survivors.contains(id)).count();
        let gone = self.survivors.iter().filter(|id| !now.contains(id)).count();
        say(&format!(
            "Since the last save: {}, {gone} killed or gone.\n",
            count(new, "new survivor")
        ));
        self.survivors = now;
        wait(view);
    }
}

fn first_entries() -> Listing {
    Listing { top: Some(FIRST_ENTRIES), files: None }
}

fn survivors_of(view: &View) -> BTreeSet<MutantId> {
    let open = view.report.mutants.iter().filter(|it| it.is_open());
    open.map(|it| it.mutant.id.clone()).collect()
}

fn wait(view: &View) {
    status("Waiting", &format!("for a save; {}", crate::live::state_of(view)));
}
