//! What a report says about the audited code itself, which no verdict changes.

use camino::Utf8PathBuf;

/// A function, or an item inside a macro, that got no mutant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnmutatedCode {
    pub file: Utf8PathBuf,
    pub line: usize,
    pub item: String,
    pub reason: String,
}

/// How a test can get to one item that has mutants.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ItemAccess {
    /// Where the item's name starts.
    pub place: BytePlace,
    /// The item as a test would write it.
    pub label: String,
    pub way_in: WayIn,
    /// Every use of the item if all are known, and otherwise none.
    pub uses: Vec<BytePlace>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BytePlace {
    pub file: Utf8PathBuf,
    pub offset: usize,
}

/// What a test does to have an item run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WayIn {
    /// It names the item itself, as this.
    Direct(String),
    /// It calls the nearest public function that leads there.
    Through(String),
    /// It uses a trait of a public type, by an operator or a macro as often as by a name.
    Trait {
        name: String,
        on_type: String,
    },
    Program,
    /// No code names the item.
    Unused,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PackageVersion {
    pub name: String,
    pub version: String,
}
