//! Knows a value through its spellings: `Vec::new()` is `vec![]`, and `Duration::ZERO` the default.

use redden_syntax::parse_fragment;
use syn::punctuated::Punctuated;
use syn::{Block, Expr, Lit, Pat, Stmt, Token};

use crate::shape;
use crate::site::Site;

/// Their `new()` and `with_capacity(n)` give their default.
const STARTS_EMPTY: [&str; 11] = [
    "BTreeMap",
    "BTreeSet",
    "BinaryHeap",
    "HashMap",
    "HashSet",
    "LinkedList",
    "OsString",
    "PathBuf",
    "String",
    "Vec",
    "VecDeque",
];
/// Their default holds the default of what they hold.
const HOLDERS: [&str; 6] = ["Arc", "Box", "Cell", "Mutex", "Rc", "RefCell"];
const CONVERSIONS: [&str; 6] = ["into", "into_iter", "iter", "to_owned", "to_string", "to_vec"];
/// Constants may be defined by one another in a circle.
const MOST_CONSTANTS: usize = 4;

/// Only values of one type are ever compared, so none says which type it has.
#[derive(Debug, PartialEq)]
pub(crate) enum Known {
    /// Zero, false, empty, `None`, or made of these alone.
    Default,
    Literal(String),
    /// What makes it, such as `Some` or `[]`, and from what.
    Made(String, Vec<Known>),
}

impl Known {
    /// The value of a body that does nothing but give one.
    pub(crate) fn of_body(site: &Site<'_>, body: &Block) -> Option<Self> {
        Reader { site, constants_left: MOST_CONSTANTS }.block(body)
    }

    pub(crate) fn of_code(site: &Site<'_>, code: &str) -> Option<Self> {
        let expr = parse_fragment(code, site.source.edition).ok()?;
        Reader { site, constants_left: 0 }.value(&expr)
    }

    fn made(maker: &str, parts: Vec<Self>) -> Self {
        Self::Made(maker.to_owned(), parts)
    }

    fn default_if_all_are(maker: &str, parts: Vec<Self>) -> Self {
        let are_default = parts.iter().all(|part| *part == Self::Default);
        if are_default { Self::Default } else { Self::made(maker, parts) }
    }

    fn list(elements: Vec<Self>) -> Self {
        if elements.is_empty() { Self::Default } else { Self::made("[]", elements) }
    }

    fn of_literal(literal: &Lit) -> Option<Self> {
        let number = |digits: &str| match digits.parse::<f64>() {
            Ok(value) if digits.contains(['.', 'e', 'E']) => value.to_string(),
            _ => digits.to_owned(),
        };
        let (text, default) = match literal {
            Lit::Bool(it) => (it.value.to_string(), "false"),
            Lit::Byte(it) => (it.value().to_string(), "0"),
            Lit::Char(it) => (it.value().to_string(), "\0"),
            Lit::Float(it) => (number(it.base10_digits()), "0"),
            Lit::Int(it) => (number(it.base10_digits()), "0"),
            Lit::Str(it) => (it.value(), ""),
            Lit::ByteStr(it) if it.value().is_empty() => return Some(Self::Default),
            _ => return None,
        };
        Some(if text == default { Self::Default } else { Self::Literal(text) })
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    site: &'a Site<'a>,
    constants_left: usize,
}

impl Reader<'_> {
    fn block(self, block: &Block) -> Option<Known> {
        let (last, before) = block.stmts.split_last()?;
        match last {
            _ if !before.iter().all(does_nothing) => None,
            _ if does_nothing(last) => Some(Known::Default),
            Stmt::Expr(value, None) | Stmt::Expr(value @ Expr::Return(_), _) => self.value(value),
            Stmt::Macro(call) if call.semi_token.is_none() => self.vector(&call.mac),
            _ => None,
        }
    }

