//! Chooses a simple type for each generic parameter, by its bounds.

use crate::api::{Api, Generics};
use crate::ty::{Bindings, Bound, STRING, Ty, VEC};

/// How many types are tried for a trait of the library, unless all are primitive.
const MOST_IMPLEMENTORS: usize = 3;

/// `known`, with a choice for each other parameter, in a few ways.
pub(super) fn choose(api: &Api, generics: &Generics, known: &Bindings) -> Vec<Bindings> {
    let open = generics.parameters.iter().filter(|(name, _)| !known.contains_key(name));
    let choices = Vec::from_iter(open.map(|(name, constant)| match constant {
        Some(ty) => (name, vec![Ty::Constant(if ty.is("bool") { "true" } else { "4" }.into())]),
        None => (name, Chooser { api, generics }.for_type(&Ty::Parameter(name.clone()))),
    }));
    let ways = choices.iter().map(|(_, types)| types.len()).max().unwrap_or(1);
    let way = |number: usize| {
        let chosen =
            choices.iter().map(|(name, it)| ((*name).clone(), it[number % it.len()].clone()));
        known.clone().into_iter().chain(chosen).collect()
    };
    (0..ways).map(way).collect()
}

struct Chooser<'a> {
    api: &'a Api,
    generics: &'a Generics,
}

impl Chooser<'_> {
    /// Never empty. With no telling bound it is `i32`, which a bare literal has.
    fn for_type(&self, ty: &Ty) -> Vec<Ty> {
        let bounds = self.generics.bounds.iter().filter(|(of, _)| of.target() == ty);
        let (of_std, others): (Vec<_>, Vec<_>) =
            bounds.map(|it| &it.1).partition(|it| it.in_std().is_some());
        let own = others.iter().map(|bound| self.implementors(bound)).filter(|it| !it.is_empty());
        let own = own.reduce(|all, next| all.into_iter().filter(|it| next.contains(it)).collect());
        let mut all = own.into_iter().chain(of_std.iter().map(|bound| self.for_std(ty, bound)));
        all.find(|types| !types.is_empty()).unwrap_or_else(|| vec![Ty::primitive("i32")])
    }

    fn implementors(&self, bound: &Bound) -> Vec<Ty> {
        let is_of_it = |it: &Bound| it.path.is_some() && it.path == bound.path;
        let impls = self.api.impls.iter().filter(|it| it.of_trait.as_ref().is_some_and(is_of_it));
        let at_simple_types = |it: &crate::api::Impl| {
            let is_recursive = it.generics.bounds.iter().any(|(_, it)| it.in_std().is_none());
            let ways = (!is_recursive).then(|| choose(self.api, &it.generics, &it.defaults))?;
            Some(self.api.concrete(&it.target, &ways[0])).filter(|it| it.unnameable().is_none())
        };
        let mut types = Vec::from_iter(impls.filter_map(at_simple_types));
        if !types.iter().all(|it| matches!(it, Ty::Primitive(_))) {
            types.sort_by_key(|it| (!it.is_sized(), it.depth()));
            types.truncate(MOST_IMPLEMENTORS);
        }
        types
    }

    fn for_std(&self, ty: &Ty, bound: &Bound) -> Vec<Ty> {
        let byte = || Ty::primitive("u8");
        let item = || match bound.associated.get("Item") {
            Some(item) => item.clone(),
            None => self.for_type(&Ty::Projection(ty.clone().into(), "Item".into())).remove(0),
        };
        let is_in = |module: &str| bound.path.as_ref().is_some_and(|it| it.contains(module));
        match (bound.name.as_str(), &bound.args[..]) {
            ("AsRef", [target]) if *target == byte().slice() => {
                vec![target.clone().borrowed(false)]
            }
            ("AsRef", [Ty::Named(path, _)]) if path.starts_with("std::") && path != VEC => {
                vec![Ty::text()]
            }
            ("AsRef", [target]) if !target.is_sized() => vec![target.clone().borrowed(false)],
            ("AsRef", [target]) => vec![target.clone()],
            ("AsMut", [Ty::Slice(item)]) => vec![Ty::named(VEC, [(**item).clone()])],
            ("Into", [target]) if *target == Ty::string() => vec![Ty::text()],
            ("Into" | "TryInto", [target]) => vec![target.clone()],
            ("IntoIterator", _) => vec![Ty::named(VEC, [item()])],
            ("Deref" | "DerefMut", _) => vec![Ty::string()],
            ("Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" | "FusedIterator", _) => {
                vec![Ty::named("std::vec::IntoIter", [item()])]
            }
            ("FromIterator" | "Extend", [item]) if item.is("char") => vec![Ty::named(STRING, [])],
            ("FromIterator" | "Extend", [item]) => vec![Ty::named(VEC, [item.clone()])],
            ("RangeBounds", [end]) => {
                let names = ["Range", "RangeInclusive", "RangeFrom"];
                names.map(|name| Ty::named(&format!("std::ops::{name}"), [end.clone()])).into()
            }
            ("Fn" | "FnMut" | "FnOnce", inputs) => {
                let output = bound.associated.get("Output").cloned().unwrap_or(Ty::UNIT);
                vec![Ty::Function(inputs.into(), output.into())]
            }
            ("Seek", _) => vec![Ty::named("std::io::Cursor", [Ty::named(VEC, [byte()])])],
            ("Read" | "BufRead", _) => vec![byte().slice().borrowed(false)],
            ("Write", _) if is_in("::io::") => vec![Ty::named(VEC, [byte()])],
            ("Write", _) => vec![Ty::string()],
            ("Error", _) => vec![Ty::named("std::fmt::Error", [])],
            ("BuildHasher", _) => vec![Ty::named("std::hash::RandomState", [])],
            _ => Vec::new(),
        }
    }
}
