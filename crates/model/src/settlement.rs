//! What `settle` has found out about survivors. A report keeps it in its `tables`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{MutantId, Report, Table};

const COLUMNS: [&str; 7] = ["id", "outcome", "test", "code", "original", "mutant", "reason"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum Settlement {
    Witness {
        /// Its name in `witnesses.patch`, as in `tests/witnesses.rs::parses`.
        test: String,
        /// Any statements, a line each, and then the expression whose results differ.
        code: String,
        original: String,
        mutant: String,
    },
    SameCode {
        /// The target, features and compiler for which it holds.
        scope: String,
    },
    /// Neither was found, which shows nothing.
    Open { reason: String },
}

impl Settlement {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Witness { .. } => "witness",
            Self::SameCode { .. } => "same-code",
            Self::Open { .. } => "open",
        }
    }

    pub fn table<'a>(all: impl IntoIterator<Item = (&'a MutantId, &'a Self)>) -> Table {
        let row = |(id, settlement): (&MutantId, &Self)| {
            let evidence = match settlement {
                Self::Witness { test, code, original, mutant } => {
                    [test, code, original, mutant, ""]
                }
                Self::SameCode { scope: why } | Self::Open { reason: why } => ["", "", "", "", why],
            };
            [id.as_str(), settlement.word()].into_iter().chain(evidence).map(String::from).collect()
        };
        Table {
            title: Table::SETTLED.into(),
            columns: COLUMNS.map(String::from).into(),
            rows: all.into_iter().map(row).collect(),
        }
    }

    fn of_row(row: &[String]) -> Option<Self> {
        let [_, outcome, test, code, original, mutant, reason] =
            <[String; 7]>::try_from(row.to_vec()).ok()?;
        match outcome.as_str() {
            "witness" => Some(Self::Witness { test, code, original, mutant }),
            "same-code" => Some(Self::SameCode { scope: reason }),
            "open" => Some(Self::Open { reason }),
            _ => None,
        }
    }
}

impl Report {
    /// For each mutant that `settle` has tried and that still survives.
    pub fn settlements(&self) -> BTreeMap<&MutantId, Settlement> {
        let rows = self.table(Table::SETTLED).into_iter().flat_map(|table| &table.rows);
        let rows = BTreeMap::from_iter(rows.filter_map(|row| Some((row.first()?.as_str(), row))));
        let survivors = self.mutants.iter().filter(|it| it.judgement.verdict.is_survivor());
        let ids = survivors.map(|it| &it.mutant.id);
        ids.filter_map(|id| Some((id, Settlement::of_row(rows.get(id.as_str())?)?))).collect()
    }
}
