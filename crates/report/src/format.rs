//! The formats, by name.

use std::fmt;
use std::str::FromStr;

use redden_model::Report;

use crate::{Listing, github, html, junit, markdown, sarif, stryker, terminal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Every survivor and finding, with colour escapes.
    Terminal,
    Json,
    Html,
    Markdown,
    Github,
    Sarif,
    Junit,
    Stryker,
}

impl Format {
    pub const ALL: &[Self] = &[
        Self::Terminal,
        Self::Json,
        Self::Html,
        Self::Markdown,
        Self::Github,
        Self::Sarif,
        Self::Junit,
        Self::Stryker,
    ];

    /// The name that `--format` takes.
    pub fn word(self) -> &'static str {
        match self {
            Self::Terminal => "terminal",
            Self::Json => "json",
            Self::Html => "html",
            Self::Markdown => "markdown",
            Self::Github => "github",
            Self::Sarif => "sarif",
            Self::Junit => "junit",
            Self::Stryker => "stryker",
        }
    }
}

pub fn render(report: &Report, format: Format) -> String {
    render_listing(report, format, &Listing::default())
}

/// `listing` narrows the terminal, Markdown and GitHub formats. The others hold every mutant.
pub fn render_listing(report: &Report, format: Format, listing: &Listing) -> String {
    match format {
        Format::Terminal => terminal::whole_report(report, listing).to_string(),
        Format::Json => report.to_json(),
        Format::Html => html::render(report),
        Format::Markdown => markdown::render(report, listing),
        Format::Github => github::render(report, listing),
        Format::Sarif => sarif::render(report),
        Format::Junit => junit::render(report),
        Format::Stryker => stryker::render(report),
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no format `{0}`; choose one of {words}", words = words())]
pub struct UnknownFormat(String);

fn words() -> String {
    let words: Vec<_> = Format::ALL.iter().map(|format| format.word()).collect();
    words.join(", ")
}

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(word: &str) -> Result<Self, UnknownFormat> {
        let mut all = Self::ALL.iter().copied();
        all.find(|format| format.word().eq_ignore_ascii_case(word))
            .ok_or_else(|| UnknownFormat(word.to_owned()))
    }
}
