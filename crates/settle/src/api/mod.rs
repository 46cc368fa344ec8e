//! A library's public items.

mod format;
mod json;
mod read;

use std::collections::BTreeMap;

pub(crate) use self::read::read;
use crate::ty::{Bindings, Bound, OPTION, RESULT, STRING, Ty, VEC};

/// Deeper than this, a type is taken to hold itself.
const MOST_DEPTH: usize = 6;

#[derive(Default)]
pub(crate) struct Api {
    /// Structs and enums, by path.
    pub(crate) types: BTreeMap<String, Definition>,
    /// Free functions, constants and statics. Each name is a whole path.
    pub(crate) free: Vec<Function>,
    pub(crate) impls: Vec<Impl>,
    /// By path, the methods that each provides.
    pub(crate) traits: BTreeMap<String, (Generics, Vec<Function>)>,
}

pub(crate) struct Definition {
    pub(crate) parameters: Vec<String>,
    /// A struct has one.
    pub(crate) shapes: Vec<Shape>,
    pub(crate) hides_variants: bool,
}

pub(crate) struct Shape {
    pub(crate) variant: Option<String>,
    /// The public ones. Those of a tuple are named by number.
    pub(crate) fields: Vec<(String, Ty)>,
    pub(crate) brackets: Option<(&'static str, &'static str)>,
    /// Another crate can write its literal.
    pub(crate) is_whole: bool,
}

impl Shape {
    /// With the code of each field. `path` is that of its type.
    pub(crate) fn literal(&self, path: &str, values: &[String]) -> String {
        let variant = self.variant.as_ref().map(|it| format!("::{it}")).unwrap_or_default();
        let (open, close) = self.brackets.unwrap_or_default();
        let field = |((name, _), value): (&(String, Ty), &String)| match open {
            "(" => value.clone(),
            _ => format!("{name}: {value}"),
        };
        let fields = Vec::from_iter(self.fields.iter().zip(values).map(field));
        format!("{path}{variant}{open}{}{close}", fields.join(", "))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Generics {
    /// Each with its type, if it is a constant. An `impl Trait` argument has a name with a space.
    pub(crate) parameters: Vec<(String, Option<Ty>)>,
    pub(crate) bounds: Vec<(Ty, Bound)>,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) generics: Generics,
    pub(crate) inputs: Vec<Ty>,
    pub(crate) output: Ty,
    pub(crate) form: Form,
    /// Why it is never called.
    pub(crate) obstacle: Option<&'static str>,
    pub(crate) may_panic: bool,
    pub(crate) must_be_used: bool,
    pub(crate) is_deprecated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Function,
    Method,
    Constant,
    Static,
}

pub(crate) struct Impl {
    pub(crate) generics: Generics,
    /// The parameters that are left to their defaults.
    pub(crate) defaults: Bindings,
    pub(crate) target: Ty,
    pub(crate) of_trait: Option<Bound>,
    pub(crate) functions: Vec<Function>,
    pub(crate) associated: Bindings,
    pub(crate) is_derived: bool,
}

impl Api {
    fn impls_for(&self, ty: &Ty) -> impl Iterator<Item = (&Impl, Bindings)> {
        self.impls.iter().filter(|it| !matches!(it.target, Ty::Parameter(_))).filter_map(
            move |it| {
                let mut bindings = it.defaults.clone();
                it.target.unify(ty, &mut bindings).then_some((it, bindings))
            },
        )
    }

    fn impl_of(&self, name: &str, ty: &Ty) -> Option<&Impl> {
        let mut impls = self.impls_for(ty).map(|(it, _)| it);
        impls.find(|it| it.of_trait.as_ref().and_then(Bound::in_std) == Some(name))
    }

    pub(crate) fn is_own(&self, ty: &Ty) -> bool {
        ty.as_named().is_some_and(|(path, _)| self.types.contains_key(path))
    }

    /// A guess for a trait of the standard library, which the compiler then checks.
    pub(crate) fn implements(&self, ty: &Ty, name: &str) -> bool {
        ty.find(&|it| self.is_own(it) && self.impl_of(name, it).is_none()).is_none()
    }

    pub(crate) fn is_error(&self, ty: &Ty) -> bool {
        ty.short_name().ends_with("Error") || self.impl_of("Error", ty).is_some()
    }

