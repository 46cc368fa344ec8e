//! The commands that are no gate.

pub(crate) mod accept;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod merge;
pub(crate) mod ratchet;
pub(crate) mod replay;
pub(crate) mod replay_all;
pub(crate) mod run;
pub(crate) mod settle;
