//! What an expression is, and what its parent asks of it.

use std::ptr;

use redden_model::Span;
use redden_syntax::span;
use syn::{BinOp, Expr, UnOp};

use crate::constant::WHOLE_TYPES;

/// How an expression stands in its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Position {
    /// A whole statement or the body of an arm, where a `match` needs no parentheses.
    Statement,
    /// After `else`, or the block of a closure.
    Block,
    /// The condition of an `if`, a `while` or an arm.
    Condition,
    /// An operand of `&&` or `||`.
    Lazy,
    Operand,
    Receiver,
    /// What a `for` loop goes through.
    Iterated,
    /// An argument, an element or the like, set off by punctuation.
    Free,
    /// A switch here would not compile, or would change the program even when off.
    Fixed,
}

impl Position {
    pub(crate) fn of(child: &Expr, parent: &Expr, parent_position: Self) -> Self {
        let is = |part: &Expr| ptr::eq(part, child);
        match parent {
            // A literal takes its type from a cast, and `-128` fits an `i8` where `128` does not.
            Expr::Cast(_) if is_signed_literal(child) => Self::Fixed,
            Expr::Unary(_) if is_signed_literal(child) => Self::Fixed,
            // `&[1, 2]` lives for ever only while it is constant.
            Expr::Reference(_) if looks_constant(child) => Self::Fixed,
            _ if parent_position == Self::Fixed && looks_constant(parent) => Self::Fixed,
            Expr::Repeat(repeat) if is(&repeat.len) => Self::Fixed,
            Expr::Call(call) if is(&call.func) => Self::Fixed,
            Expr::Assign(assign) if is(&assign.left) => Self::Fixed,
            Expr::If(branch) if is(&branch.cond) => Self::Condition,
            Expr::While(_) => Self::Condition,
            Expr::If(_) => Self::Block,
            Expr::Closure(_) if matches!(child, Expr::Block(_)) => Self::Block,
            Expr::ForLoop(_) => Self::Iterated,
            Expr::MethodCall(call) if is(&call.receiver) => Self::Receiver,
            Expr::Index(index) if is(&index.expr) => Self::Operand,
            Expr::Binary(binary) => match binary.op {
                BinOp::And(_) | BinOp::Or(_) => Self::Lazy,
                _ if precedence(parent) == ASSIGNMENT && is(&binary.right) => Self::Free,
                _ => Self::Operand,
            },
            Expr::Await(_) | Expr::Cast(_) | Expr::Field(_) | Expr::Let(_) | Expr::Range(_) => {
                Self::Operand
            }
            Expr::RawAddr(_) | Expr::Reference(_) | Expr::Try(_) | Expr::Unary(_) => Self::Operand,
            _ => Self::Free,
        }
    }

    /// An edit that lowers the expression's precedence regroups its parent.
    pub(crate) fn binds(self) -> bool {
        matches!(self, Self::Lazy | Self::Operand | Self::Receiver)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) precedence: u8,
    /// It is a value that a `match` can yield: no place, and no `let` condition.
    pub(crate) is_value: bool,
    /// For a method call, the parentheses round its arguments.
    pub(crate) arguments: Option<Span>,
    /// For a binary expression, its operator.
    pub(crate) operator: Option<Span>,
    /// It is a condition with a `let`.
    pub(crate) binds_names: bool,
    /// It is a closure or an `async` block.
    pub(crate) captures: bool,
}

impl Shape {
    pub(crate) fn of(expression: &Expr) -> Self {
        let (arguments, operator) = match expression {
            Expr::MethodCall(call) => {
                (Some(call.paren_token.span.join().byte_range().into()), None)
            }
            Expr::Binary(binary) => (None, Some(span(&binary.op))),
            _ => (None, None),
        };
        let binds_names = binds_names(expression);
        let is_value = !is_place(expression) && !binds_names;
        let captures = matches!(expression, Expr::Async(_) | Expr::Closure(_));
        Self {
            precedence: precedence(expression),
            is_value,
            arguments,
            operator,
            binds_names,
            captures,
        }
    }
}

