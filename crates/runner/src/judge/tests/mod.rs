//! The judge, with scripts in place of processes.

mod after_an_edit;
mod flaky;
mod limits;
mod plan;
mod set_aside;
mod together;
mod verdict;
mod warm;