    fn value(self, expr: &Expr) -> Option<Known> {
        match expr {
            Expr::Array(array) => Some(Known::default_if_all_are("[]", self.all(&array.elems)?)),
            Expr::Block(inner) => self.block(&inner.block),
            Expr::Call(call) => self.call(call),
            Expr::Lit(literal) => Known::of_literal(&literal.lit),
            Expr::Macro(call) => self.vector(&call.mac),
            Expr::MethodCall(call) if call.args.is_empty() => {
                let converts = CONVERSIONS.iter().any(|name| call.method == name);
                converts.then(|| self.sequence(&call.receiver))?
            }
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Path(path) => self.named(&path.path),
            Expr::Reference(to) => self.sequence(&to.expr),
            Expr::Repeat(repeat) => {
                Some(Known::default_if_all_are("[;]", vec![self.value(&repeat.expr)?]))
            }
            Expr::Return(jump) => {
                jump.expr.as_ref().map_or(Some(Known::Default), |it| self.value(it))
            }
            Expr::Struct(record) if record.rest.is_none() => {
                let fields = self.all(record.fields.iter().map(|field| &field.expr))?;
                self.derived_default(&record.path, &fields)
            }
            Expr::Tuple(tuple) => Some(Known::default_if_all_are("()", self.all(&tuple.elems)?)),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
                Some(Known::made("-", vec![self.value(expr)?]))
            }
            _ => None,
        }
    }

    fn all<'e>(self, exprs: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<Known>> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    /// Where an array stands for a slice or a collection, whose default is to be empty.
    fn sequence(self, expr: &Expr) -> Option<Known> {
        match shape::unparenthesized(expr) {
            Expr::Array(array) => Some(Known::list(self.all(&array.elems)?)),
            Expr::Repeat(_) | Expr::Path(_) => None,
            other => self.value(other),
        }
    }

    fn vector(self, call: &syn::Macro) -> Option<Known> {
        let elements =
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
        (shape::last_name(&call.path) == "vec").then(|| self.all(&elements).map(Known::list))?
    }

    fn named(self, path: &syn::Path) -> Option<Known> {
        let (owner, name) = owner_and_name(path);
        match (&*owner, &*name) {
            ("" | "Option", "None") | ("Duration", "ZERO") | (_, "PhantomData") => {
                Some(Known::Default)
            }
            (_, "MIN") if shape::is_unsigned(&owner) => Some(Known::Default),
            ("" | "Self", _) if let Some(value) = self.site.source.declarations.value(&name) => {
                Reader { constants_left: self.constants_left.checked_sub(1)?, ..self }.value(value)
            }
            _ => self.derived_default(path, &[]),
        }
    }

    fn call(self, call: &syn::ExprCall) -> Option<Known> {
        let Expr::Path(function) = &*call.func else { return None };
        let (owner, name) = owner_and_name(&function.path);
        let arguments = Vec::from_iter(&call.args);
        let starts_empty = STARTS_EMPTY.contains(&&*owner);
        match (&*owner, &*name, &arguments[..]) {
            (_, "default", []) | ("iter", "empty", []) => Some(Known::Default),
            (_, "new", []) if starts_empty => Some(Known::Default),
            (_, "with_capacity", [size]) if starts_empty && shape::is_plain(size) => {
                Some(Known::Default)
            }
            (_, "from" | "from_iter", [items]) if starts_empty => self.sequence(items),
            (_, "new", [held]) if HOLDERS.contains(&&*owner) => self.value(held),
            ("Box" | "Vec", "leak", [held]) => self.value(held),
            ("Duration", _, _) => Some(Known::default_if_all_are(&name, self.all(arguments)?)),
            ("" | "Option" | "Result", "Some" | "Ok", _) | ("Cow", "Borrowed" | "Owned", _) => {
                Some(Known::made(&name, self.all(arguments)?))
            }
            _ => self.derived_default(&function.path, &self.all(arguments)?),
        }
    }

    /// A struct or a variant of this file, if it is what `#[derive(Default)]` makes.
    fn derived_default(self, path: &syn::Path, fields: &[Known]) -> Option<Known> {
        let resolve = |name: String| match self.site.scope.owner {
            Some(owner) if name == "Self" => owner.to_owned(),
            _ => name,
        };
        let (owner, name) = owner_and_name(path);
        let spelled =
            if owner.is_empty() { resolve(name) } else { format!("{}::{name}", resolve(owner)) };
        let is_default = self.site.source.declarations.is_derived_default(&spelled)
            && fields.iter().all(|field| *field == Known::Default);
        is_default.then_some(Known::Default)
    }
}

/// The last two names of a path; the first is empty if there is only one.
fn owner_and_name(path: &syn::Path) -> (String, String) {
    let owner = path.segments.iter().nth_back(1).map(|part| part.ident.to_string());
    (owner.unwrap_or_default(), shape::last_name(path))
}

/// `let _ = name;`, which only silences a warning.
fn does_nothing(statement: &Stmt) -> bool {
    let Stmt::Local(syn::Local { pat: Pat::Wild(_), init: Some(init), .. }) = statement else {
        return false;
    };
    matches!(*init.expr, Expr::Path(_))
}
