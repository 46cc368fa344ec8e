//! Keeps the standing results up to date on a thread of its own, for `watch` and `lsp`.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::Scope;

use camino::Utf8PathBuf;
use redden_audit::{AcceptChoice, AcceptRequest, Error, Invocation, NewText, ReplayRequest, View};
use redden_model::{AcceptanceKind, Event, Judgement, Mutant, Settlement, count};
use redden_runner::Cancel;

use crate::flags::Flags;
use crate::invocation::{Opened, Watch};

pub(crate) enum Task {
    /// These files have been saved. Their paths are real and absolute.
    Judge(Vec<Utf8PathBuf>),
    /// It is for the entry that holds the mutant with this id.
    Act(String, Action),
}

pub(crate) enum Action {
    Replay,
    Accept { reason: String },
    FindWitness,
}

pub(crate) enum Update {
    /// It takes the place of all that was known.
    View(Box<View>),
    Judged(Box<(Mutant, Judgement)>),
    /// Work has begun that ends in `Idle` or `Failed`.
    Busy,
    /// The work has ended. It has judged the saves of these files.
    Idle(BTreeSet<Utf8PathBuf>),
    /// The project cannot be judged as it is, as when it does not compile.
    Failed(String),
    /// What has come of an action.
    Answer(String),
    Witnesses(Vec<NewText>),
    /// The thread has ended.
    Gone,
}

/// Dropping it ends the work that is under way, and the thread.
pub(crate) struct Live {
    tasks: Sender<Task>,
    current: Arc<Mutex<Current>>,
}

/// The work that is under way.
#[derive(Default)]
struct Current {
    cancel: Cancel,
    /// The user has asked for it, so no save ends it.
    is_an_action: bool,
    is_last: bool,
}

fn locked(current: &Mutex<Current>) -> MutexGuard<'_, Current> {
    current.lock().expect("nothing panics while it is held")
}

impl Live {
    /// Its first update is the standing results, for which it builds nothing.
    pub(crate) fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        flags: &'scope Flags,
        tell: impl Fn(Update) + Send + Sync + 'scope,
    ) -> Self {
        let (tasks, queue) = mpsc::channel();
        let current = Arc::<Mutex<Current>>::default();
        let shared = Arc::clone(&current);
        scope.spawn(move || {
            redden_runner::lower_priority();
            Worker { flags, opened: None, failure: None, current: &shared, tell: &tell }
                .work(&queue);
        });
        Self { tasks, current }
    }

    /// Ends the judging of earlier saves, which is taken up again afterwards.
    pub(crate) fn submit(&self, task: Task) {
        let current = locked(&self.current);
        // If the thread has ended, it has said so.
        let _ = self.tasks.send(task);
        if !current.is_an_action {
            current.cancel.cancel();
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let mut current = locked(&self.current);
        current.is_last = true;
        current.cancel.cancel();
    }
}

/// The whole project in a few words.
pub(crate) fn state_of(view: &View) -> String {
    let tested = Vec::from_iter(view.report.mutants.iter().filter(|it| it.is_tested()));
    let open = tested.iter().filter(|it| it.is_open()).count();
    let mut state = match tested.len() {
        0 => "nothing is judged yet".into(),
        all => format!("{} among {}", count(open, "survivor"), count(all, "mutant")),
    };
    if let stale @ 1.. = tested.iter().filter(|it| view.is_stale(&it.mutant.id)).count() {
        state += &format!(", {stale} stale");
    }
    if let Some(file) = view.unread.first() {
        state += &format!("; {} cannot be read", redden_report::visible(file));
    }
    state
}

struct Worker<'a> {
    flags: &'a Flags,
    opened: Option<Opened<'a>>,
    /// Why the last save could not be judged.
    failure: Option<String>,
    current: &'a Mutex<Current>,
    tell: &'a (dyn Fn(Update) + Sync),
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        (self.tell)(Update::Gone);
    }
}

