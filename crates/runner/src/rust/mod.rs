//! Builds Rust with cargo, and runs its test binaries as cargo would.

mod artifact_sizes;
mod baseline;
mod build_effects;
mod cargo;
mod check;
mod compilation;
mod compiled;
mod compiler_inputs;
mod config;
mod dependencies;
mod diagnostics;
mod evidence;
pub(crate) mod libtest;
mod line_map;
mod merged_doctests;
mod nextest;
mod nextest_config;
mod packages;
mod reissue;
mod runtime;
mod seeds;
pub(crate) mod shim;
mod side_by_side;
mod slow_constant;
mod test_binary;
mod test_runner;
mod test_tool;
mod toolchain;
mod tracked_callers;
mod unit_graph;

pub(crate) use self::baseline::{Measured, measure_whole, refusal};
pub use self::build_effects::BuildEffects;
pub(crate) use self::cargo::{Build, BuildResult, Cargo, Failure, in_project, is_killed};
pub(crate) use self::check::Checks;
pub(crate) use self::compiled::Compiled;
pub use self::compiled::FOR_ANOTHER_TARGET;
pub use self::compiler_inputs::CompilerInputs;
pub(crate) use self::line_map::LineMap;
pub(crate) use self::merged_doctests::{Merging, name_of_merged};
pub use self::nextest::split_nextest_args;
pub(crate) use self::packages::Packages;
pub(crate) use self::reissue::{as_optimised_code, as_rustdoc, compiles};
pub(crate) use self::runtime::Runtime;
pub use self::shim::serve_if_helper;
pub(crate) use self::side_by_side::note_on_no_side_by_side;
pub(crate) use self::test_binary::{
    BinaryFacts, Harness, ListedTest, TestBinary, doctest_filter, tell_names_apart, test_list,
    tests_of,
};
pub(crate) use self::test_runner::RustTestRunner;
pub(crate) use self::test_tool::{list_binaries, unlisted_binaries};
pub(crate) use self::toolchain::Toolchain;
