//! The verdicts of a job, as they come in.

use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use redden_model::{Event, Judgement, Mutant, MutantId, TestName, UntriedCause, Verdict};
use tracing::debug;

use crate::Outcome;
use crate::engines::HandOver;
use crate::parallel::locked;
use crate::progress::Progress;

/// Mutants go by their index in the job.
pub(crate) struct Tally<'a> {
    mutants: &'a [Mutant],
    /// Who is told of each verdict.
    progress: Option<&'a Progress<'a>>,
    entries: Mutex<Vec<Standing>>,
}

#[derive(Clone, Default)]
struct Standing {
    judgement: Option<Judgement>,
    handed_over: Option<HandOver>,
    time: Duration,
    is_reused: bool,
    /// It is a survivor only once the reference engine has given it its last runs.
    awaits_last_runs: bool,
}

impl<'a> Tally<'a> {
    pub(super) fn new(mutants: &'a [Mutant], progress: Option<&'a Progress<'a>>) -> Self {
        Self { mutants, progress, entries: Mutex::new(vec![Standing::default(); mutants.len()]) }
    }

    fn tell(&self, event: Event<'_>) {
        if let Some(progress) = self.progress {
            progress.emit(event);
        }
    }

    pub(crate) fn record(&self, index: usize, mut judgement: Judgement, time: Duration) {
        debug!(verdict = ?judgement.verdict.words(), "judged");
        self.tell(Event::Judged(&self.mutants[index], &judgement));
        let entry = &mut locked(&self.entries)[index];
        if let (Some(reason), Some(_)) = (&entry.handed_over, judgement.engine) {
            judgement.handed_over = Some(reason.to_string());
        }
        entry.judgement = Some(judgement);
        entry.is_reused = false;
        entry.time += time;
    }

    pub(crate) fn reuse(&self, index: usize, judgement: Judgement) {
        self.record(index, judgement, Duration::ZERO);
        locked(&self.entries)[index].is_reused = true;
    }

    /// Puts another judgement in place of one that has been announced.
    pub(crate) fn overturn(&self, index: usize, judgement: Judgement) {
        self.tell(Event::Overturned(&self.mutants[index], &judgement));
        let entry = &mut locked(&self.entries)[index];
        entry.judgement = Some(judgement);
        entry.is_reused = false;
    }

    pub(crate) fn set_awaiting_last_runs(&self, index: usize, awaits_last_runs: bool) {
        locked(&self.entries)[index].awaits_last_runs = awaits_last_runs;
    }

    pub(super) fn judgement(&self, index: usize) -> Option<Judgement> {
        locked(&self.entries)[index].judgement.clone()
    }

    /// The mutant stays open, for the next engine.
    pub(super) fn hand_over(&self, index: usize, reason: HandOver) {
        debug!(reason = reason.to_string(), "hand-over to the plain engine");
        locked(&self.entries)[index].handed_over = Some(reason);
    }

    /// Takes back a verdict that has been announced, and leaves the mutant to the next engine.
    pub(crate) fn reopen(&self, index: usize, reason: HandOver) {
        locked(&self.entries)[index].judgement = None;
        self.tell(Event::Withdrawn(&self.mutants[index]));
        self.tell(Event::HandedOver(&self.mutants[index]));
        self.hand_over(index, reason);
    }

    pub(crate) fn handed_over_for(&self, reason: &HandOver) -> HashSet<MutantId> {
        let entries = locked(&self.entries);
        let all = entries.iter().zip(self.mutants);
        let found = all.filter(|(entry, _)| entry.handed_over.as_ref() == Some(reason));
        found.map(|(_, mutant)| mutant.id.clone()).collect()
    }

    /// The mutants that have no verdict yet.
    pub(crate) fn open(&self) -> Vec<usize> {
        let entries = locked(&self.entries);
        (0..entries.len()).filter(|&index| entries[index].judgement.is_none()).collect()
    }

    /// The mutants that have a verdict, each with its index and whether it is reused.
    pub(crate) fn judged(&mut self) -> impl Iterator<Item = (usize, &Judgement, bool)> {
        let entries = self.entries.get_mut().expect("a thread that panics ends the audit");
        entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| Some((index, entry.judgement.as_ref()?, entry.is_reused)))
    }

    /// Not those of reused kills, which were stored only once their killers had been checked.
    pub(super) fn new_killers(&self, among: &[usize]) -> BTreeSet<TestName> {
        let entries = locked(&self.entries);
        let new = among.iter().map(|&index| &entries[index]).filter(|entry| !entry.is_reused);
        let judgements = new.filter_map(|entry| entry.judgement.as_ref());
        judgements.flat_map(|it| it.verdict.kills()).map(|kill| kill.test.clone()).collect()
    }

    /// Takes back the kills that rest on a distrusted test, and gives their mutants.
    pub(super) fn withdraw(
        &self,
        among: &[usize],
        is_distrusted: impl Fn(&TestName) -> bool,
    ) -> BTreeSet<usize> {
        let mut entries = locked(&self.entries);
        let mut withdrawn = BTreeSet::new();
        for &index in among {
            let mut kills = entries[index].judgement.iter().flat_map(|it| it.verdict.kills());
            if let Some(kill) = kills.find(|kill| is_distrusted(&kill.test)) {
                let id = &self.mutants[index].id;
                let test = kill.test.as_str();
                debug!(%id, test, "retry: its kill is withdrawn, since the test is red with no mutant");
                entries[index].judgement = None;
                withdrawn.insert(index);
                self.tell(Event::Withdrawn(&self.mutants[index]));
            }
        }
        withdrawn
    }

    /// Takes back a verdict of any kind, since it rests on a red that proves nothing.
    pub(super) fn take_back(&self, index: usize) {
        if locked(&self.entries)[index].judgement.take().is_some() {
            self.tell(Event::Withdrawn(&self.mutants[index]));
        }
    }

    /// Gives the outcome each mutant's judgement and time, and the number that were reused.
    pub(crate) fn close(self, outcome: &mut Outcome) {
        let untried = match outcome.interrupted {
            true => Verdict::untried(UntriedCause::Interrupted, "the run was interrupted"),
            false => Verdict::untried(UntriedCause::Budget, "the budget was spent"),
        };
        let entries = std::mem::take(&mut *locked(&self.entries));
        for (mutant, mut entry) in self.mutants.iter().zip(entries) {
            if entry.awaits_last_runs {
                entry.judgement = None;
            }
            match (&entry.judgement, entry.is_reused) {
                (Some(_), true) => outcome.reused += 1,
                (Some(_), false) => {
                    outcome
                        .timings
                        .mutant_seconds
                        .insert(mutant.id.clone(), entry.time.as_secs_f64());
                }
                (None, _) => {}
            }
            outcome.judgements.push(entry.judgement.unwrap_or_else(|| untried.clone().into()));
        }
    }
}
