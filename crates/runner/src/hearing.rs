//! Tries one mutant against its batches. A red counts only when it comes again.

use redden_model::{InconclusiveCause, Kill, KillCause, TestName, Verdict};

use crate::Detail;
use crate::error::Result;
use crate::evidence::{Red, Seen};
use crate::seat::{Manner, Seat};
use crate::suite::{Batch, Kind};

/// How often a red that did not come again at once is asked for: a test of random inputs may
/// find a real fault only now and then.
const SECOND_CHANCES: usize = 4;

pub(crate) struct Hearing<'s, 'a> {
    seat: &'s mut Seat<'a>,
    /// A red may come of a port that another worker holds.
    confirms_alone: bool,
    kills: Vec<Kill>,
    doubt: Option<Verdict>,
}

impl<'s, 'a> Hearing<'s, 'a> {
    pub(crate) fn new(seat: &'s mut Seat<'a>, confirms_alone: bool) -> Self {
        Self { seat, confirms_alone, kills: Vec::new(), doubt: None }
    }

    fn wants_all(&self) -> bool {
        self.seat.context.job.options.detail >= Detail::Matrix
    }

    pub(crate) fn is_killed(&self) -> bool {
        !self.kills.is_empty()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.is_killed() && !self.wants_all()
    }

    /// `None` if every test was green.
    pub(crate) fn verdict(self) -> Option<Verdict> {
        Verdict::killed(self.kills).or(self.doubt)
    }

    /// `is_relevant` says that a flaky test in the batch might have killed the mutant.
    pub(crate) fn hear(&mut self, batch: &Batch, is_relevant: bool) -> Result<()> {
        let trust = &self.seat.context.trust;
        let Some(flaky) = self.seat.names(batch).find(|test| trust.is_flaky(test)).cloned() else {
            return self.try_batch(batch);
        };
        if is_relevant {
            self.doubt_flaky(format!("`{flaky}` is flaky, and no other test kills it"));
        }
        let binary = &self.seat.binaries[batch.binary];
        let mut tests = batch.tests.clone().unwrap_or_else(|| (0..binary.tests.len()).collect());
        tests.retain(|&test| !trust.is_flaky(&binary.tests[test].name));
        if tests.is_empty() { Ok(()) } else { self.try_batch(&Batch::only(batch.binary, tests)) }
    }

    fn doubt_flaky(&mut self, message: String) {
        self.doubt.get_or_insert(Verdict::inconclusive(InconclusiveCause::Flaky, message));
    }

    fn run(&mut self, batch: &Batch, manner: Manner) -> Result<Seen> {
        let has_hung = self.kills.iter().any(|kill| kill.cause == KillCause::Hang);
        let mut seen = self.seat.run(batch, Manner { has_hung, ..manner })?.seen;
        if let Seen::Red(reds) = &mut seen {
            reds.retain(|red| !self.seat.context.trust.is_flaky(&red.kill.test));
        }
        Ok(seen)
    }

    fn try_batch(&mut self, batch: &Batch) -> Result<()> {
        let binary = &self.seat.binaries[batch.binary];
        let has_several = self.seat.names(batch).nth(1).is_some();
        let stops_at_red = binary.traits.is_divisible && has_several && !self.wants_all();
        match self.run(batch, Manner { stops_at_red, ..Manner::default() })? {
            Seen::Green => Ok(()),
            Seen::Unjudged(why) => {
                self.doubt.get_or_insert(Verdict::inconclusive(InconclusiveCause::Harness, why));
                Ok(())
            }
            Seen::Red(reds) => self.confirm(batch, reds),
            Seen::Cut(red) => {
                let cut = red.test.filter(|_| self.wants_all() && binary.traits.is_divisible);
                self.confirm(batch, vec![red])?;
                // Those before it have not said why they were red, and those after have not run.
                let Some(cut) = cut else { return Ok(()) };
                let tests =
                    batch.tests.clone().unwrap_or_else(|| (0..binary.tests.len()).collect());
                let parts = tests
                    .split(|&test| test == cut)
                    .filter(|part| (1..tests.len()).contains(&part.len()));
                parts
                    .into_iter()
                    .try_for_each(|part| self.try_batch(&Batch::only(batch.binary, part.to_vec())))
            }
        }
    }

    fn confirm(&mut self, batch: &Batch, mut reds: Vec<Red>) -> Result<()> {
        if !self.wants_all() {
            reds.truncate(1);
        }
        let Some(first) = reds.first() else { return Ok(()) };
        if first.is_certain {
            self.kills.extend(reds.into_iter().map(|red| red.kill));
            return Ok(());
        }
        let binary = &self.seat.binaries[batch.binary];
        let named: Option<Vec<usize>> = reds.iter().map(|red| red.test).collect();
        let narrow = named.filter(|_| binary.traits.is_divisible && binary.kind == Kind::Libtest);
        let narrow = narrow.map_or_else(|| batch.clone(), |tests| Batch::only(batch.binary, tests));
        let is_solitary = self.confirms_alone || first.kill.cause == KillCause::Hang;
        let suspects: Vec<TestName> = reds.iter().map(|red| red.kill.test.clone()).collect();
        if self.comes_again(&narrow, &suspects, is_solitary)? {
            return Ok(());
        }
        suspects.iter().for_each(|test| self.seat.context.trust.suspect(test.clone()));
        // It may be red only after another test, and then the whole run is what cargo would say.
        let whole = Batch::whole(batch.binary);
        let in_whole = self.run(&whole, Manner { is_solitary: true, ..Manner::default() })?;
        let in_whole: Vec<_> = in_whole.into_reds().into_iter().map(|red| red.kill.test).collect();
        if !in_whole.is_empty() && self.comes_again(&whole, &in_whole, true)? {
            return Ok(());
        }
        for _ in 0..SECOND_CHANCES {
            if self.comes_again(&narrow, &suspects, true)? {
                return Ok(());
            }
        }
        // A wait that ends when nothing else runs was the machine's doing.
        if first.kill.cause != KillCause::Hang {
            self.doubt_flaky(format!(
                "`{}` was red once with the mutant, and then green",
                suspects[0]
            ));
        }
        Ok(())
    }

    /// Keeps the kills of those `suspects` that are red in the batch, and says if any is.
    fn comes_again(
        &mut self,
        batch: &Batch,
        suspects: &[TestName],
        is_solitary: bool,
    ) -> Result<bool> {
        let reds = self.run(batch, Manner { is_solitary, ..Manner::default() })?.into_reds();
        let again =
            reds.into_iter().map(|red| red.kill).filter(|kill| suspects.contains(&kill.test));
        let again: Vec<_> = again.take(if self.wants_all() { usize::MAX } else { 1 }).collect();
        let has_come = !again.is_empty();
        for kill in again {
            if !self.kills.iter().any(|known| known.test == kill.test) {
                self.kills.push(kill);
            }
        }
        Ok(has_come)
    }
}
