//! Flattens growth: tests often pin the first two terms and the cap, which a line also meets.

use syn::{BinOp, Expr};

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "linear-growth",
    set: Set::Default,
    summary: "Replaces an exponential with the straight line through its first two terms.",
    example: ("2u32.pow(retry)", &["(retry as u32).saturating_mul(2u32 - 1).saturating_add(1)"]),
    advice: "Check the exact value of the third or a later term.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let edit = power(site).or_else(|| shift(site)).or_else(|| doubling(site));
    Vec::from_iter(edit.map(|edit| {
        let description = format!(
            "make {} grow linearly",
            site.expr().map_or("".into(), |it| crate::tokens::brief(site.text(it)))
        );
        edit.described(description)
    }))
}

fn power(site: &Site<'_>) -> Option<Edit> {
    let (name, call) = site.method_call()?;
    let exponent =
        call.args.first().filter(|it| name.contains("pow") && shape::literal(it).is_none())?;
    let base = site.text(&call.receiver);
    let steps = site.operand(exponent);
    let line = match (&*name, shape::integer(&call.receiver).map(|(_, literal)| literal.suffix())) {
        ("powi" | "powf", _) => format!("(1.0 + ({base} - 1.0) * f64::from({steps}))"),
        (name, _) if !matches!(name, "pow" | "saturating_pow" | "wrapping_pow" | "checked_pow") => {
            return None;
        }
        (_, Some(ty)) => format!("({steps} as {ty}).saturating_mul({base} - 1).saturating_add(1)"),
        // Adding needs no name for the type.
        (_, None) => {
            format!("(0..{steps}).fold({base}.pow(0), |line, _| line.saturating_add({base} - 1))")
        }
    };
    let line = if name == "checked_pow" { format!("Some({line})") } else { line };
    Some(site.replace(site.expr()?, line).doubtful_if(base.ends_with("f32")))
}

fn shift(site: &Site<'_>) -> Option<Edit> {
    let whole @ Expr::Binary(shift @ syn::ExprBinary { op: BinOp::Shl(_), .. }) = site.expr()?
    else {
        return None;
    };
    if shape::literal(&shift.right).is_some() {
        return None;
    }
    let first = site.operand(&shift.left);
    let steps = site.operand(&shift.right);
    // Beside another operator on bits it is a mask, and no growth.
    let is_mask = site.ancestors().any(
        |outer| matches!(outer, Expr::Binary(it) if site.text(&it.op).starts_with(['&', '|', '^'])),
    );
    let edit = site.replace(whole, format!("(0..{steps}).fold({first}, |line, _| line + {first})"));
    Some(edit.doubtful_if(is_mask || !shape::is_plain(&shift.left)))
}

/// `delay *= 2`, or `delay * 2` on its way back into `delay`.
fn doubling(site: &Site<'_>) -> Option<Edit> {
    let Expr::Binary(binary) = site.expr()? else { return None };
    let name = site.expr_text(&binary.left);
    let (factor, _) = shape::integer(&binary.right)?;
    let is_kept = || {
        site.ancestors()
            .any(|outer| matches!(outer, Expr::Assign(it) if site.text(&it.left) == name))
    };
    let (sign, factor) = match binary.op {
        BinOp::MulAssign(_) => ("+=", factor),
        BinOp::ShlAssign(_) => ("+=", 2_u128.checked_pow(factor.try_into().ok()?)?),
        BinOp::Mul(_) if is_kept() => ("+", factor),
        _ => return None,
    };
    let start = site
        .scope
        .function
        .and_then(|it| it.locals.start_of(name, redden_syntax::span(binary).start));
    let start = start.map(|start| &site.source.text[start.range()]);
    let step = match (start, factor) {
        (Some("0"), _) | (_, 0 | 1) => return None,
        (Some(start), 2) => format!("({start})"),
        (Some(start), _) => format!("({start}) * {}", factor - 1),
        // A field or a parameter is taken to start at one.
        (None, _) => (factor - 1).to_string(),
    };
    Some(
        site.replace_loosely(site.expr()?, format!("{name} {sign} {step}"))
            .doubtful_if(start.is_none() && factor != 2),
    )
}
