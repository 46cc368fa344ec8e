//! The woven code, by the slots that a run of it hits.

use std::collections::BTreeSet;
use std::ops::Range;

use redden_weave::Weave;

use super::{RustCut, digest};
use crate::judge::SiteId;

#[derive(Clone)]
pub(crate) struct WovenCode {
    /// The slots of each function and a digest of its woven text, in the order of the slots.
    functions: Vec<(Range<u32>, String)>,
    /// A digest of the code that any test may have run, since it leaves no trace.
    shared: String,
}

impl WovenCode {
    pub(crate) fn new(weave: &Weave<'_>, cut: &RustCut<'_>) -> Self {
        let code = weave.code_by_slot();
        let functions = code.functions.into_iter().map(|(slots, texts)| (slots, digest(texts)));
        let mut functions = Vec::from_iter(functions);
        functions.sort_by_key(|(slots, _)| slots.start);
        Self { functions, shared: digest(code.shared.into_iter().chain([&*cut.unrecorded])) }
    }

    /// A digest of all the code that a run which hits these sites may have entered.
    pub(crate) fn digest_at(&self, sites: impl Iterator<Item = SiteId>) -> String {
        let function_with = |SiteId(slot)| {
            let after = self.functions.partition_point(|(slots, _)| slots.start <= slot);
            after.checked_sub(1).filter(|&at| self.functions[at].0.contains(&slot))
        };
        let entered = BTreeSet::from_iter(sites.filter_map(function_with));
        let entered = entered.into_iter().map(|at| &self.functions[at].1);
        digest([&self.shared].into_iter().chain(entered))
    }
}
