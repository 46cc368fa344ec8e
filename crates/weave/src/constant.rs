//! Integer constants whose edits the woven build can compare with the original.
//!
//! No switch fits a constant. But beside it the compiler can evaluate the edited value, and so
//! settle an edit that does not compile or gives the same number, without a build of its own.

use redden_model::Span;
use redden_syntax::span;
use syn::{Expr, Type};

pub(crate) const WHOLE_TYPES: [&str; 13] = [
    "bool", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
];

pub(crate) struct Constant {
    pub(crate) name: Span,
    pub(crate) written_type: Span,
    pub(crate) value: Span,
}

impl Constant {
    pub(crate) fn of(item: &syn::ItemConst) -> Option<Self> {
        let Type::Path(written) = &*item.ty else { return None };
        let is_whole = WHOLE_TYPES.iter().any(|name| written.path.is_ident(name));
        (is_whole && item.ident != "_" && is_arithmetic(&item.expr)).then(|| Self {
            name: span(&item.ident),
            written_type: span(written),
            value: span(&item.expr),
        })
    }
}

/// It ends, and means the same wherever it stands.
pub(crate) fn is_arithmetic(value: &Expr) -> bool {
    match value {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Binary(binary) => is_arithmetic(&binary.right) && is_arithmetic(&binary.left),
        // Such as `size_of::<T>()`: no edit here can change what it does.
        Expr::Call(call) => call.args.is_empty() && is_arithmetic(&call.func),
        Expr::Cast(cast) => is_arithmetic(&cast.expr),
        Expr::Paren(inner) => is_arithmetic(&inner.expr),
        Expr::Unary(unary) => is_arithmetic(&unary.expr),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_named_whole_numbers_made_by_arithmetic_are_compared() {
        let is_compared = |item| Constant::of(&syn::parse_str(item).unwrap()).is_some();
        assert!(is_compared("const A: u8 = !(B | 1) + size_of::<u8>() as u8;"));
        for item in [
            "const A: f32 = 0.0 * 1.0;",
            "const _: u8 = 1 + 1;",
            "const A: u8 = 1 + f(2 + 1);",
            "const A: u8 = (|| 1 + 1)();",
            "const A: u8 = line!() as u8 + 1;",
            "const A: [u8; 1] = [1 + 1];",
        ] {
            assert!(!is_compared(item), "{item}");
        }
    }
}
