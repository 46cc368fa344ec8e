//! A project, as cargo and rustc see it.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use redden_model::Finding;
use redden_syntax::{Edition, Outline};

#[derive(Debug, Clone)]
pub struct Project {
    /// The workspace's root. Every other path here is relative to it, with `/` between folders.
    pub root: Utf8PathBuf,
    /// The folder whose build cache is used: `root`, unless this is a checkout of another revision.
    pub origin: Utf8PathBuf,
    /// The workspace's members; none in a project without a `Cargo.toml`.
    pub packages: Vec<Package>,
    /// Every Rust file of every member's targets, whether or not its cfg is on.
    pub sources: BTreeMap<Utf8PathBuf, Source>,
    /// One for each file that cannot be read or parsed.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub folder: Utf8PathBuf,
    pub targets: Vec<Target>,
    /// The members whose tests can run this package's code, itself included.
    pub tested_by: Vec<String>,
    /// It is a proc macro, or a member's proc macro or build script depends on it.
    pub runs_at_build_time: bool,
}

#[derive(Debug, Clone)]
pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    pub root_file: Utf8PathBuf,
    /// False under `harness = false`.
    pub harness: bool,
    pub doctest: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetKind {
    Lib,
    ProcMacro,
    Bin,
    Test,
    Example,
    Bench,
    BuildScript,
}

#[derive(Debug, Clone)]
pub struct Source {
    /// As it is on disk, with any byte-order mark and CRLF.
    pub text: String,
    pub package: String,
    pub edition: Edition,
    pub role: Role,
    /// Empty if the file does not parse.
    pub outline: Outline,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Part of a library or a binary: the only kind that is mutated.
    Product,
    /// Only part of tests, examples and benches, or of a test-only module.
    Test,
    /// Only part of a build script.
    BuildScript,
    /// It does not parse, so nothing in it is mutated.
    Unparsed,
}
