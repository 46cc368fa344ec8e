//! Types, bounds and generics in rustdoc's JSON.

use std::collections::HashMap;

use super::Generics;
use super::format::{
    self, Argument, Arguments, Binding, Constraint, Crate, Id, Inner, Item, Parameter,
    ParameterKind, Path, Predicate, Term, Type,
};
use crate::ty::{Bindings, Bound, RESULT, Ty};

pub(super) struct Document<'a> {
    pub(super) json: &'a Crate,
    /// The shortest public path of each of the library's items, by id.
    pub(super) paths: HashMap<Id, String>,
}

/// A name that may be a keyword, as code spells it.
pub(super) fn identifier(name: &str) -> String {
    let is_keyword = syn::parse_str::<syn::Ident>(name).is_err() || name == "gen";
    let is_word = name.starts_with(char::is_alphabetic);
    if is_keyword && is_word { format!("r#{name}") } else { name.into() }
}

impl<'a> Document<'a> {
    /// `None` for an item that is private, or of another crate.
    pub(super) fn item(&self, id: Id) -> Option<&'a Item> {
        self.json.index.get(&id)
    }

    pub(super) fn items(&self, ids: &'a [Id]) -> impl Iterator<Item = &'a Item> {
        ids.iter().filter_map(|&id| self.item(id))
    }

    /// The path by which a test can name the item, and its own name.
    fn path(&self, id: Id) -> (Option<String>, String) {
        let names = self.json.paths.get(&id).into_iter().flat_map(|it| &it.path);
        let names = Vec::from_iter(names.map(String::as_str));
        let own = self.paths.get(&id).cloned();
        // Most items of the standard library are public in the top module that holds them.
        let of_std = match names[..] {
            ["std" | "core" | "alloc", module, .., name] => Some(format!("std::{module}::{name}")),
            _ => None,
        };
        (own.or(of_std), names.last().copied().unwrap_or("a private type").into())
    }

    pub(super) fn ty(&self, value: &Type) -> Ty {
        let part = |value| Box::new(self.ty(value));
        match value {
            Type::ResolvedPath(path) => self.named(path),
            Type::Generic(name) => Ty::Parameter(name.clone()),
            Type::Primitive(name) => Ty::primitive(name),
            Type::Tuple(parts) => Ty::Tuple(parts.iter().map(|it| self.ty(it)).collect()),
            Type::Slice(item) => Ty::Slice(part(item)),
            Type::Array { r#type, len } => Ty::Array(part(r#type), constant(len).into()),
            Type::BorrowedRef { r#type, is_mutable } => Ty::Ref(*is_mutable, part(r#type)),
            Type::QualifiedPath { self_type, name } => {
                Ty::Projection(part(self_type), name.clone())
            }
            Type::ImplTrait(bounds) => Ty::Opaque(self.bounds(bounds)),
            Type::DynTrait { traits } => {
                Ty::Opaque(traits.iter().map(|it| self.bound(&it.r#trait)).collect())
            }
            Type::FunctionPointer { sig } => {
                let inputs = sig.inputs.iter().map(|(_, input)| self.ty(input));
                Ty::Function(inputs.collect(), self.ty_or_unit(sig.output.as_ref()).into())
            }
            Type::Infer => Ty::Unknown("infer".into()),
            Type::Pat(_) => Ty::Unknown("pat".into()),
            Type::RawPointer(_) => Ty::Unknown("raw pointer".into()),
        }
    }

    pub(super) fn ty_or_unit(&self, value: Option<&Type>) -> Ty {
        value.map_or(Ty::UNIT, |it| self.ty(it))
    }

    fn arguments(&self, path: &Path) -> Vec<Ty> {
        let Some(Arguments::AngleBracketed { args, .. }) = path.args.as_deref() else {
            return Vec::new();
        };
        let argument = |it: &Argument| match it {
            Argument::Type(ty) => Some(self.ty(ty)),
            Argument::Const { expr } => Some(constant(expr)),
            Argument::Infer | Argument::Lifetime(_) => None,
        };
        args.iter().filter_map(argument).collect()
    }

    /// Each parameter of a definition that is no lifetime, with its default.
    pub(super) fn declared(&self, generics: &format::Generics) -> Vec<(String, Option<Ty>)> {
        let parameter = |it: &Parameter| {
            let default = match &it.kind {
                ParameterKind::Lifetime(_) => return None,
                ParameterKind::Type { default, .. } => default.as_ref().map(|it| self.ty(it)),
                ParameterKind::Const { default, .. } => default.as_deref().map(constant),
            };
            Some((it.name.clone(), default))
        };
        generics.params.iter().filter_map(parameter).collect()
    }

    fn named(&self, path: &Path) -> Ty {
        let mut args = self.arguments(path);
        if let Some(Inner::TypeAlias { r#type, generics }) = self.item(path.id).map(|it| &it.inner)
        {
            let given = args.into_iter().map(Some).chain(std::iter::repeat(None));
            let bound = self.declared(generics).into_iter().zip(given);
            let bindings =
                bound.filter_map(|((name, default), arg)| Some((name, arg.or(default)?)));
            return self.ty(r#type).with(&bindings.collect());
        }
        args.truncate(args.len() - self.defaults(path).len());
        let with_error = |value: Option<Ty>, error| {
            Ty::named(RESULT, [value.unwrap_or(Ty::UNIT), Ty::named(error, [])])
        };
        match self.path(path.id) {
            (Some(path), _) if path == "std::io::Result" => {
                with_error(args.pop(), "std::io::Error")
            }
            (Some(path), _) if path == "std::fmt::Result" => with_error(None, "std::fmt::Error"),
            (Some(path), _) => Ty::Named(path, args),
            (None, name) => Ty::Unknown(name),
        }
    }

    /// A parameter that ends a type's arguments, where the type has a default, gets that default.
    pub(super) fn defaults(&self, path: &Path) -> Bindings {
        let declared = match self.item(path.id).map(|it| &it.inner) {
            Some(Inner::Struct { generics, .. } | Inner::Enum { generics, .. }) => {
                self.declared(generics)
            }
            _ => Vec::new(),
        };
        let pairs = Vec::from_iter(self.arguments(path).into_iter().zip(declared));
        let defaulted = pairs.into_iter().rev().map_while(|pair| match pair {
            (Ty::Parameter(name), (_, Some(default))) => Some((name, default)),
            (given, (name, Some(default))) if given == default => {
                Some((format!("{name} itself"), default))
            }
            _ => None,
        });
        defaulted.collect()
    }

    pub(super) fn bound(&self, of_trait: &Path) -> Bound {
        let (path, name) = self.path(of_trait.id);
        let constraint = |it: &Constraint| match &it.binding {
            Binding::Equality(Term::Type(ty)) => Some((it.name.clone(), self.ty(ty))),
            _ => None,
        };
        let (args, associated) = match of_trait.args.as_deref() {
            Some(Arguments::Parenthesized { inputs, output }) => (
                inputs.iter().map(|it| self.ty(it)).collect(),
                [("Output".into(), self.ty_or_unit(output.as_ref()))].into(),
            ),
            Some(Arguments::AngleBracketed { constraints, .. }) => {
                (self.arguments(of_trait), constraints.iter().filter_map(constraint).collect())
            }
            Some(Arguments::ReturnTypeNotation) | None => Default::default(),
        };
        Bound { name, path, args, associated }
    }

    fn bounds(&self, bounds: &[format::Bound]) -> Vec<Bound> {
        let of_trait = |bound: &format::Bound| match bound {
            format::Bound::Trait { r#trait, modifier } if modifier != "maybe" => {
                Some(self.bound(r#trait))
            }
            _ => None,
        };
        bounds.iter().filter_map(of_trait).collect()
    }

    pub(super) fn generics(&self, value: &format::Generics) -> Generics {
        let mut generics = Generics::default();
        for Parameter { name, kind } in &value.params {
            match kind {
                ParameterKind::Const { r#type, .. } => {
                    generics.parameters.push((name.clone(), Some(self.ty(r#type))));
                }
                ParameterKind::Type { bounds, is_synthetic: false, .. } => {
                    generics.add(name.clone(), self.bounds(bounds));
                }
                _ => {}
            }
        }
        for predicate in &value.where_predicates {
            if let Predicate::Bound { r#type, bounds } = predicate {
                let bounds = self.bounds(bounds).into_iter();
                generics.bounds.extend(bounds.map(|bound| (self.ty(r#type), bound)));
            }
        }
        generics
    }
}

impl Generics {
    pub(super) fn add(&mut self, name: String, bounds: Vec<Bound>) {
        self.bounds.extend(bounds.into_iter().map(|it| (Ty::Parameter(name.clone()), it)));
        self.parameters.push((name, None));
    }
}

fn constant(code: &str) -> Ty {
    match code {
        code if code.parse::<u64>().is_ok() || code.parse::<bool>().is_ok() => {
            Ty::Constant(code.into())
        }
        name => Ty::Parameter(name.into()),
    }
}
