//! One edit of one file.

use std::fmt;
use std::ops::RangeInclusive;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Span;

/// Names a mutant across runs. Users store ids, so the hash never changes.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct MutantId(pub(crate) String);

impl MutantId {
    /// Hashes the parts that identify an edit into 16 hexadecimal digits.
    pub fn from_parts<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(part.as_bytes()).update(&[0xff]);
        }
        Self(hasher.finalize().to_hex()[..16].to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for MutantId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One text edit. Its verdict is what the tests say with that edit applied.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mutant {
    pub id: MutantId,
    /// For example `src/a.rs:8:7: replace > with >= in confirm`.
    pub name: String,
    pub mutator: String,
    /// Relative to the project's root, with `/` between folders.
    #[schemars(with = "String")]
    pub file: Utf8PathBuf,
    /// The path of the enclosing item, such as `Show::confirm`; empty outside any.
    pub function: String,
    pub line: usize,
    pub column: usize,
    #[serde(flatten)]
    pub span: Span,
    pub original: String,
    pub replacement: String,
}

impl Mutant {
    /// The name of the mutator that replaces a function's whole body.
    pub const BODY: &str = "body";

    pub fn replaces_body(&self) -> bool {
        self.mutator == Self::BODY
    }

    pub fn lines(&self) -> RangeInclusive<usize> {
        self.line..=self.line + self.original.matches('\n').count()
    }

    /// The text of the mutant's file with the edit applied.
    pub fn apply(&self, source: &str) -> String {
        let before = &source[..self.span.start];
        let after = &source[self.span.end..];
        [before, &self.replacement, after].concat()
    }
}
