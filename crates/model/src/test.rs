//! A test of the baseline, and its kind.

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::TestName;
use crate::verdict::words;

words!(TestKind {
    /// A unit test or an integration test.
    Function = "function",
    Doctest = "doctest",
    /// A test of a `[[suite]]`, whose target is its file, or else the settings file.
    Suite = "suite",
});

/// A test that ran in the baseline.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(from = "StoredTest", into = "StoredTest")]
pub struct Test {
    pub name: TestName,
    /// The root file of the test's target, such as `tests/jobs.rs`.
    pub target: Utf8PathBuf,
    pub kind: TestKind,
}

/// A test that ran in the baseline.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Test")]
struct StoredTest {
    name: TestName,
    /// The root file of the test's target, such as `tests/jobs.rs`.
    #[schemars(with = "String")]
    target: Utf8PathBuf,
    /// Where it is absent, a target that is no Rust file means `suite`, a name that holds `(line `
    /// means `doctest`, and any other test is a `function`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kind: Option<TestKind>,
}

impl StoredTest {
    fn implied_kind(&self) -> TestKind {
        if self.target.extension().is_some_and(|it| it != "rs") {
            TestKind::Suite
        } else if self.name.as_str().contains("(line ") {
            // rustdoc names one like `src/a.rs - f (line 3)`.
            TestKind::Doctest
        } else {
            TestKind::Function
        }
    }
}

impl From<StoredTest> for Test {
    fn from(stored: StoredTest) -> Self {
        let kind = stored.kind.unwrap_or(stored.implied_kind());
        Self { name: stored.name, target: stored.target, kind }
    }
}

impl From<Test> for StoredTest {
    fn from(Test { name, target, kind }: Test) -> Self {
        let mut stored = Self { name, target, kind: None };
        if stored.implied_kind() != kind {
            stored.kind = Some(kind);
        }
        stored
    }
}
