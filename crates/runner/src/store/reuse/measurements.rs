//! What the baseline has measured of a test by itself. It rests on the test, and on the woven text of
//! each function in which the test has hit a slot.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use redden_weave::CodeBySlot;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Reuse;
use crate::error::Result;
use crate::judge::{SiteId, Unit};
use crate::store::journal::Journal;
use crate::store::pieces::TestKey;
use crate::store::{RustCut, RustTests, digest};

/// A measurement that can say where its run has been.
pub(crate) trait Traced: Serialize + DeserializeOwned {
    fn sites(&self) -> impl Iterator<Item = SiteId>;
}

pub(crate) struct Measurements<T> {
    /// By the names of the tests, so that a new record takes the place of the old.
    journal: Journal<Record<T>>,
    test_texts: HashMap<Unit, TestKey>,
    /// The slots of each function and a digest of its woven text, in the order of the slots.
    functions: Vec<(Range<u32>, String)>,
    /// A digest of the woven code that any test may have run.
    shared: String,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    rests_on: String,
    measured: T,
}

impl Reuse<'_> {
    pub(crate) fn measurements<T: Traced>(
        &self,
        cut: &RustCut<'_>,
        tests: &RustTests<'_>,
        units: &[Unit],
        code: CodeBySlot<'_>,
    ) -> Result<Measurements<T>> {
        let functions = code.functions.into_iter().map(|(slots, texts)| (slots, digest(texts)));
        let mut functions = Vec::from_iter(functions);
        functions.sort_by_key(|(slots, _)| slots.start);
        Ok(Measurements {
            journal: self.journal("woven-baseline", &cut.pieces)?,
            test_texts: units.iter().map(|&it| (it, cut.key_of_text(tests, it, None))).collect(),
            functions,
            shared: digest(code.shared),
        })
    }
}

impl<T: Traced> Measurements<T> {
    pub(crate) fn recall(&self, name: &str, unit: Unit) -> Option<&T> {
        let Record { rests_on, measured } = self.journal.get(name)?;
        (self.digest_of(unit, measured)? == *rests_on).then_some(measured)
    }

    pub(crate) fn remember(&self, name: &str, unit: Unit, measured: T) -> Result<()> {
        if let Some(rests_on) = self.digest_of(unit, &measured) {
            self.journal.put(name, &Record { rests_on, measured })?;
        }
        Ok(())
    }

    /// Of today's code at the places where the run has been.
    fn digest_of(&self, unit: Unit, measured: &T) -> Option<String> {
        let test = self.test_texts.get(&unit)?.to_string();
        let function_with = |SiteId(slot)| {
            let after = self.functions.partition_point(|(slots, _)| slots.start <= slot);
            after.checked_sub(1).filter(|&at| self.functions[at].0.contains(&slot))
        };
        let entered = BTreeSet::from_iter(measured.sites().filter_map(function_with));
        let entered = entered.into_iter().map(|at| &self.functions[at].1);
        Some(digest([&test, &self.shared].into_iter().chain(entered)))
    }
}
