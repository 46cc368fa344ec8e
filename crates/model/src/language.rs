//! The languages that are audited through the project's own test command.

use crate::verdict::words;

words!(Language {
    Shell = "shell",
    Python = "python",
    TypeScript = "typescript",
    JavaScript = "javascript",
});

impl Language {
    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Shell => &["sh", "bash", "bats"],
            Self::Python => &["py"],
            Self::TypeScript => &["ts", "tsx", "mts", "cts"],
            Self::JavaScript => &["js", "jsx", "mjs", "cjs"],
        }
    }
}

words!(
    /// An edition of Rust.
    Edition {
        E2015 = "2015",
        E2018 = "2018",
        E2021 = "2021",
        E2024 = "2024",
    }
);
