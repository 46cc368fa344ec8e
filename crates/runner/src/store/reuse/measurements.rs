//! What the baseline has measured of a test by itself. It rests on the test, and on the woven text of
//! each function in which the test has hit a slot.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Reuse;
use crate::error::Result;
use crate::judge::{SiteId, Unit};
use crate::store::journal::Journal;
use crate::store::pieces::TestKey;
use crate::store::{RustCut, RustTests, WovenCode, digest};

/// A measurement that can say where its run has been.
pub(crate) trait Traced: Serialize + DeserializeOwned {
    fn sites(&self) -> impl Iterator<Item = SiteId>;
}

pub(crate) struct Measurements<T> {
    /// By the names of the tests, so that a new record takes the place of the old.
    journal: Journal<Record<T>>,
    test_texts: HashMap<Unit, TestKey>,
    code: WovenCode,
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
        code: WovenCode,
    ) -> Result<Measurements<T>> {
        Ok(Measurements {
            journal: self.journal("woven-baseline", &cut.pieces)?,
            test_texts: units.iter().map(|&it| (it, cut.key_of_text(tests, it, None))).collect(),
            code,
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
        Some(digest([test, self.code.digest_at(measured.sites())]))
    }
}
