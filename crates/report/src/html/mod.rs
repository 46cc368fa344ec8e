//! One page that needs no network. The report travels as JSON, and the scripts build only what
//! is looked at, from text nodes alone.

mod data;

use redden_model::{Night, Report};

use crate::text::json_line;

const STYLE: &str = include_str!("page.css");
/// One module, in this order: each part uses what the earlier ones define.
const SCRIPT: &str = concat!(
    include_str!("common.js"),
    include_str!("address.js"),
    include_str!("links.js"),
    include_str!("filters.js"),
    include_str!("overview.js"),
    include_str!("evidence.js"),
    include_str!("source.js"),
    include_str!("matrix.js"),
    include_str!("main.js"),
);

/// With the trend of these nights.
pub fn page(report: &Report, nights: &[Night]) -> String {
    let data = json_line(&data::Page::of(report));
    let trend = crate::trend::html(nights);
    format!(include_str!("page.html"), trend = trend, style = STYLE, script = SCRIPT, data = data)
}
