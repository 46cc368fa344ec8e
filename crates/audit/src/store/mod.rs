//! The files that outlive a run: the results, and the accepted survivors.

pub(crate) mod accepted;
pub(crate) mod digest;
pub(crate) mod lapse;
pub(crate) mod ownership;
pub(crate) mod results;
pub(crate) mod standing;
