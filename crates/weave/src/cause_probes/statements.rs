//! Edits that delete, swap or cut short a statement.

use redden_model::{Span, SurvivalCause};
use redden_runtime::layout::YES;
use redden_syntax::{expr_span, parse_fragment, span};
use syn::{Expr, Stmt};

use super::{CauseProbes, Probe, Site, YES_PROVES, is_variable, number};
use crate::cause_rule::Reading;
use crate::tree::{Kind, loop_body};
use crate::words::words;

const YES_ALLOWS: Reading = Reading { proves: 0, allows: YES };
const CHECKING_MACROS: [&str; 4] = ["assert", "assert_eq", "assert_ne", "ensure"];

/// An `if` with no `else` is deleted.
pub(super) fn deleted_branch(site: &Site<'_>) -> Option<CauseProbes> {
    if !site.is_deleted() || words(site.text()).next() != Some("if") {
        return None;
    }
    entered(site, YES_PROVES)
}

/// Two of those trade places, which changes nothing unless the first is ever entered.
pub(super) fn swapped_branches(site: &Site<'_>) -> Option<CauseProbes> {
    if words(site.original()).next() != Some("if") || site.replacement().is_empty() {
        return None;
    }
    let start = site.edit.mutant.span.start;
    let first = site.moved_to(site.tree.holder(Span::new(start, start + 1))?);
    let second = site.original().strip_prefix(first.text())?.trim();
    let is_swap = site.replacement().ends_with(first.text())
        && second.ends_with('}')
        && site.replacement().len() == site.original().len();
    if is_swap { entered(&first, YES_ALLOWS) } else { None }
}

fn entered(branch: &Site<'_>, reading: Reading) -> Option<CauseProbes> {
    let text = branch.text().trim_end_matches(';');
    let parsed: syn::ExprIf = parse_fragment(text, branch.edit.edition).ok()?;
    let inside =
        branch.node.span.start + parsed.then_branch.brace_token.span.open().byte_range().end;
    let probes = CauseProbes::at(branch.index, Probe::Entered(inside), reading);
    let condition = &branch.edit.text[branch.node.span.start..inside];
    (parsed.else_branch.is_none())
        .then(|| probes.if_silent(SurvivalCause::Uninfected).dropping(condition))
}

/// An `assert!` or its kin is deleted.
pub(super) fn deleted_check(site: &Site<'_>) -> Option<CauseProbes> {
    let name = site.text().split_once('!')?.0.rsplit("::").next()?;
    let is_check = CHECKING_MACROS.contains(&name) && site.text().ends_with(';');
    (site.is_deleted() && matches!(site.node.kind, Kind::Statement) && is_check)
        .then(|| CauseProbes::at(site.index, Probe::LeftEarly, YES_PROVES).dropping(site.text()))
}

/// An assignment is deleted, or `+=` and `-=` are swapped.
pub(super) fn assignment(site: &Site<'_>) -> Option<CauseProbes> {
    if site.is_operator_replaced() && ["+=", "-="].contains(&site.replacement()) {
        return added(site);
    }
    if !site.is_deleted() || !matches!(site.node.kind, Kind::Statement) {
        return None;
    }
    let Stmt::Expr(expression, Some(_)) = site.parse()? else { return None };
    let Expr::Assign(assignment) = expression else { return added(&site.moved_to(site.index + 1)) };
    let place = &site.text()[span(&assignment.left).range()];
    let value = &site.text()[expr_span(&assignment.right).range()];
    let is_variant = match &*assignment.right {
        _ if number(value).is_some() => Some(false),
        Expr::Path(_) if is_variant(value) => Some(true),
        Expr::Path(_) if is_parameter(site, value) => None,
        _ => return None,
    };
    let probe = Probe::Changes { place: site.borrow(place)?, value: value.into(), is_variant };
    Some(CauseProbes::at(site.index, probe, YES_PROVES))
}

/// It matters whenever what is added or taken away is not zero.
fn added(sum: &Site<'_>) -> Option<CauseProbes> {
    let ("+=" | "-=", [_, amount]) = sum.binary()? else { return None };
    match number(amount.text()) {
        Some(0) => None,
        Some(_) => Some(CauseProbes::certain()),
        // A reference may be coerced, which a probe would stand in the way of.
        None if amount.text().starts_with('&') => None,
        None => Some(CauseProbes::at(amount.index, Probe::DiffersFrom(0), YES_PROVES)),
    }
}

/// Such as `None` or `Mode::Off`, and not `Mode::DEFAULT`.
fn is_variant(path: &str) -> bool {
    let name = path.rsplit("::").next().unwrap_or(path);
    name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && !path.contains('\n')
}

/// Another variable may hold a borrow of the very place that it is assigned to.
fn is_parameter(site: &Site<'_>, name: &str) -> bool {
    is_variable(name) && site.signature().is_some_and(|it| words(it).any(|word| word == name))
}

/// Something is put at the end of a loop's body, so that it leaves after one turn.
pub(super) fn shortened_loop(site: &Site<'_>) -> Option<CauseProbes> {
    let is_at_end = site.original() == "}" && site.edit.mutant.span.end == site.node.span.end;
    let leaves = matches!(words(site.replacement()).next()?, "break" | "return" | "panic");
    if !is_at_end || !leaves || site.expression().is_none() {
        return None;
    }
    let body = loop_body(&site.parse()?)?.brace_token.span.open().byte_range().end;
    let skips_end = words(site.text()).any(|word| word == "continue");
    let probe = Probe::SecondTurn(site.node.span.start + body);
    Some(CauseProbes::at(site.index, probe, if skips_end { YES_ALLOWS } else { YES_PROVES }))
}
