#[cfg_attr(any(), mutants::skip)]
pub mod screen;
pub mod sums;
