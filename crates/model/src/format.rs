//! The formats in which a report is printed.

use std::str::FromStr;

use crate::verdict::words;

words!(Format {
    /// Every survivor and finding, with colour escapes.
    Terminal = "terminal",
    /// A line for each entry, as compilers print them.
    Short = "short",
    Json = "json",
    Html = "html",
    Markdown = "markdown",
    Github = "github",
    Sarif = "sarif",
    Junit = "junit",
    Stryker = "stryker",
    /// An SVG image of the score.
    Badge = "badge",
});

impl FromStr for Format {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let words = Self::ALL.map(Self::word).join(", ");
        let found = Self::ALL.into_iter().find(|it| it.word().eq_ignore_ascii_case(word));
        found.ok_or_else(|| format!("there is no format `{word}`; choose one of {words}"))
    }
}
