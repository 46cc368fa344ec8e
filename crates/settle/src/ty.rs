//! Types as signatures name them, less their lifetimes.

use std::collections::BTreeMap;

pub(crate) const VEC: &str = "std::vec::Vec";
pub(crate) const STRING: &str = "std::string::String";
pub(crate) const OPTION: &str = "std::option::Option";
pub(crate) const RESULT: &str = "std::result::Result";
pub(crate) const BOX: &str = "std::boxed::Box";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ty {
    /// Such as `u8` or `str`.
    Primitive(String),
    /// A public path, and the arguments that are not left to their defaults.
    Named(String, Vec<Ty>),
    Tuple(Vec<Ty>),
    Slice(Box<Ty>),
    Array(Box<Ty>, Box<Ty>),
    /// Whether it is mutable, and its target.
    Ref(bool, Box<Ty>),
    /// A function pointer, which stands for a closure.
    Function(Vec<Ty>, Box<Ty>),
    /// The value of a constant parameter.
    Constant(String),
    /// A `usize` that is a width or a precision in a format string.
    Width,
    Parameter(String),
    /// An associated type.
    Projection(Box<Ty>, String),
    /// `impl Trait` or `dyn Trait`.
    Opaque(Vec<Bound>),
    /// No code of ours could name it. This is what the user calls it.
    Unknown(String),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bound {
    pub(crate) name: String,
    /// `None` for a trait that is private, or from a dependency.
    pub(crate) path: Option<String>,
    pub(crate) args: Vec<Ty>,
    pub(crate) associated: Bindings,
}

pub(crate) type Bindings = BTreeMap<String, Ty>;

impl Bound {
    /// Its name, if it is a trait of the standard library.
    pub(crate) fn in_std(&self) -> Option<&str> {
        self.path.as_ref()?.starts_with("std::").then_some(&self.name)
    }

    pub(crate) fn map(&self, change: &impl Fn(&Ty) -> Option<Ty>) -> Self {
        Self {
            args: self.args.iter().map(|it| it.map(change)).collect(),
            associated: self
                .associated
                .iter()
                .map(|(name, it)| (name.clone(), it.map(change)))
                .collect(),
            ..self.clone()
        }
    }
}

impl Ty {
    pub(crate) const UNIT: Self = Self::Tuple(Vec::new());

    pub(crate) fn primitive(name: &str) -> Self {
        Self::Primitive(name.into())
    }

    pub(crate) fn named(path: &str, args: impl Into<Vec<Self>>) -> Self {
        Self::Named(path.into(), args.into())
    }

    pub(crate) fn string() -> Self {
        Self::named(STRING, [])
    }

    pub(crate) fn text() -> Self {
        Self::primitive("str").borrowed(false)
    }

    pub(crate) fn slice(self) -> Self {
        Self::Slice(self.into())
    }

    pub(crate) fn borrowed(self, is_mutable: bool) -> Self {
        Self::Ref(is_mutable, self.into())
    }

    pub(crate) fn is(&self, primitive: &str) -> bool {
        matches!(self, Self::Primitive(name) if name == primitive)
    }

    pub(crate) fn is_sized(&self) -> bool {
        let is_path = matches!(self.as_named(), Some(("std::path::Path" | "std::ffi::OsStr", _)));
        !self.is("str") && !is_path && !matches!(self, Self::Slice(_))
    }

    pub(crate) fn as_named(&self) -> Option<(&str, &[Self])> {
        if let Self::Named(path, args) = self { Some((path, args)) } else { None }
    }

    /// Without its outer references.
    pub(crate) fn target(&self) -> &Self {
        if let Self::Ref(_, target) = self { target.target() } else { self }
    }

    /// The least and the greatest value of an integer type. A driver's numbers are `i128`s.
    pub(crate) fn range(&self) -> Option<(i128, i128)> {
        let Self::Primitive(name) = self else { return None };
        let bits = name.strip_prefix(['i', 'u'])?.parse().unwrap_or(usize::BITS);
        let most = |bits: u32| i128::MAX >> 127_u32.saturating_sub(bits);
        Some(if name.starts_with('u') {
            (0, most(bits))
        } else {
            (-most(bits - 1) - 1, most(bits - 1))
        })
    }

    pub(crate) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Named(_, parts) | Self::Tuple(parts) => parts.iter().collect(),
            Self::Slice(part) | Self::Ref(_, part) | Self::Projection(part, _) => vec![part],
            Self::Array(item, length) => vec![item, length],
            Self::Function(inputs, output) => inputs.iter().chain([&**output]).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn find(&self, is_wanted: &impl Fn(&Self) -> bool) -> Option<&Self> {
        match is_wanted(self) {
            true => Some(self),
            false => self.parts().into_iter().find_map(|it| it.find(is_wanted)),
        }
    }

    pub(crate) fn depth(&self) -> usize {
        1 + self.parts().into_iter().map(Self::depth).max().unwrap_or(0)
    }

    /// The first part that keeps code from naming it.
    pub(crate) fn unnameable(&self) -> Option<&Self> {
        self.find(&|it| {
            matches!(
                it,
                Self::Parameter(_) | Self::Projection(..) | Self::Opaque(_) | Self::Unknown(_)
            )
        })
    }

    /// With each part for which `change` has an answer replaced, inner ones first.
    pub(crate) fn map(&self, change: &impl Fn(&Self) -> Option<Self>) -> Self {
        let all = |parts: &[Self]| parts.iter().map(|it| it.map(change)).collect();
        let one = |part: &Self| Box::new(part.map(change));
        let mapped = match self {
            Self::Named(path, args) => Self::Named(path.clone(), all(args)),
            Self::Tuple(parts) => Self::Tuple(all(parts)),
            Self::Slice(item) => Self::Slice(one(item)),
            Self::Array(item, length) => Self::Array(one(item), one(length)),
            Self::Ref(is_mutable, target) => Self::Ref(*is_mutable, one(target)),
            Self::Function(inputs, output) => Self::Function(all(inputs), one(output)),
            Self::Projection(base, name) => Self::Projection(one(base), name.clone()),
            Self::Opaque(bounds) => Self::Opaque(bounds.iter().map(|it| it.map(change)).collect()),
            other => other.clone(),
        };
        change(&mapped).unwrap_or(mapped)
    }

    pub(crate) fn with(&self, bindings: &Bindings) -> Self {
        self.map(&|it| {
            if let Self::Parameter(name) = it { bindings.get(name).cloned() } else { None }
        })
    }

    /// Binds this pattern's parameters so that it is `concrete`. False if that cannot be.
    pub(crate) fn unify(&self, concrete: &Self, bindings: &mut Bindings) -> bool {
        let is_alike = match (self, concrete) {
            (Self::Parameter(name), _) => {
                return bindings.entry(name.clone()).or_insert_with(|| concrete.clone())
                    == concrete;
            }
            (Self::Named(one, _), Self::Named(other, _)) => one == other,
            (Self::Ref(one, _), Self::Ref(other, _)) => one == other,
            (Self::Tuple(_), Self::Tuple(_))
            | (Self::Slice(_), Self::Slice(_))
            | (Self::Array(..), Self::Array(..)) => true,
            _ => return self == concrete,
        };
        let own = self.parts();
        let other = concrete.parts();
        is_alike
            && own.len() == other.len()
            && own.iter().zip(other).all(|(a, b)| a.unify(b, bindings))
    }

    /// As a template spells it.
    pub(crate) fn spell(&self) -> String {
        match self {
            Self::Primitive(name)
            | Self::Constant(name)
            | Self::Parameter(name)
            | Self::Unknown(name) => name.clone(),
            Self::Named(path, args) if args.is_empty() => importable(path),
            Self::Named(path, args) => format!("{}<{}>", importable(path), list(args)),
            Self::Tuple(parts) if parts.len() == 1 => format!("({},)", list(parts)),
            Self::Tuple(parts) => format!("({})", list(parts)),
            Self::Slice(item) => format!("[{}]", item.spell()),
            Self::Array(item, length) => format!("[{}; {}]", item.spell(), length.spell()),
            Self::Ref(is_mutable, target) => {
                format!("{}{}", borrow_sign(*is_mutable), target.spell())
            }
            Self::Function(inputs, output) => format!("fn({}) -> {}", list(inputs), output.spell()),
            Self::Width => "usize".into(),
            Self::Projection(base, name) => format!("{}::{name}", base.spell()),
            Self::Opaque(bounds) => {
                format!("impl {}", bounds.first().map_or("Sized", |it| &it.name))
            }
        }
    }

    /// With the last name of each path.
    pub(crate) fn for_reader(&self) -> String {
        crate::template::resolve(&self.spell(), last_name)
    }

    /// As it stands before `::` in an expression.
    pub(crate) fn spell_as_path(&self) -> String {
        match self {
            Self::Named(path, args) if !args.is_empty() => {
                format!("{}::<{}>", importable(path), list(args))
            }
            Self::Named(..) | Self::Primitive(_) => self.spell(),
            _ => format!("<{}>", self.spell()),
        }
    }

    /// The last name of its path, or else a word for its sort.
    pub(crate) fn short_name(&self) -> &str {
        match self.target() {
            Self::Named(path, _) => last_name(path),
            Self::Primitive(name) => name,
            Self::Slice(_) => "slice",
            Self::Array(..) => "array",
            _ => "value",
        }
    }
}

pub(crate) fn borrow_sign(is_mutable: bool) -> &'static str {
    if is_mutable { "&mut " } else { "&" }
}

pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

pub(crate) fn list(types: &[Ty]) -> String {
    Vec::from_iter(types.iter().map(Ty::spell)).join(", ")
}

/// A path as a template has it: see `template.rs`.
pub(crate) fn importable(path: &str) -> String {
    match path {
        VEC | STRING | OPTION | RESULT | BOX => last_name(path).into(),
        _ => format!("«{path}»"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_type_knows_its_range() {
        let range = |name| Ty::primitive(name).range();
        assert_eq!(range("i8"), Some((-128, 127)));
        assert_eq!(range("u64"), Some((0, u64::MAX.into())));
        assert_eq!(range("i128"), Some((i128::MIN, i128::MAX)));
        assert_eq!(range("u128"), Some((0, i128::MAX)));
        assert_eq!(range("f32"), None);
    }

    #[test]
    fn a_parameter_stands_for_one_type_throughout() {
        let pair = |one: &str, other: &str| Ty::Tuple([one, other].map(Ty::primitive).into());
        let pattern = Ty::Tuple(vec![Ty::Parameter("T".into()); 2]);
        let mut bindings = Bindings::new();
        assert!(pattern.unify(&pair("u8", "u8"), &mut bindings));
        assert_eq!(pattern.with(&bindings), pair("u8", "u8"));
        assert!(!pattern.unify(&pair("u8", "i8"), &mut Bindings::new()));
    }
}
