//! A private copy of a project, kept from run to run.

pub struct Mirror;

#[derive(Debug, thiserror::Error)]
pub enum MirrorError {}
