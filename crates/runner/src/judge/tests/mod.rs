//! The judge, with scripts in place of processes.

mod flaky;
mod limits;
mod plan;
mod together;
mod verdict;
