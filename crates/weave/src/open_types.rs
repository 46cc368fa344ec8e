//! Which expressions have types that are left to inference.
//!
//! A number with no suffix takes its type from its uses, and is an `i32` or an `f64` without them.
//! A type is *open* if it may hang on such uses. When in doubt, it is open.

use std::collections::BTreeSet;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, Stmt};

use crate::inference::{has_blank, has_own_type};
use crate::variables::Variables;

/// Methods whose type is the same on every receiver, and with any arguments.
const FIXED_METHODS: [&str; 9] = [
    "contains",
    "contains_key",
    "count",
    "is_empty",
    "is_none",
    "is_some",
    "len",
    "position",
    "to_string",
];
/// Methods, and families of them, whose type follows from their receiver alone.
const RECEIVER_METHODS: [&str; 14] = [
    "checked_",
    "clamp",
    "get",
    "max",
    "min",
    "nth",
    "overflowing_",
    "pow",
    "remove",
    "saturating_",
    "skip",
    "take",
    "unwrap_or",
    "wrapping_",
];

/// The file's functions and types that have no type parameters.
#[derive(Default)]
pub(crate) struct ConcreteNames(BTreeSet<String>);

impl ConcreteNames {
    pub(crate) fn of(file: &syn::File) -> Self {
        let mut scan = NameScan::default();
        scan.concrete.insert("String".into());
        scan.visit_file(file);
        Self(&scan.concrete - &scan.generic)
    }

    /// `f`, `Type` or `Type::member`.
    pub(crate) fn starts(&self, path: &syn::Path) -> bool {
        path.segments.first().is_some_and(|first| self.0.contains(&first.ident.to_string()))
    }
}

#[derive(Default)]
struct NameScan {
    concrete: BTreeSet<String>,
    generic: BTreeSet<String>,
}

impl Visit<'_> for NameScan {
    fn visit_item(&mut self, item: &syn::Item) {
        let named = match item {
            syn::Item::Enum(item) => Some((&item.ident, &item.generics, false)),
            syn::Item::Struct(item) => Some((&item.ident, &item.generics, false)),
            syn::Item::Fn(item) => {
                let mut impls = crate::opaque::Impls(0);
                impls.visit_signature(&item.sig);
                Some((&item.sig.ident, &item.sig.generics, impls.0 > 0))
            }
            _ => None,
        };
        if let Some((name, generics, has_impl)) = named {
            let is_generic = has_impl || generics.params.len() > generics.lifetimes().count();
            let names = if is_generic { &mut self.generic } else { &mut self.concrete };
            names.insert(name.to_string());
        }
        visit::visit_item(self, item);
    }
}

/// Tells whether expressions have open types.
#[derive(Clone, Copy)]
pub(crate) struct Typing<'a> {
    pub(crate) names: &'a ConcreteNames,
    pub(crate) variables: &'a Variables,
    /// By variable, whether its type is open.
    pub(crate) open: &'a [bool],
    /// For code that is not from the file's tree, the offset at which its names are looked up.
    pub(crate) offset: Option<usize>,
}

