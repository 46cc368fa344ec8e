//! How the tests of a report were built and run, so that a later command can do the same.

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::TestTool;

/// The settings and flags that say which `cargo test` a verdict is of.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct BuildSettings {
    /// Where cargo starts, from the project's root.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "String")]
    pub folder: Utf8PathBuf,
    /// The selected packages, without the members that depend on them.
    #[serde(skip_serializing_if = "is_default")]
    pub packages: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub features: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub all_features: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub no_default_features: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub profile: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub cargo_args: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub test_args: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub test_packages: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub test_tool: TestTool,
    #[serde(skip_serializing_if = "is_default")]
    pub limits: UserLimits,
}

/// The limits that the user has set on a run of tests, in milliseconds and bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct UserLimits {
    pub timeout: Option<u64>,
    pub min_timeout: Option<u64>,
    pub memory_limit: Option<u64>,
    pub write_limit: Option<u64>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl BuildSettings {
    /// Whether both build the same code and run the same tests, whatever their limits.
    pub fn has_same_tests(&self, other: &Self) -> bool {
        *self == Self { limits: self.limits, ..other.clone() }
    }
}
