//! How many woven verdicts are judged again with plain edits, and what came of it.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recheck {
    /// One build of survivors, and after an edit only once enough mutants are new.
    Survivors,
    /// So many rounds of the verdicts that are new in this run.
    Rounds(usize),
    /// Every verdict, reused ones too.
    All,
}

impl Recheck {
    pub const OFF: Self = Self::Rounds(0);

    /// `None` for as many as it takes.
    pub fn rounds(self) -> Option<usize> {
        match self {
            Self::Survivors => Some(1),
            Self::Rounds(rounds) => Some(rounds),
            Self::All => None,
        }
    }

    /// The most builds that it takes if all verdicts stand. `None` for as many as it takes.
    pub fn builds(self) -> Option<usize> {
        match self {
            Self::Survivors => Some(1),
            _ => self.rounds().map(|rounds| rounds.saturating_mul(2)),
        }
    }
}

impl FromStr for Recheck {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(rounds) => Ok(Self::Rounds(rounds)),
            Err(_) if text.eq_ignore_ascii_case("all") => Ok(Self::All),
            Err(_) => Err("write a number of rounds, 0 for none, or `all`".into()),
        }
    }
}

/// The field `rechecked` of `timings.json`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Rechecked {
    pub survivors: usize,
    pub kills: usize,
    pub overturned: usize,
    pub seconds: f64,
}

impl Rechecked {
    pub fn add(&mut self, other: Self) {
        self.survivors += other.survivors;
        self.kills += other.kills;
        self.overturned += other.overturned;
        self.seconds += other.seconds;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_a_number_or_all() {
        let rounds = |text: &str| text.parse().map(Recheck::rounds);
        assert_eq!(
            ["0", "3", "All"].map(rounds),
            [Ok(Recheck::OFF.rounds()), Ok(Some(3)), Ok(None)]
        );
        assert_eq!(rounds("-1").unwrap_err(), "write a number of rounds, 0 for none, or `all`");
    }

    #[test]
    fn a_round_has_a_build_of_kills_only_if_it_is_asked_for() {
        let asked = [Recheck::Survivors, Recheck::Rounds(3), Recheck::All];
        assert_eq!(asked.map(Recheck::rounds), [Some(1), Some(3), None]);
        assert_eq!(asked.map(Recheck::builds), [Some(1), Some(6), None]);
        assert_eq!(Recheck::Rounds(usize::MAX).builds(), Some(usize::MAX));
    }

    #[test]
    fn counts_add_up() {
        let mut sum = Rechecked { survivors: 3, kills: 4, overturned: 5, seconds: 6.0 };
        sum.add(sum);
        assert_eq!(sum, Rechecked { survivors: 6, kills: 8, overturned: 10, seconds: 12.0 });
    }
}
