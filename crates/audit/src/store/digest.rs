//! Short digests that are the same on every machine.

use redden_model::MutantId;

pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    MutantId::from_parts(parts).to_string()
}