impl Worker<'_> {
    fn work(&mut self, queue: &Receiver<Task>) {
        if let Err(error) = self.show() {
            (self.tell)(Update::Failed(error.to_string()));
        }
        // The files of the saves that have yet to be judged to the end.
        let mut saved: Option<BTreeSet<Utf8PathBuf>> = None;
        loop {
            let mut next = None;
            if saved.is_none() {
                let Ok(task) = queue.recv() else { return };
                next = Some(task);
            }
            // With the lock held, no task can come between the last look and the new work.
            let mut current = locked(self.current);
            if current.is_last || redden_runner::interrupted() {
                return;
            }
            let mut action = None;
            for task in next.into_iter().chain(queue.try_iter()) {
                match task {
                    Task::Judge(files) => saved.get_or_insert_default().extend(files),
                    Task::Act(id, asked) => {
                        action = Some((id, asked));
                        break;
                    }
                }
            }
            let cancel = Cancel::default();
            *current =
                Current { cancel: cancel.clone(), is_an_action: action.is_some(), is_last: false };
            drop(current);

            (self.tell)(Update::Busy);
            let watch = Watch { cancel: cancel.clone(), ..Watch::default() };
            if let Some((id, action)) = action {
                let answer = self.act(id, action, watch);
                (self.tell)(answer.unwrap_or_else(|error| Update::Answer(error.to_string())));
                self.end(BTreeSet::new());
            } else if let Some(files) = &saved {
                let result = self.judge(files, watch);
                if !cancel.is_cancelled() {
                    self.failure = result.err().map(|error| error.to_string());
                    self.end(saved.take().unwrap_or_default());
                }
            }
        }
    }

    /// Verdicts that were told as they came may since have been taken back, so all is shown anew.
    fn end(&mut self, judged: BTreeSet<Utf8PathBuf>) {
        let unshown = self.show().err().map(|error| error.to_string());
        (self.tell)(self.failure.clone().or(unshown).map_or(Update::Idle(judged), Update::Failed));
    }

    fn show(&mut self) -> Result<(), Error> {
        let view = Opened::refreshed(&mut self.opened, self.flags)?.workspace.view()?;
        (self.tell)(Update::View(view.into()));
        Ok(())
    }

    fn judge(&mut self, saved: &BTreeSet<Utf8PathBuf>, watch: Watch) -> Result<(), Error> {
        let tell = self.tell;
        Opened::refreshed(&mut self.opened, self.flags)?.invoke(watch, |workspace, invocation| {
            let root = &workspace.project().origin;
            let saved = saved.iter().map(|file| redden_project::relative(root, file)).collect();
            let events = |event: Event<'_>| {
                if let Event::Judged(mutant, judgement) | Event::Overturned(mutant, judgement) =
                    event
                    && judgement.engine.is_some()
                {
                    tell(Update::Judged((mutant.clone(), judgement.clone()).into()));
                }
                (invocation.events)(event);
            };
            let invocation = Invocation { events: &events, ..invocation };
            workspace.judge_after_a_save(invocation, &saved, |view| tell(Update::View(view.into())))
        })
    }

    fn act(&mut self, id: String, action: Action, watch: Watch) -> Result<Update, Error> {
        let ids = vec![id.clone()];
        Opened::refreshed(&mut self.opened, self.flags)?.invoke(watch, |workspace, invocation| {
            Ok(match action {
                Action::Replay => {
                    let request = ReplayRequest { ids, takes_survivors: false };
                    let replayed = workspace.replay(invocation, &request)?;
                    let mut own = Vec::from_iter(&replayed.report.mutants);
                    own.retain(|it| {
                        let id = &it.mutant.id;
                        replayed.named.contains(id) || replayed.related.contains(id)
                    });
                    let killed = own.iter().filter(|it| !it.judgement.verdict.kills().is_empty());
                    let all = count(own.len(), "mutant");
                    Update::Answer(format!("The tests kill {} of {all}.", killed.count()))
                }
                Action::Accept { reason } => {
                    let choice = AcceptChoice { ids, takes_entries: true, functions: Vec::new() };
                    let request =
                        AcceptRequest { kind: AcceptanceKind::KnownGap, reason, guard: None };
                    let accepted = workspace.accept(invocation, &choice, Some(request))?;
                    let own = accepted.report.mutants.iter().filter(|it| it.accepted.is_some());
                    let survivors = count(own.count(), "survivor");
                    Update::Answer(format!("Accepted {survivors} in {}.", accepted.file))
                }
                Action::FindWitness => match workspace.find_witness(invocation, id)? {
                    Some((Settlement::Witness { .. }, texts)) => Update::Witnesses(texts),
                    Some((Settlement::SameCode { .. }, _)) => Update::Answer(
                        "It compiles to the same code, so no test can kill it here.".into(),
                    ),
                    Some((Settlement::Open { reason }, _)) => {
                        Update::Answer(format!("No witness: {reason}."))
                    }
                    None => Update::Answer("The search was interrupted.".into()),
                },
            })
        })
    }
}
