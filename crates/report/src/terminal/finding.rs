//! A finding, for a terminal.

use redden_model::{Finding, Severity};

use super::{BAD, BOLD, DIM, DOUBTFUL};
use crate::text::one_line;

pub(super) fn render(finding: &Finding) -> String {
    let severity = finding.severity;
    let style = match severity {
        Severity::Blocker => BAD,
        Severity::Major => DOUBTFUL,
        Severity::Minor => BOLD,
    };
    let rule = one_line(&finding.rule);
    let reference = one_line(&finding.reference);
    let mut text = format!("{style}{severity}[{rule}]{style:#}{BOLD}: {reference}{BOLD:#}\n");
    for (label, value) in [
        ("-->", &finding.location),
        ("  =", &finding.message),
        ("  = impact:", &finding.impact),
        ("  = remedy:", &finding.remedy),
    ] {
        if !value.is_empty() {
            text += &format!(" {DIM}{label}{DIM:#} {}\n", one_line(value));
        }
    }
    text
}
