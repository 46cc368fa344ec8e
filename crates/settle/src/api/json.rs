//! Types, bounds and generics in rustdoc's JSON.

use std::collections::HashMap;

use serde_json::Value;

use super::Generics;
use crate::ty::{Bindings, Bound, RESULT, Ty};

pub(super) struct Document<'a> {
    pub(super) json: &'a Value,
    /// The shortest public path of each of the library's items, by id.
    pub(super) paths: HashMap<u64, String>,
}

pub(super) fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The name and the content of an enum's variant.
pub(super) fn variant(value: &Value) -> (&str, &Value) {
    let content = value.as_object().and_then(|it| it.iter().next());
    content.map_or((text(value), &Value::Null), |(name, content)| (name, content))
}

/// A name that may be a keyword, as code spells it.
pub(super) fn identifier(name: &Value) -> String {
    let name = text(name);
    let is_keyword = syn::parse_str::<syn::Ident>(name).is_err() || name == "gen";
    let is_word = name.starts_with(char::is_alphabetic);
    if is_keyword && is_word { format!("r#{name}") } else { name.into() }
}

impl<'a> Document<'a> {
    pub(super) fn item(&self, id: &Value) -> &'a Value {
        &self.json["index"][id.to_string()]
    }

    /// The path by which a test can name the item, and its own name.
    fn path(&self, id: &Value) -> (Option<String>, String) {
        let names = Vec::from_iter(each(&self.json["paths"][id.to_string()]["path"]).map(text));
        let own = id.as_u64().and_then(|id| self.paths.get(&id)).cloned();
        // Most items of the standard library are public in the top module that holds them.
        let of_std = match names[..] {
            ["std" | "core" | "alloc", module, .., name] => Some(format!("std::{module}::{name}")),
            _ => None,
        };
        (own.or(of_std), names.last().copied().unwrap_or("a private type").into())
    }

    pub(super) fn ty(&self, value: &Value) -> Ty {
        let part = |value| Box::new(self.ty(value));
        match variant(value) {
            ("resolved_path", path) => self.named(path),
            ("generic", name) => Ty::Parameter(text(name).into()),
            ("primitive", name) => Ty::primitive(text(name)),
            ("tuple", parts) => Ty::Tuple(each(parts).map(|it| self.ty(it)).collect()),
            ("slice", item) => Ty::Slice(part(item)),
            ("array", it) => Ty::Array(part(&it["type"]), constant(&it["len"]).into()),
            ("borrowed_ref", it) => Ty::Ref(it["is_mutable"] == true, part(&it["type"])),
            ("qualified_path", it) => {
                Ty::Projection(part(&it["self_type"]), text(&it["name"]).into())
            }
            ("impl_trait", bounds) => Ty::Opaque(self.bounds(bounds)),
            ("dyn_trait", it) => {
                Ty::Opaque(each(&it["traits"]).map(|it| self.bound(&it["trait"])).collect())
            }
            ("function_pointer", it) => {
                let inputs = each(&it["sig"]["inputs"]).map(|input| self.ty(&input[1]));
                Ty::Function(inputs.collect(), part(&it["sig"]["output"]))
            }
            _ if value.is_null() => Ty::UNIT,
            (other, _) => Ty::Unknown(other.replace('_', " ")),
        }
    }

    fn arguments(&self, path: &Value) -> Vec<Ty> {
        let argument = |it| match variant(it) {
            ("type", ty) => Some(self.ty(ty)),
            ("const", value) => Some(constant(&value["expr"])),
            _ => None,
        };
        each(&path["args"]["angle_bracketed"]["args"]).filter_map(argument).collect()
    }

    /// Each parameter of a definition that is no lifetime, with its default.
    pub(super) fn declared(&self, generics: &Value) -> Vec<(String, Option<Ty>)> {
        let parameter = |it: &Value| {
            let default = match variant(&it["kind"]) {
                ("lifetime", _) => return None,
                (_, kind) if kind["default"].is_null() => None,
                ("type", kind) => Some(self.ty(&kind["default"])),
                (_, kind) => Some(constant(&kind["default"])),
            };
            Some((text(&it["name"]).into(), default))
        };
        each(&generics["params"]).filter_map(parameter).collect()
    }

    fn named(&self, path: &Value) -> Ty {
        let (mut args, (kind, definition)) =
            (self.arguments(path), variant(&self.item(&path["id"])["inner"]));
        if kind == "type_alias" {
            let given = args.into_iter().map(Some).chain(std::iter::repeat(None));
            let bound = self.declared(&definition["generics"]).into_iter().zip(given);
            let bindings =
                bound.filter_map(|((name, default), arg)| Some((name, arg.or(default)?)));
            return self.ty(&definition["type"]).with(&bindings.collect());
        }
        args.truncate(args.len() - self.defaults(path).len());
        let with_error = |value: Option<Ty>, error| {
            Ty::named(RESULT, [value.unwrap_or(Ty::UNIT), Ty::named(error, [])])
        };
        match self.path(&path["id"]) {
            (Some(path), _) if path == "std::io::Result" => {
                with_error(args.pop(), "std::io::Error")
            }
            (Some(path), _) if path == "std::fmt::Result" => with_error(None, "std::fmt::Error"),
            (Some(path), _) => Ty::Named(path, args),
            (None, name) => Ty::Unknown(name),
        }
    }

    /// A parameter that ends a type's arguments, where the type has a default, gets that default.
    pub(super) fn defaults(&self, path: &Value) -> Bindings {
        let declared = match variant(&self.item(&path["id"])["inner"]) {
            ("struct" | "enum", definition) => self.declared(&definition["generics"]),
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

    pub(super) fn bound(&self, of_trait: &Value) -> Bound {
        let (path, name) = self.path(&of_trait["id"]);
        let constraint = |it: &Value| {
            let ty = it["binding"]["equality"].get("type")?;
            Some((text(&it["name"]).into(), self.ty(ty)))
        };
        let (args, associated) = match variant(&of_trait["args"]) {
            ("parenthesized", it) => (
                each(&it["inputs"]).map(|it| self.ty(it)).collect(),
                [("Output".into(), self.ty(&it["output"]))].into(),
            ),
            (_, it) => (
                self.arguments(of_trait),
                each(&it["constraints"]).filter_map(constraint).collect(),
            ),
        };
        Bound { name, path, args, associated }
    }

    fn bounds(&self, bounds: &Value) -> Vec<Bound> {
        let traits = each(bounds).filter_map(|it| it.get("trait_bound"));
        traits.filter(|it| it["modifier"] != "maybe").map(|it| self.bound(&it["trait"])).collect()
    }

    pub(super) fn generics(&self, value: &Value) -> Generics {
        let mut generics = Generics::default();
        for parameter in each(&value["params"]) {
            let name = text(&parameter["name"]).to_owned();
            match variant(&parameter["kind"]) {
                ("const", kind) => generics.parameters.push((name, Some(self.ty(&kind["type"])))),
                ("type", kind) if kind["is_synthetic"] != true => {
                    generics.add(name, self.bounds(&kind["bounds"]));
                }
                _ => {}
            }
        }
        for it in each(&value["where_predicates"]).filter_map(|it| it.get("bound_predicate")) {
            let bounds = self.bounds(&it["bounds"]).into_iter();
            generics.bounds.extend(bounds.map(|bound| (self.ty(&it["type"]), bound)));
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

fn constant(code: &Value) -> Ty {
    match text(code) {
        code if code.parse::<u64>().is_ok() || code.parse::<bool>().is_ok() => {
            Ty::Constant(code.into())
        }
        name => Ty::Parameter(name.into()),
    }
}
