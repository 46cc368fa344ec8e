//! From rustdoc's JSON to an [`Api`].
//!
//! Each release of `rustdoc-types` reads one format, and the user's toolchain decides which it is.
//! The few fields that are read here are the same in many, and the compiler checks all that is made
//! of them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::RangeInclusive;

use super::format::{self, Crate, Id, Inner, Item, StructKind, Type, VariantKind, Version};
use super::json::{Document, identifier};
use super::{Api, Definition, Form, Function, Generics, Impl, Shape};
use crate::ty::{Bindings, Ty};

const FORMATS: RangeInclusive<u64> = 37..=61;

/// `Err` says why the text cannot be used.
pub(crate) fn read(json: &str) -> Result<Api, String> {
    let unreadable = |error| format!("rustdoc's JSON cannot be read: {error}");
    let format = serde_json::from_str::<Version>(json).map_err(unreadable)?.format_version;
    if !FORMATS.contains(&format) {
        return Err(format!(
            "rustdoc writes format {format}, and this redden knows {} to {}; use a newer redden, or an \
             older toolchain",
            FORMATS.start(),
            FORMATS.end()
        ));
    }
    let json: Crate = serde_json::from_str(json).map_err(unreadable)?;
    let mut document = Document { json: &json, paths: HashMap::new() };
    let public = public_items(&document);
    document.paths = public.iter().map(|(item, path)| (item.id, path.clone())).collect();
    let mut api = Api::default();
    let mut all_impls = Vec::<Id>::new();
    for (item, path) in public {
        match &item.inner {
            Inner::Struct { generics, impls, .. } | Inner::Enum { generics, impls, .. } => {
                all_impls.extend(impls);
                api.types.insert(path, definition(&document, item, generics));
            }
            Inner::Union { impls } | Inner::Primitive { impls } => all_impls.extend(impls),
            Inner::Trait { items, generics, implementations } => {
                all_impls.extend(implementations);
                let has_body =
                    |it: &&Item| matches!(it.inner, Inner::Function { has_body: true, .. });
                let provided = document.items(items).filter(has_body);
                let functions = provided.filter_map(|it| function(&document, it)).collect();
                api.traits.insert(path, (document.generics(generics), functions));
            }
            _ => api.free.extend(function(&document, item).map(|it| Function { name: path, ..it })),
        }
    }
    let mut seen = BTreeSet::new();
    all_impls.retain(|&id| seen.insert(id));
    api.impls = document.items(&all_impls).filter_map(|it| implementation(&document, it)).collect();
    Ok(api)
}

/// Follows modules and `use` items from the root, and gives each item its shortest path.
fn public_items<'a>(document: &Document<'a>) -> Vec<(&'a Item, String)> {
    let root = document.item(document.json.root);
    let mut modules = VecDeque::from_iter(root.map(|it| (it, name_of(it))));
    let mut found = Vec::new();
    let mut seen = BTreeSet::from([document.json.root]);
    while let Some((module, path)) = modules.pop_front() {
        let Inner::Module { items, .. } = &module.inner else { continue };
        for listed in document.items(items) {
            let (item, name, is_glob) = match &listed.inner {
                Inner::Use { name, id, is_glob } => {
                    (id.and_then(|id| document.item(id)), identifier(name), *is_glob)
                }
                Inner::Module { is_stripped: true, .. } => continue,
                _ => (Some(listed), name_of(listed), false),
            };
            let Some(item) = item else { continue };
            let own_path = format!("{path}::{name}");
            let is_module = matches!(item.inner, Inner::Module { .. });
            if is_glob && !is_module || !seen.insert(item.id) {
                continue;
            }
            match (is_module, is_glob) {
                (true, true) => modules.push_front((item, path.clone())),
                (true, false) => modules.push_back((item, own_path)),
                (false, _) => found.push((item, own_path)),
            }
        }
    }
    found
}

fn name_of(item: &Item) -> String {
    identifier(item.name.as_deref().unwrap_or_default())
}

fn has_attribute(item: &Item, name: &str) -> bool {
    item.attrs.iter().any(|attribute| attribute.to_string().contains(name))
}

fn mentions_panic(item: &Item) -> bool {
    item.docs.as_ref().is_some_and(|docs| docs.to_lowercase().contains("panic"))
}

