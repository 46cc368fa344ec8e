//! Hands a report to the renderer of its format.

use redden_model::{Format, Report};

use crate::{Listing, badge, entries, github, html, junit, markdown, sarif, stryker, terminal};

pub fn render(report: &Report, format: Format) -> String {
    render_listing(report, format, &Listing::default())
}

/// `listing` narrows the terminal, short, Markdown and GitHub formats. The others hold every mutant.
pub fn render_listing(report: &Report, format: Format, listing: &Listing) -> String {
    match format {
        Format::Terminal => terminal::whole_report(report, listing).to_string(),
        Format::Short => entries::render_short(report, listing),
        Format::Json => report.to_json(),
        Format::Html => html::page(report, report.standing.as_ref().map_or(&[], |it| &it.nights)),
        Format::Badge => badge::render(report),
        Format::Markdown => markdown::render(report, listing),
        Format::Github => github::render(report, listing),
        Format::Sarif => sarif::render(report),
        Format::Junit => junit::render(report),
        Format::Stryker => stryker::render(report),
    }
}
