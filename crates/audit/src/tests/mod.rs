//! Each command on a project in memory, with scripted verdicts in place of cargo.

mod accept;
mod cases;
mod inspect;
mod open;
mod replay;
mod run;
mod script;
mod shards;
mod spec;
mod stage;
mod verify;
mod verify_scope;
mod weak_tests;
