//! Small questions about the form of an expression, a pattern or a type.

use syn::{BinOp, Expr, ExprLit, Lit, LitInt, Macro, Pat, Path, Stmt, Type};

pub(crate) fn last_name(path: &Path) -> String {
    let last = path.segments.last();
    last.map(|part| part.ident.to_string()).unwrap_or_default()
}

pub(crate) fn type_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Path(ty) => Some(last_name(&ty.path)),
        _ => None,
    }
}

pub(crate) fn is_signed(name: &str) -> bool {
    matches!(name, "i8" | "i16" | "i32" | "i64" | "i128" | "isize")
}

pub(crate) fn is_unsigned(name: &str) -> bool {
    matches!(name, "u8" | "u16" | "u32" | "u64" | "u128" | "usize")
}

pub(crate) fn is_integer(name: &str) -> bool {
    is_signed(name) || is_unsigned(name)
}

pub(crate) fn unparenthesized(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expr {
        expr = &inner.expr;
    }
    expr
}

pub(crate) fn literal(expr: &Expr) -> Option<&Lit> {
    match expr {
        Expr::Lit(ExprLit { lit, .. }) => Some(lit),
        _ => None,
    }
}

pub(crate) fn integer(expr: &Expr) -> Option<(u128, &LitInt)> {
    match literal(expr)? {
        Lit::Int(int) if !int.suffix().starts_with('f') => Some((int.base10_parse().ok()?, int)),
        _ => None,
    }
}

/// The last name of the function or method that `expr` calls, seen through `?` and `.await`.
pub(crate) fn callee(expr: &Expr) -> Option<String> {
    match expr {
        Expr::MethodCall(call) => Some(call.method.to_string()),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => Some(last_name(&function.path)),
            _ => Some(String::new()),
        },
        Expr::Try(inner) => callee(&inner.expr),
        Expr::Await(inner) => callee(&inner.base),
        _ => None,
    }
}

/// The macro that is all of a statement, but for a `?`.
pub(crate) fn statement_macro(statement: &Stmt) -> Option<&Macro> {
    match statement {
        Stmt::Macro(call) => Some(&call.mac),
        Stmt::Expr(Expr::Macro(call), _) => Some(&call.mac),
        Stmt::Expr(Expr::Try(tried), _) => match &*tried.expr {
            Expr::Macro(call) => Some(&call.mac),
            _ => None,
        },
        _ => None,
    }
}

/// Control never goes on to the statement after this one.
pub(crate) fn leaves(statement: &Stmt) -> bool {
    if let Some(call) = statement_macro(statement) {
        let name = last_name(&call.path);
        return matches!(&*name, "panic" | "bail" | "unreachable" | "todo" | "unimplemented");
    }
    match statement {
        Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _) => true,
        Stmt::Expr(Expr::Try(tried), _) => callee(&tried.expr).as_deref() == Some("Err"),
        Stmt::Expr(call @ Expr::Call(_), _) => callee(call).is_some_and(|name| {
            matches!(&*name, "exit" | "abort" | "resume_unwind" | "unreachable_unchecked")
        }),
        _ => false,
    }
}

/// A condition that binds a name, which the code under it may need.
pub(crate) fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            has_let(&both.right) || has_let(&both.left)
        }
        _ => false,
    }
}

/// It can be written twice without anything happening twice.
pub(crate) fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_plain(&field.base),
        Expr::Paren(inner) => is_plain(&inner.expr),
        Expr::Unary(unary) => is_plain(&unary.expr),
        Expr::Index(index) => is_plain(&index.expr) && is_plain(&index.index),
        _ => false,
    }
}

/// It can take a method call without parentheses.
pub(crate) fn is_atom(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Array(_)
            | Expr::Await(_)
            | Expr::Call(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Lit(_)
            | Expr::Macro(_)
            | Expr::MethodCall(_)
            | Expr::Paren(_)
            | Expr::Path(_)
            | Expr::Repeat(_)
            | Expr::Try(_)
            | Expr::Tuple(_)
    )
}

/// Whether `parent` could pull apart an expression of operators that took the place of `child`.
pub(crate) fn binds(parent: &Expr, child: &Expr) -> bool {
    let is = |operand: &Expr| std::ptr::eq(operand, child);
    match parent {
        Expr::Binary(binary) => !is_compound_assignment(&binary.op),
        Expr::Await(_) | Expr::Cast(_) | Expr::Field(_) | Expr::Let(_) | Expr::Range(_) => true,
        Expr::RawAddr(_) | Expr::Reference(_) | Expr::Try(_) | Expr::Unary(_) => true,
        Expr::Call(call) => is(&call.func),
        Expr::Index(index) => is(&index.expr),
        Expr::MethodCall(call) => is(&call.receiver),
        _ => false,
    }
}

pub(crate) fn is_compound_assignment(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(op, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_))
        || matches!(op, ShlAssign(_) | ShrAssign(_))
}

/// `_`, or a name that is not a constant's or a variant's.
pub(crate) fn matches_anything(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(name) => {
            name.subpat.is_none() && !name.ident.to_string().starts_with(char::is_uppercase)
        }
        Pat::Tuple(tuple) => tuple.elems.iter().all(matches_anything),
        _ => false,
    }
}

pub(crate) fn is_ordering(op: &BinOp) -> bool {
    matches!(op, BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}