const ASSIGNMENT: u8 = 1;

fn precedence(expression: &Expr) -> u8 {
    match expression {
        Expr::Break(_) | Expr::Closure(_) | Expr::Return(_) | Expr::Yield(_) => 0,
        Expr::Assign(_) => ASSIGNMENT,
        Expr::Range(_) => 2,
        Expr::Binary(binary) => match binary.op {
            BinOp::Or(_) => 3,
            BinOp::And(_) => 4,
            operator if is_comparison(operator) => 5,
            BinOp::BitOr(_) => 6,
            BinOp::BitXor(_) => 7,
            BinOp::BitAnd(_) => 8,
            BinOp::Shl(_) | BinOp::Shr(_) => 9,
            BinOp::Add(_) | BinOp::Sub(_) => 10,
            BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_) => 11,
            _ => ASSIGNMENT,
        },
        Expr::Cast(_) => 12,
        Expr::RawAddr(_) | Expr::Reference(_) | Expr::Unary(_) => 13,
        _ => 14,
    }
}

pub(crate) fn is_comparison(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(operator, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

pub(crate) fn is_primitive(written: &syn::Type) -> bool {
    let mut names = WHOLE_TYPES.iter().chain(&["char", "f32", "f64"]);
    matches!(written, syn::Type::Path(written) if names.any(|name| written.path.is_ident(name)))
}

/// A comparison copies a number on its left before it runs its right side, and a probe borrows it.
/// Only `unsafe` code can change the number in between.
pub(crate) fn may_overwrite_left_operand(expression: &Expr) -> bool {
    fn is_unmoved(left: &Expr) -> bool {
        match left {
            Expr::Paren(inner) => is_unmoved(&inner.expr),
            _ => matches!(left, Expr::Macro(_) | Expr::Path(_)) || is_place(left),
        }
    }
    fn only_reads(right: &Expr) -> bool {
        match right {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Cast(cast) => only_reads(&cast.expr),
            Expr::Field(field) => only_reads(&field.base),
            Expr::Paren(inner) => only_reads(&inner.expr),
            _ => is_signed_literal(right),
        }
    }
    matches!(expression, Expr::Binary(binary)
        if is_comparison(binary.op) && is_unmoved(&binary.left) && !only_reads(&binary.right))
}

/// A switch would copy a place, so that writing to it would be lost.
pub(crate) fn is_place(expression: &Expr) -> bool {
    match expression {
        Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        Expr::Path(_) => !looks_constant(expression),
        Expr::Paren(inner) => is_place(&inner.expr),
        _ => false,
    }
}

pub(crate) fn binds_names(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(chain) if matches!(chain.op, BinOp::And(_)) => {
            binds_names(&chain.right) || binds_names(&chain.left)
        }
        _ => false,
    }
}

pub(crate) fn is_signed_literal(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) => true,
        Expr::Paren(inner) => is_signed_literal(&inner.expr),
        Expr::Unary(unary) => is_signed_literal(&unary.expr),
        _ => false,
    }
}

/// Built of literals and of names that start with a capital.
pub(crate) fn looks_constant(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) => true,
        Expr::Path(path) => (path.path.segments.last())
            .is_some_and(|last| last.ident.to_string().starts_with(char::is_uppercase)),
        Expr::Array(array) => array.elems.iter().all(looks_constant),
        Expr::Binary(binary) => looks_constant(&binary.right) && looks_constant(&binary.left),
        Expr::Call(call) => looks_constant(&call.func) && call.args.iter().all(looks_constant),
        Expr::Cast(cast) => looks_constant(&cast.expr),
        Expr::Paren(inner) => looks_constant(&inner.expr),
        Expr::Reference(reference) => looks_constant(&reference.expr),
        Expr::Repeat(repeat) => looks_constant(&repeat.expr),
        Expr::Struct(literal) => literal.fields.iter().all(|field| looks_constant(&field.expr)),
        Expr::Tuple(tuple) => tuple.elems.iter().all(looks_constant),
        Expr::Unary(unary) => looks_constant(&unary.expr),
        _ => false,
    }
}