    /// The shapes of one of the library's types, with its arguments in their fields.
    pub(crate) fn shapes(&self, ty: &Ty) -> Vec<(&Shape, Vec<Ty>)> {
        let Some((definition, args)) =
            ty.as_named().and_then(|(path, it)| Some((self.types.get(path)?, it)))
        else {
            return Vec::new();
        };
        let bindings = definition.parameters.iter().cloned().zip(args.iter().cloned()).collect();
        let fields =
            |shape: &Shape| shape.fields.iter().map(|(_, it)| it.with(&bindings)).collect();
        definition.shapes.iter().map(|shape| (shape, fields(shape))).collect()
    }

    /// Whether a test can spell each value of it, given its `Debug` text, and compare it with `==`.
    pub(crate) fn is_plain(&self, ty: &Ty) -> bool {
        *ty != Ty::UNIT && self.is_plain_within(ty, MOST_DEPTH)
    }

    fn is_plain_within(&self, ty: &Ty, depth: usize) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return false };
        let are_parts_plain = || ty.parts().into_iter().all(|it| self.is_plain_within(it, depth));
        match ty {
            Ty::Primitive(name) => name != "never",
            Ty::Constant(_) => true,
            Ty::Tuple(_) | Ty::Slice(_) | Ty::Array(..) | Ty::Ref(..) => are_parts_plain(),
            Ty::Named(path, _) if self.is_own(ty) => {
                let is_plain = |(shape, fields): (&Shape, Vec<Ty>)| {
                    shape.is_whole && fields.iter().all(|it| self.is_plain_within(it, depth))
                };
                !self.types[path].hides_variants
                    && self.impl_of("Debug", ty).is_some_and(|it| it.is_derived)
                    && self.impl_of("PartialEq", ty).is_some_and(|it| it.is_derived)
                    && self.shapes(ty).into_iter().all(is_plain)
            }
            Ty::Named(path, _) => {
                let others = [
                    "std::cmp::Ordering",
                    "std::borrow::Cow",
                    "std::ops::Range",
                    "std::io::ErrorKind",
                ];
                ([STRING, VEC, OPTION, RESULT].contains(&&**path) || others.contains(&&**path))
                    && are_parts_plain()
            }
            _ => false,
        }
    }

    /// A type with its parameters bound, and its associated types looked up.
    pub(crate) fn concrete(&self, ty: &Ty, bindings: &Bindings) -> Ty {
        let own = ty.map(&|it| match it {
            Ty::Projection(base, name) => {
                bindings.get(&format!("{}::{name}", base.spell())).cloned()
            }
            _ => None,
        });
        // A choice for one parameter may name another.
        let bound = (0..4).fold(own, |it, _| it.with(bindings));
        self.projected(&bound, MOST_DEPTH)
    }

    fn projected(&self, ty: &Ty, depth: usize) -> Ty {
        ty.map(&|it| {
            let Ty::Projection(base, name) = it else { return None };
            Some(self.projected(&self.associated(base, name)?, depth.checked_sub(1)?))
        })
    }

    fn associated(&self, ty: &Ty, name: &str) -> Option<Ty> {
        let mut impls = self.impls_for(ty);
        let own = impls.find_map(|(it, bindings)| Some(it.associated.get(name)?.with(&bindings)));
        own.or_else(|| match (name, ty) {
            ("Item", _) => item_of_std(ty),
            ("IntoIter", Ty::Named(..)) => {
                Some(Ty::named("std::vec::IntoIter", [item_of_std(ty)?]))
            }
            ("IntoIter", Ty::Ref(is_mutable, target)) => {
                let path = if *is_mutable { "std::slice::IterMut" } else { "std::slice::Iter" };
                Some(Ty::named(path, [item_of_std(target)?]))
            }
            ("Output", Ty::Primitive(_)) => Some(ty.clone()),
            ("Owned", _) if ty.is("str") => Some(Ty::string()),
            ("Owned", Ty::Slice(item)) => Some(Ty::named(VEC, [(**item).clone()])),
            ("Target", _) if *ty == Ty::string() => Some(Ty::primitive("str")),
            _ => None,
        })
    }
}

/// What a collection or an iterator of the standard library yields.
pub(crate) fn item_of_std(ty: &Ty) -> Option<Ty> {
    if let Ty::Ref(is_mutable, target) = ty {
        return item_of_std(target).map(|item| item.borrowed(*is_mutable));
    }
    match ty.as_named()? {
        (VEC | "std::vec::IntoIter" | "std::vec::Drain", [item]) => Some(item.clone()),
        ("std::slice::Iter", [item]) => Some(item.clone().borrowed(false)),
        ("std::slice::IterMut", [item]) => Some(item.clone().borrowed(true)),
        ("std::str::Chars", _) => Some(Ty::primitive("char")),
        _ => None,
    }
}