fn definition(document: &Document<'_>, item: &Item, generics: &format::Generics) -> Definition {
    let declared = document.declared(generics);
    let defaults: Bindings =
        declared.iter().filter_map(|(name, it)| Some((name.clone(), it.clone()?))).collect();
    let shape = |item: &Item, variant| {
        let (ids, brackets, hides) = match &item.inner {
            Inner::Struct { kind: StructKind::Tuple(ids), .. }
            | Inner::Variant { kind: VariantKind::Tuple(ids) } => {
                (ids.iter().flatten().copied().collect(), Some(("(", ")")), ids.contains(&None))
            }
            Inner::Struct { kind: StructKind::Plain(named), .. }
            | Inner::Variant { kind: VariantKind::Struct(named) } => {
                (named.fields.clone(), Some((" { ", " }")), named.has_stripped_fields)
            }
            _ => (Vec::new(), None, false),
        };
        let field = |it: &Item| match &it.inner {
            Inner::StructField(ty) => Some((name_of(it), document.ty(ty).with(&defaults))),
            _ => None,
        };
        Shape {
            variant,
            fields: document.items(&ids).filter_map(field).collect(),
            brackets,
            is_whole: !hides && !has_attribute(item, "non_exhaustive"),
        }
    };
    let (shapes, hides_variants) = match &item.inner {
        Inner::Enum { variants, has_stripped_variants, .. } => {
            let shapes = document.items(variants).map(|it| shape(it, Some(name_of(it))));
            (shapes.collect(), *has_stripped_variants)
        }
        _ => (vec![shape(item, None)], false),
    };
    let parameters = declared.into_iter().map(|(name, _)| name).collect();
    Definition { parameters, shapes, hides_variants }
}

/// A constant is a function of nothing.
fn function(document: &Document<'_>, item: &Item) -> Option<Function> {
    let of_nothing = |form, output| Function {
        name: name_of(item),
        generics: Generics::default(),
        inputs: Vec::new(),
        output,
        form,
        obstacle: None,
        may_panic: mentions_panic(item),
        must_be_used: has_attribute(item, "must_use"),
        is_deprecated: item.deprecation.is_some(),
    };
    match &item.inner {
        Inner::Constant { r#type } | Inner::AssocConst { r#type } => {
            Some(of_nothing(Form::Constant, document.ty(r#type)))
        }
        Inner::Static { r#type, is_mutable: false } => {
            Some(of_nothing(Form::Static, document.ty(r#type).borrowed(false)))
        }
        Inner::Function { sig, generics, header, .. } => {
            let generics = RefCell::new(document.generics(generics));
            let as_parameter = |ty: &Ty| {
                let Ty::Opaque(bounds) = ty else { return None };
                let name = format!("{} {}", ty.spell(), generics.borrow().parameters.len());
                generics.borrow_mut().add(name.clone(), bounds.clone());
                Some(Ty::Parameter(name))
            };
            let inputs = sig.inputs.iter().map(|(_, ty)| document.ty(ty).map(&as_parameter));
            let is_method = sig.inputs.first().is_some_and(|(name, _)| name == "self");
            let form = if is_method { Form::Method } else { Form::Function };
            let obstacles =
                [(header.is_unsafe, "it is `unsafe`"), (header.is_async, "it is `async`")];
            Some(Function {
                inputs: inputs.collect(),
                generics: generics.into_inner(),
                obstacle: obstacles.iter().find(|(applies, _)| *applies).map(|it| it.1),
                ..of_nothing(form, document.ty_or_unit(sig.output.as_ref()))
            })
        }
        _ => None,
    }
}

fn implementation(document: &Document<'_>, item: &Item) -> Option<Impl> {
    let Inner::Impl(inner) = &item.inner else { return None };
    if inner.is_synthetic || inner.is_negative || inner.blanket_impl.is_some() {
        return None;
    }
    let associated = |it: &Item| match &it.inner {
        Inner::AssocType { r#type } => {
            Some((it.name.clone()?, document.ty_or_unit(r#type.as_ref())))
        }
        _ => None,
    };
    let functions = document.items(&inner.items).filter_map(|it| function(document, it));
    let target = match &inner.r#for {
        Type::BorrowedRef { r#type, .. } => r#type,
        other => other,
    };
    let defaults = match target {
        Type::ResolvedPath(path) => document.defaults(path),
        _ => Bindings::new(),
    };
    Some(Impl {
        generics: document.generics(&inner.generics),
        defaults,
        target: document.ty(&inner.r#for),
        of_trait: inner.r#trait.as_ref().map(|it| document.bound(it)),
        functions: functions
            .map(|it| Function { may_panic: it.may_panic || mentions_panic(item), ..it })
            .collect(),
        associated: document.items(&inner.items).filter_map(associated).collect(),
        is_derived: has_attribute(item, "automatically_derived"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: &str = r#"{"format_version": 57, "root": 0, "paths": {}, "index": {
        "0": {"id": 0, "name": "shop", "docs": null, "attrs": [], "deprecation": null,
            "inner": {"module": {"items": [1], "is_stripped": false}}},
        "1": {"id": 1, "name": "fee", "docs": null, "attrs": [], "deprecation": null,
            "inner": {"function": {"sig": {"inputs": [], "output": {"primitive": "u8"}},
                "generics": {"params": [], "where_predicates": []},
                "header": {"is_unsafe": false, "is_async": false}, "has_body": true}}}}}"#;

    #[test]
    fn a_renamed_key_is_refused_by_name() {
        assert_eq!(read(JSON).unwrap().free[0].name, "shop::fee");
        for key in ["index", "items", "inputs", "output", "docs", "function", "primitive"] {
            let renamed = JSON.replace(&format!("\"{key}\""), "\"renamed\"");
            let message = read(&renamed).err().expect("it is refused");
            assert!(message.contains(&format!("`{key}`")), "{message}");
        }
    }
}
