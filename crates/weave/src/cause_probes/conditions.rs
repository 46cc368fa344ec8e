//! Edits of conditions and comparisons.

use redden_model::SurvivalCause;
use redden_runtime::layout::{EQUAL, GREATER, JUST_ABOVE, JUST_BELOW, LESS, NO, YES};

use super::{CauseProbes, NO_PROVES, Probe, Site, YES_PROVES, number};
use crate::cause_rule::Reading;
use crate::infection::true_when;
use crate::shape::Position;

/// A condition becomes `true` or `false`.
pub(super) fn forced(site: &Site<'_>) -> Option<CauseProbes> {
    let (shape, Position::Condition) = site.expression()? else { return None };
    let reading = match site.replacement() {
        _ if !site.is_replaced_whole() || shape.binds_names => return None,
        "true" => NO_PROVES,
        "false" => YES_PROVES,
        _ => return None,
    };
    Some(CauseProbes::at(site.index, Probe::Truth, reading).dropping(site.original()))
}

/// `&&` and `||` are swapped, or lose an operand.
pub(super) fn lazy_operands(site: &Site<'_>) -> Option<CauseProbes> {
    let (sign, [left, right]) = site.binary()?;
    let (decisive, other_sign) = match sign {
        "&&" => (NO, "||"),
        "||" => (YES, "&&"),
        _ => return None,
    };
    let probe = |side: Site<'_>, reading| {
        side.expression().filter(|(shape, _)| !shape.binds_names)?;
        Some((side.index, Probe::Truth, reading))
    };
    // Where the left side decides, what the right would have been is not known.
    let of_left = || probe(left, Reading { proves: 0, allows: decisive });
    let of_right = || probe(right, Reading { proves: decisive, allows: 0 });
    let edited = site.edit.mutant.span;
    let whole = site.node.span;
    let probes = match site.replacement() {
        "" if (edited.start, edited.end) == (whole.start, right.node.span.start) => {
            vec![of_left()?]
        }
        "" if (edited.start, edited.end) == (left.node.span.end, whole.end) => vec![of_right()?],
        new if new == other_sign && site.is_operator_replaced() => {
            let is_chain = left.binary().is_some_and(|(inner, _)| inner == "||");
            let regroups = is_chain || site.expression()?.1 == Position::Lazy;
            if regroups {
                return None;
            }
            vec![of_left()?, of_right()?]
        }
        _ => return None,
    };
    Some(CauseProbes { probes, if_silent: SurvivalCause::Unreached }.dropping(site.original()))
}

/// One side of a comparison becomes greater or less by one.
pub(super) fn moved_bound(site: &Site<'_>) -> Option<CauseProbes> {
    if !site.is_replaced_whole() {
        return None;
    }
    let (side, factor) = site.with_sign();
    let parent = site.moved_to(side.node.parent?);
    let (sign, [left, _]) = parent.binary()?;
    let holds_when = true_when(sign)?;
    let moved_by = factor * step(site.original(), site.replacement())?;
    let shift = if left.index == side.index { moved_by } else { -moved_by };
    let holds = |difference: i128| {
        holds_when & [LESS, EQUAL, GREATER][(difference.signum() + 1) as usize] != 0
    };
    let near = [(-1, JUST_BELOW), (0, EQUAL), (1, JUST_ABOVE)].into_iter();
    let telling = near.filter(|&(difference, _)| holds(difference) != holds(difference + shift));
    let reading = Reading { proves: telling.map(|(_, mark)| mark).sum(), allows: 0 };
    let probe = Probe::Comparison(parent.expression()?.0.operator?);
    Some(CauseProbes::at(parent.index, probe, reading))
}

fn step(original: &str, replacement: &str) -> Option<i128> {
    match replacement.trim_matches(['(', ')']).strip_prefix(original) {
        Some(" + 1") => Some(1),
        Some(" - 1") => Some(-1),
        _ => number(replacement)?.checked_sub(number(original)?).filter(|it| it.abs() == 1),
    }
}
