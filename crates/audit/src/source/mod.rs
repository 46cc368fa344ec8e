//! The project's code as the gates see it, whatever its language.

pub(crate) mod code;
pub(crate) mod edited;
pub(crate) mod identity;
pub(crate) mod markers;
pub(crate) mod reach;
pub(crate) mod suite_tests;
pub(crate) mod symbol;
