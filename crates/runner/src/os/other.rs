//! Systems on which only the clock limits a test, and nothing confines it.

use camino::Utf8PathBuf;

use super::{Access, Usage};

pub(crate) fn adopt_orphans() {}

pub(crate) fn end_descendants() {}

/// All time counts as time asleep.
pub(crate) fn usage() -> Usage {
    Usage { is_asleep: true, ..Usage::default() }
}

pub(crate) fn confine_thread(_: &[Utf8PathBuf]) -> bool {
    false
}

pub(crate) fn fix_addresses() {}

pub(crate) struct Watch;

impl Watch {
    pub(crate) fn new(_: Vec<Utf8PathBuf>, _: Access) -> Option<Self> {
        None
    }

    pub(crate) fn renew(&mut self, _: &[Utf8PathBuf]) -> bool {
        false
    }

    pub(crate) fn touched(&self) -> Option<Vec<Utf8PathBuf>> {
        None
    }
}
