//! Edits that make an arm of a `match` take fewer values.

use redden_model::{Span, SurvivalCause};
use redden_runtime::layout::YES;
use redden_syntax::span;
use syn::visit::{self, Visit};
use syn::{Pat, RangeLimits};

use super::{CauseProbes, Probe, Site, YES_PROVES};
use crate::cause_rule::Reading;
use crate::flatten::flatten;
use crate::tree::Kind;

/// The probe is one more arm, which matches just the values that the edit takes away.
pub(super) fn narrowed(site: &Site<'_>) -> Option<CauseProbes> {
    let parent = site.moved_to(site.node.parent?);
    if !matches!(site.node.kind, Kind::Arm(_) | Kind::Closed) || !parent.text().starts_with("match")
    {
        return None;
    }
    let arm: syn::Arm = site.parse()?;
    let edit = site.edit.mutant.span;
    let start = site.node.span.start;
    let mut lost =
        Lost { edit: Span::new(edit.start - start, edit.end - start), ..Lost::default() };
    let if_silent = match site.replacement() {
        "" if site.is_deleted() => SurvivalCause::Unreached,
        "" | ".." => {
            lost.visit_pat(&arm.pat);
            lost.if_silent?
        }
        _ => return None,
    };
    let whole = span(&arm.pat);
    let mut pattern = site.text()[..whole.end].to_owned();
    lost.cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
    for cut in lost.cuts {
        pattern.replace_range(cut.range(), "");
    }
    let probe = Probe::Matches(flatten(&format!("{}\n", &pattern[whole.start..])).text);
    let reading = if arm.guard.is_some() { Reading { proves: 0, allows: YES } } else { YES_PROVES };
    Some(CauseProbes::at(site.index, probe, reading).if_silent(if_silent))
}

/// Cuts a pattern down to the alternative that the edit drops, or the end that it takes off a range.
#[derive(Default)]
struct Lost {
    edit: Span,
    cuts: Vec<Span>,
    /// `None` until the edit is found.
    if_silent: Option<SurvivalCause>,
}

impl Lost {
    fn keep_only(&mut self, kept: Span, whole: Span) {
        self.cuts.extend([Span::new(whole.start, kept.start), Span::new(kept.end, whole.end)]);
    }
}

impl Visit<'_> for Lost {
    fn visit_pat(&mut self, pattern: &Pat) {
        let whole = span(pattern);
        match pattern {
            _ if !whole.contains(self.edit) => {}
            Pat::Or(choice) => {
                let cases = Vec::from_iter(choice.cases.iter().map(|it| (it, span(it))));
                if let Some(&(case, at)) = cases.iter().find(|(_, at)| at.contains(self.edit)) {
                    self.keep_only(at, whole);
                    self.visit_pat(case);
                } else if let [&(_, at)] =
                    Vec::from_iter(cases.iter().filter(|(_, at)| self.edit.contains(*at)))[..]
                {
                    self.keep_only(at, whole);
                    self.if_silent = Some(SurvivalCause::Unreached);
                }
            }
            Pat::Range(range) if span(&range.limits) == self.edit => {
                if let (RangeLimits::Closed(_), Some(end)) = (&range.limits, &range.end) {
                    self.keep_only(span(end), whole);
                    self.if_silent = Some(SurvivalCause::Uninfected);
                }
            }
            _ => visit::visit_pat(self, pattern),
        }
    }
}
