//! Edits that replace one value with another.

use redden_model::SurvivalCause;
use redden_runtime::layout::{ANYWHERE, AT_END, AT_START, NO, YES};
use redden_syntax::expr_span;
use syn::{Expr, ExprLit, ExprMethodCall, Lit};

use super::{CauseProbes, Probe, Site, YES_PROVES, number};
use crate::cause_rule::Reading;
use crate::placing::replaces_body;
use crate::words::words;

/// A function's body becomes a number or a boolean.
pub(super) fn replaced_body(site: &Site<'_>) -> Option<CauseProbes> {
    if !replaces_body(site.edit, site.owner) {
        return None;
    }
    let value = number(site.replacement())?;
    let body = site.tree.ancestors(site.index).last()?;
    let inside = |&at: &usize| site.tree.nodes[at].span.start < site.tree.nodes[body].span.end;
    let nodes = (body + 1..site.tree.nodes.len()).take_while(inside);
    let last = nodes.filter(|&at| site.tree.nodes[at].parent == Some(body)).last()?;
    let tail = site.tree.nodes.get(last + 1)?;
    if tail.span != site.tree.nodes[last].span {
        return None;
    }
    let probe = Probe::DiffersFrom(value);
    Some(
        match words(site.original()).any(|word| word == "return") {
            true => CauseProbes::at(last + 1, probe, Reading { proves: YES, allows: NO }),
            false => CauseProbes::at(last + 1, probe, YES_PROVES),
        }
        .if_silent(SurvivalCause::Reached)
        .dropping(site.original())
        .dropping(site.signature()?.split("->").next()?),
    )
}

/// One literal becomes another, where no operator can hide that, or `Some` becomes `None`.
pub(super) fn certain(site: &Site<'_>) -> Option<CauseProbes> {
    if site.expression().is_none() || !site.is_replaced_whole() {
        return None;
    }
    let is_literal = |text: &str| text.starts_with(['"', '\'']) || number(text).is_some();
    let is_other_literal = is_literal(site.original())
        && is_literal(site.replacement())
        && syn::parse_str::<Lit>(site.original()).is_ok();
    let parent = site.with_sign().0.node.parent;
    let sign = parent.and_then(|it| site.moved_to(it).binary()).map(|(sign, _)| sign);
    let is_passed_on = sign.is_none_or(|it| ["+", "-", "^", "+=", "-=", "^="].contains(&it));
    let loses_value = site.replacement() == "None"
        && matches!(site.parse(), Some(Expr::Call(_)))
        && site.original().starts_with("Some(");
    (is_other_literal && is_passed_on || loses_value).then(CauseProbes::certain)
}

/// A `?` is dropped, or checked arithmetic becomes a `Some` whatever the operands.
pub(super) fn failure(site: &Site<'_>) -> Option<CauseProbes> {
    site.expression()?;
    let node = match (site.original(), site.replacement()) {
        ("?", "") => site.index + 1,
        (_, new) if site.is_replaced_whole() && new.starts_with("Some(") => {
            let call: ExprMethodCall = site.parse()?;
            call.method.to_string().starts_with("checked_").then_some(site.index)?
        }
        _ => return None,
    };
    Some(CauseProbes::at(node, Probe::Failure, YES_PROVES))
}

/// A text is searched in another place, or is no longer trimmed.
pub(super) fn text_search(site: &Site<'_>) -> Option<CauseProbes> {
    site.expression()?.0.arguments?;
    let old = places(words(site.original()).next()?)?;
    let call: ExprMethodCall = site.parse()?;
    let name = call.method.to_string();
    let new = match site.replacement() {
        "" if name.starts_with("trim") && site.edit.mutant.span.end == site.node.span.end => 0,
        new if site.original() == name && !name.starts_with("trim") => places(new)?,
        _ => return None,
    };
    let needle = match call.args.first() {
        None => String::new(),
        Some(Expr::Lit(ExprLit { lit: Lit::Char(it), .. })) => it.value().into(),
        Some(Expr::Lit(ExprLit { lit: Lit::Str(it), .. })) if !it.value().is_empty() => it.value(),
        Some(_) => return None,
    };
    let text = &site.text()[expr_span(&call.receiver).range()];
    let probe = Probe::FindsText { text: site.borrow(text)?, needle, places: [old, new] };
    Some(CauseProbes::at(site.index, probe, YES_PROVES))
}

/// Where a method of `str` looks.
fn places(method: &str) -> Option<u8> {
    Some(match method {
        "starts_with" | "trim_start" | "trim_start_matches" => AT_START,
        "ends_with" | "trim_end" | "trim_end_matches" => AT_END,
        "trim" | "trim_matches" => AT_START | AT_END,
        "contains" => ANYWHERE,
        _ => return None,
    })
}
