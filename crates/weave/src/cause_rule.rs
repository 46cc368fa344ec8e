//! Why a mutant would survive, judging by what its cause probes have recorded in the baseline.

use redden_model::SurvivalCause;
use redden_runtime::layout::UNKNOWN;

/// What the marks of one probe say about one mutant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reading {
    /// With one of these, the mutant's value has differed.
    pub(crate) proves: u16,
    /// With one of these, it may have.
    pub(crate) allows: u16,
}

/// It gives only a survivor's cause, and the order of tests. An edit can also drop a side effect
/// that no probe sees, so every test that reaches the mutant is run all the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CauseRule {
    /// By slot. With none, the value differs whenever the site is reached.
    pub(crate) readings: [Option<(u32, Reading)>; 2],
    /// The cause if the site is reached and none of the probes is.
    pub(crate) if_silent: SurvivalCause,
}

impl CauseRule {
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.readings.into_iter().flatten().map(|(slot, _)| slot)
    }

    /// For a site that is reached. `marks` gives all that the tests have left in a slot.
    pub fn cause(&self, marks: impl Fn(u32) -> u16) -> SurvivalCause {
        let seen = self.readings.into_iter().flatten().map(|(slot, it)| (marks(slot), it));
        let seen = Vec::from_iter(seen);
        if seen.is_empty() || seen.iter().any(|(marks, it)| marks & it.proves != 0) {
            SurvivalCause::Unnoticed
        } else if seen.iter().any(|(marks, it)| marks & (it.allows | UNKNOWN) != 0) {
            SurvivalCause::Reached
        } else if seen.iter().all(|&(marks, _)| marks == 0) {
            self.if_silent
        } else {
            SurvivalCause::Uninfected
        }
    }
}

#[cfg(test)]
mod tests {
    use redden_runtime::layout::{NO, YES};

    use super::*;

    #[test]
    fn proof_outweighs_doubt_and_doubt_outweighs_the_rest() {
        let readings = [
            Some((0, Reading { proves: 0, allows: NO })),
            Some((1, Reading { proves: NO, allows: 0 })),
        ];
        let rule = CauseRule { readings, if_silent: SurvivalCause::Unreached };
        let cause = |marks: [u16; 2]| rule.cause(|slot| marks[slot as usize]).word();
        assert_eq!(
            [[NO, NO], [NO, YES], [YES, UNKNOWN], [YES, YES], [YES, 0], [0, 0]].map(cause),
            ["unnoticed", "reached", "reached", "uninfected", "uninfected", "unreached"]
        );
        assert_eq!(Vec::from_iter(rule.slots()), [0, 1]);
        let certain = CauseRule { readings: [None; 2], ..rule };
        assert_eq!(certain.cause(|_| 0), SurvivalCause::Unnoticed);
    }
}
