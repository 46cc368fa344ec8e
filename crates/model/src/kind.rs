//! Kinds of tests. A report does not store them, so they are derived, and only here.

use camino::Utf8Path;

use crate::TestName;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestKind {
    /// A unit test or an integration test.
    Function,
    Doctest,
    /// A test of a `[[suite]]`, whose target is its file, or else the settings file.
    Suite,
}

impl TestKind {
    /// Without its target, a suite's test passes for a function.
    pub fn of(name: &TestName, target: Option<&Utf8Path>) -> Self {
        if target.and_then(Utf8Path::extension).is_some_and(|it| it != "rs") {
            Self::Suite
        } else if name.as_str().contains("(line ") {
            // rustdoc names one like `src/a.rs - f (line 3)`.
            Self::Doctest
        } else {
            Self::Function
        }
    }
}