impl Typing<'_> {
    fn variable(&self, path: &syn::Path) -> Option<usize> {
        match self.offset {
            Some(offset) => self.variables.find(&path.get_ident()?.to_string(), offset),
            None => self.variables.of_path(path),
        }
    }

    fn is_open_variable(&self, variable: Option<usize>) -> bool {
        variable.is_some_and(|it| self.open.get(it).is_none_or(|&is_open| is_open))
    }

    /// Whether the type of `value` may depend on how it is used.
    pub(crate) fn is_open(&self, value: &Expr) -> bool {
        let open = |part: &Expr| self.is_open(part);
        match value {
            Expr::Array(array) => array.elems.iter().all(open),
            Expr::Assign(_) | Expr::ForLoop(_) | Expr::Let(_) | Expr::While(_) => false,
            Expr::Async(syn::ExprAsync { block, .. })
            | Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => self.ends_open(block),
            Expr::Await(inner) => open(&inner.base),
            Expr::Binary(binary) => match Operands::of(binary.op) {
                Operands::LikeResult => open(&binary.left) && open(&binary.right),
                Operands::LeftLikeResult => open(&binary.left),
                Operands::Alike | Operands::Unrelated => false,
            },
            Expr::Call(call) => {
                !matches!(&*call.func, Expr::Path(path) if self.names.starts(&path.path))
                    && (open(&call.func) || call.args.iter().any(open) || !has_own_type(value))
            }
            Expr::Cast(cast) => has_blank(&cast.ty),
            Expr::Closure(closure) => {
                let is_untyped = |input| !matches!(input, &syn::Pat::Type(_));
                closure.inputs.iter().any(is_untyped) || self.returns_open(closure)
            }
            Expr::Field(field) => open(&field.base),
            Expr::If(branch) => branch
                .else_branch
                .as_ref()
                .is_some_and(|(_, other)| self.ends_open(&branch.then_branch) && open(other)),
            Expr::Index(index) => open(&index.expr),
            Expr::Lit(literal) => is_bare_number(&literal.lit),
            Expr::Macro(call) => self.is_open_macro(&call.mac),
            Expr::Match(choice) => choice.arms.iter().all(|arm| open(&arm.body)),
            Expr::MethodCall(call) => {
                let is_open_argument = |argument: &Expr| match argument {
                    Expr::Closure(closure) => self.returns_open(closure),
                    _ => open(argument),
                };
                let is_written = call.turbofish.as_ref().is_some_and(|written| {
                    let is_whole =
                        |it: &_| matches!(it, syn::GenericArgument::Type(it) if !has_blank(it));
                    written.args.iter().all(is_whole)
                });
                let is_fixed = FIXED_METHODS.iter().any(|name| call.method == name);
                let name = call.method.to_string();
                let follows_receiver = RECEIVER_METHODS
                    .iter()
                    .any(|&it| name == it || it.ends_with('_') && name.starts_with(it));
                !is_written
                    && !is_fixed
                    && (!has_own_type(value)
                        || !follows_receiver && call.args.iter().any(is_open_argument)
                        || open(&call.receiver))
            }
            Expr::Paren(inner) => open(&inner.expr),
            Expr::Path(path) => {
                self.is_open_variable(self.variable(&path.path)) || !has_own_type(value)
            }
            Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| open(end)),
            Expr::Reference(inner) => open(&inner.expr),
            Expr::Repeat(repeat) => open(&repeat.expr),
            Expr::Struct(literal) => {
                !self.names.starts(&literal.path) && literal.fields.iter().any(|it| open(&it.expr))
            }
            Expr::Try(inner) => open(&inner.expr),
            Expr::Tuple(tuple) => tuple.elems.iter().any(open),
            Expr::Unary(unary) => open(&unary.expr),
            _ => true,
        }
    }

    /// Such as `row.get(0)?`, where the text does not show who chooses the type.
    pub(crate) fn may_be_generic_call(&self, value: &Expr) -> bool {
        match value {
            Expr::Await(inner) => self.may_be_generic_call(&inner.base),
            Expr::Call(call) => {
                !matches!(&*call.func, Expr::Path(path) if self.names.starts(&path.path))
            }
            Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
                self.may_be_generic_call(&call.receiver)
            }
            Expr::MethodCall(call) => {
                call.turbofish.is_none() && !FIXED_METHODS.iter().any(|name| call.method == name)
            }
            Expr::Try(inner) => self.may_be_generic_call(&inner.expr),
            _ => false,
        }
    }

    pub(crate) fn returns_open(&self, closure: &syn::ExprClosure) -> bool {
        match &closure.output {
            syn::ReturnType::Type(_, written) => has_blank(written),
            syn::ReturnType::Default => self.is_open(&closure.body),
        }
    }

    pub(crate) fn ends_open(&self, block: &syn::Block) -> bool {
        match block.stmts.last() {
            Some(Stmt::Expr(tail, None)) => self.is_open(tail),
            Some(Stmt::Expr(last, Some(_))) => {
                matches!(last, Expr::Break(_) | Expr::Continue(_) | Expr::Return(_))
            }
            Some(Stmt::Macro(last)) => !crate::inference::yields(&last.mac),
            _ => false,
        }
    }

    fn is_open_macro(&self, call: &syn::Macro) -> bool {
        if ["format", "matches", "write", "writeln"].iter().any(|name| call.path.is_ident(name)) {
            return false;
        }
        if call.path.is_ident("vec") {
            let repeated = |input: syn::parse::ParseStream<'_>| {
                Ok((
                    input.parse::<Expr>()?,
                    input.parse::<syn::Token![;]>()?,
                    input.parse::<Expr>()?,
                ))
            };
            if let Ok((element, ..)) = call.parse_body_with(repeated) {
                return self.is_open(&element);
            }
            if let Ok(all) = call.parse_body_with(Punctuated::<_, syn::Token![,]>::parse_terminated)
            {
                return all.iter().all(|element| self.is_open(element));
            }
        }
        // Its rules may hold a number of their own.
        true
    }

    /// The variables that have the type of `value`, or whose elements have.
    pub(crate) fn carriers(&self, value: &Expr) -> Vec<usize> {
        match value {
            Expr::Binary(binary) => match Operands::of(binary.op) {
                Operands::LikeResult => {
                    [self.carriers(&binary.left), self.carriers(&binary.right)].concat()
                }
                Operands::LeftLikeResult => self.carriers(&binary.left),
                Operands::Alike | Operands::Unrelated => Vec::new(),
            },
            Expr::Index(index) => self.carriers(&index.expr),
            Expr::Paren(inner) => self.carriers(&inner.expr),
            Expr::Path(path) => Vec::from_iter(self.variable(&path.path)),
            Expr::Range(range) => {
                range.start.iter().chain(&range.end).flat_map(|end| self.carriers(end)).collect()
            }
            Expr::Unary(unary) => self.carriers(&unary.expr),
            _ => Vec::new(),
        }
    }
}

fn is_bare_number(literal: &Lit) -> bool {
    match literal {
        Lit::Int(number) => number.suffix().is_empty(),
        Lit::Float(number) => number.suffix().is_empty(),
        _ => false,
    }
}

/// How an operator ties the types of numbers.
pub(crate) enum Operands {
    LikeResult,
    LeftLikeResult,
    Alike,
    Unrelated,
}

impl Operands {
    pub(crate) fn of(operator: BinOp) -> Self {
        use BinOp::*;
        match operator {
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitAnd(_) | BitOr(_) | BitXor(_) => {
                Self::LikeResult
            }
            Shl(_) | Shr(_) => Self::LeftLikeResult,
            And(_) | Or(_) | ShlAssign(_) | ShrAssign(_) => Self::Unrelated,
            _ => Self::Alike,
        }
    }
}
