//! Spots edits that may leave a type unknown.
//!
//! Beside the original, such an edit compiles, because the original still says what the type is.
//! So it is also compiled on its own. A false alarm here costs time and nothing else.

use std::collections::BTreeSet;

use redden_model::Mutant;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

/// Functions and values whose type comes from where they are used.
const OPEN: [&str; 16] = [
    "Err",
    "None",
    "Ok",
    "channel",
    "collect",
    "default",
    "empty",
    "into",
    "null",
    "null_mut",
    "parse",
    "product",
    "sum",
    "try_into",
    "uninit",
    "with_capacity",
];

pub(crate) fn may_lose_a_type(mutant: &Mutant, loose_names: &BTreeSet<String>) -> bool {
    let count = |text, name| words(text).filter(|&word| word == name).count();
    let (before, after) = (mutant.original.as_str(), mutant.replacement.as_str());
    let drops = |name| loose_names.contains(name) && count(after, name) < count(before, name);
    let adds = |name| OPEN.contains(&name) && count(after, name) > count(before, name);
    words(before).any(drops) || words(after).any(adds)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// The names that `local` binds, if neither it nor its value says what their types are.
pub(crate) fn loose_names(local: &syn::Local) -> Vec<String> {
    let mut scan = Scan::default();
    scan.visit_pat(&local.pat);
    let loose = match (&local.pat, &local.init) {
        (syn::Pat::Type(_), _) => scan.has_blank,
        (_, Some(init)) => !has_own_type(&init.expr),
        (_, None) => true,
    };
    if loose { scan.names } else { Vec::new() }
}

pub(crate) fn has_own_type(expression: &Expr) -> bool {
    let is_open = |name: &syn::Ident| OPEN.iter().any(|open| name == open);
    match expression {
        Expr::Break(_) | Expr::Closure(_) | Expr::Continue(_) | Expr::Return(_) => false,
        Expr::Array(array) => array.elems.iter().any(has_own_type),
        Expr::Block(block) => ends_with_own_type(&block.block),
        Expr::Unsafe(block) => ends_with_own_type(&block.block),
        Expr::Call(call) => {
            let constructs =
                matches!(&*call.func, Expr::Path(path) if path.path.segments.len() > 1);
            has_own_type(&call.func)
                && call.args.iter().all(has_own_type)
                && !(constructs && call.args.is_empty())
        }
        Expr::Macro(call) => yields(&call.mac),
        Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
            has_own_type(&call.receiver)
        }
        Expr::MethodCall(call) => call.turbofish.is_some() || !is_open(&call.method),
        Expr::Path(path) => !path.path.segments.last().is_some_and(|last| is_open(&last.ident)),
        Expr::Reference(inner) => has_own_type(&inner.expr),
        Expr::Repeat(inner) => has_own_type(&inner.expr),
        Expr::Try(inner) => has_own_type(&inner.expr),
        Expr::Tuple(tuple) => tuple.elems.iter().all(has_own_type),
        _ => true,
    }
}

fn ends_with_own_type(block: &syn::Block) -> bool {
    match block.stmts.last() {
        Some(Stmt::Expr(last, _)) => has_own_type(last),
        Some(Stmt::Macro(last)) => yields(&last.mac),
        _ => true,
    }
}

fn yields(call: &syn::Macro) -> bool {
    let diverging = ["bail", "panic", "todo", "unimplemented", "unreachable"];
    !call.tokens.is_empty() && !diverging.iter().any(|name| call.path.is_ident(name))
}

#[derive(Default)]
struct Scan {
    names: Vec<String>,
    has_blank: bool,
}

impl Visit<'_> for Scan {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.names.push(binding.ident.to_string());
    }

    fn visit_type(&mut self, written: &syn::Type) {
        self.has_blank |= matches!(written, syn::Type::Infer(_));

        visit::visit_type(self, written);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loose(statement: &str) -> bool {
        let Ok(Stmt::Local(local)) = syn::parse_str(statement) else {
            panic!("not a let: {statement}")
        };
        loose_names(&local) == ["x"]
    }

    #[test]
    fn a_variable_is_loose_until_something_names_its_type() {
        let open = [
            "",
            "= Vec::new()",
            "= vec![]",
            "= None",
            "= (1, None)",
            "= &mut []",
            "= [None; 2]",
            "= Some(None)",
            "= a.parse()?",
            "= a.parse().unwrap()",
            "= { a.into() }",
            "= unsafe { panic!(\"no\"); }",
            ": Vec<_> = a",
            "= |a| a",
            "= Vec::with_capacity(n)",
            "= break",
            "= continue",
            "= f(a, None)",
            "= { a; None }",
            "= bail!(a)",
            "= todo!(a)",
            "= unimplemented!(a)",
            "= unreachable!(a)",
        ];
        for rest in open {
            assert!(loose(&format!("let mut x {rest};")), "{rest}");
        }
        let known = [
            ": Vec<u8> = Vec::new()",
            "= f()",
            "= vec![a]",
            "= a.parse::<u8>()?",
            "= [a, None]",
            "= [None, a]",
            "= a.len()",
            "= {}",
        ];
        for rest in known {
            assert!(!loose(&format!("let x {rest};")), "{rest}");
        }
    }
}
