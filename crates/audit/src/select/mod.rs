//! Which mutants are judged, and in what order.

pub(crate) mod bound;
pub(crate) mod discover;
pub(crate) mod filter;
pub(crate) mod in_diff;
pub(crate) mod order;
pub(crate) mod sample;
pub(crate) mod shard;
pub(crate) mod unmutated;
pub(crate) mod ways_in;
