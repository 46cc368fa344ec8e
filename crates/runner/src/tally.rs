//! The verdicts of a job, as they come in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Duration;

use redden_model::{Event, Judgement, MutantId, TestName};

use crate::Job;
use crate::context::locked;

pub(crate) struct Tally<'a> {
    job: Job<'a>,
    marks: Mutex<Vec<Mark>>,
}

#[derive(Clone, Default)]
struct Mark {
    judgement: Option<Judgement>,
    time: Duration,
    is_reused: bool,
    is_announced: bool,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(job: Job<'a>) -> Self {
        Self { job, marks: Mutex::new(vec![Mark::default(); job.mutants.len()]) }
    }

    pub(crate) fn record(
        &self,
        index: usize,
        judgement: impl Into<Judgement>,
        time: Option<Duration>,
    ) {
        let judgement = judgement.into();
        if !std::mem::replace(&mut locked(&self.marks)[index].is_announced, true) {
            (self.job.events)(Event::Judged(&self.job.mutants[index], &judgement.verdict));
        }
        let mark = &mut locked(&self.marks)[index];
        (mark.judgement, mark.is_reused) = (Some(judgement), false);
        mark.time += time.unwrap_or_default();
    }

    pub(crate) fn reuse(&self, index: usize, judgement: Judgement) {
        self.record(index, judgement, None);
        locked(&self.marks)[index].is_reused = true;
    }

    /// The mutants that have no verdict yet.
    pub(crate) fn open(&self) -> Vec<usize> {
        let marks = locked(&self.marks);
        (0..marks.len()).filter(|&index| marks[index].judgement.is_none()).collect()
    }

    pub(crate) fn killers(&self, among: &[usize]) -> BTreeSet<TestName> {
        let marks = locked(&self.marks);
        let judgements = among.iter().filter_map(|&index| marks[index].judgement.as_ref());
        judgements.flat_map(|it| it.verdict.kills()).map(|kill| kill.test.clone()).collect()
    }

    /// Takes back the kills that rest on a distrusted test, and gives their mutants.
    pub(crate) fn withdraw(
        &self,
        among: &[usize],
        is_distrusted: impl Fn(&TestName) -> bool,
    ) -> Vec<usize> {
        let mut marks = locked(&self.marks);
        let is_unsound =
            |it: &mut Judgement| it.verdict.kills().iter().any(|kill| is_distrusted(&kill.test));
        among
            .iter()
            .copied()
            .filter(|&index| marks[index].judgement.take_if(is_unsound).is_some())
            .collect()
    }

    /// Each mutant's judgement, how many of them are reused, and the seconds that each took.
    pub(crate) fn close(self) -> (Vec<Option<Judgement>>, usize, BTreeMap<MutantId, f64>) {
        let marks = std::mem::take(&mut *locked(&self.marks));
        let reused = marks.iter().filter(|mark| mark.is_reused && mark.judgement.is_some()).count();
        let timed = self
            .job
            .mutants
            .iter()
            .zip(&marks)
            .filter(|(_, it)| it.judgement.is_some() && !it.is_reused);
        let seconds =
            timed.map(|(mutant, mark)| (mutant.id.clone(), mark.time.as_secs_f64())).collect();
        (marks.into_iter().map(|mark| mark.judgement).collect(), reused, seconds)
    }
}
