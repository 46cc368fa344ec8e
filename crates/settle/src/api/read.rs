//! From rustdoc's JSON to an [`Api`].
//!
//! Each release of `rustdoc-types` reads one format, and the user's toolchain decides which it is.
//! The few fields that are read here are the same in many, and the compiler checks all that is made
//! of them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::RangeInclusive;

use serde_json::Value;

use super::json::{Document, each, identifier, text, variant};
use super::{Api, Definition, Form, Function, Generics, Impl, Shape};
use crate::ty::{Bindings, Ty};

const FORMATS: RangeInclusive<u64> = 37..=61;

/// `Err` says why the text cannot be used.
pub(crate) fn read(json: &str) -> Result<Api, String> {
    let json: Value = serde_json::from_str(json)
        .map_err(|error| format!("rustdoc's JSON cannot be read: {error}"))?;
    let format = &json["format_version"];
    if !format.as_u64().is_some_and(|it| FORMATS.contains(&it)) {
        return Err(format!(
            "rustdoc writes format {format}, and this redden knows {} to {}; use a newer redden, or an \
             older toolchain",
            FORMATS.start(),
            FORMATS.end()
        ));
    }
    let mut document = Document { json: &json, paths: HashMap::new() };
    let public = public_items(&document);
    document.paths =
        public.iter().filter_map(|(it, path)| Some((it["id"].as_u64()?, path.clone()))).collect();
    let (mut api, mut impls) = (Api::default(), Vec::new());
    for (item, path) in public {
        let (kind, inner) = variant(&item["inner"]);
        impls.extend(each(&inner["impls"]).chain(each(&inner["implementations"])));
        match kind {
            "struct" | "enum" => _ = api.types.insert(path, definition(&document, item)),
            "trait" => {
                let items = each(&inner["items"]).map(|id| document.item(id));
                let provided = items.filter(|it| it["inner"]["function"]["has_body"] == true);
                let functions = provided.filter_map(|it| function(&document, it)).collect();
                api.traits.insert(path, (document.generics(&inner["generics"]), functions));
            }
            _ => api.free.extend(function(&document, item).map(|it| Function { name: path, ..it })),
        }
    }
    let mut seen = BTreeSet::new();
    impls.retain(|id| seen.insert(id.as_u64()));
    api.impls =
        impls.into_iter().filter_map(|id| implementation(&document, document.item(id))).collect();
    Ok(api)
}

/// Follows modules and `use` items from the root, and gives each item its shortest path.
fn public_items<'a>(document: &Document<'a>) -> Vec<(&'a Value, String)> {
    let root = document.item(&document.json["root"]);
    let mut modules = VecDeque::from([(root, identifier(&root["name"]))]);
    let (mut found, mut seen) = (Vec::new(), BTreeSet::from([root["id"].as_u64()]));
    while let Some((module, path)) = modules.pop_front() {
        for listed in each(&module["inner"]["module"]["items"]).map(|id| document.item(id)) {
            let (item, name, is_glob) = match listed["inner"].get("use") {
                Some(import) => {
                    (document.item(&import["id"]), &import["name"], import["is_glob"] == true)
                }
                None => (listed, &listed["name"], false),
            };
            let own_path = format!("{path}::{}", identifier(name));
            let is_module = item["inner"].get("module").is_some();
            let is_hidden = listed["inner"]["module"]["is_stripped"] == true;
            if item.is_null()
                || is_hidden
                || is_glob && !is_module
                || !seen.insert(item["id"].as_u64())
            {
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

/// Formats spell attributes in several ways, and all hold the name.
fn has_attribute(item: &Value, name: &str) -> bool {
    item["attrs"].to_string().contains(name)
}

fn mentions_panic(item: &Value) -> bool {
    text(&item["docs"]).to_lowercase().contains("panic")
}

fn definition(document: &Document<'_>, item: &Value) -> Definition {
    let (kind, inner) = variant(&item["inner"]);
    let declared = document.declared(&inner["generics"]);
    let defaults: Bindings =
        declared.iter().filter_map(|(name, it)| Some((name.clone(), it.clone()?))).collect();
    let shape = |item: &Value, name| {
        let (ids, brackets, hides) = match variant(&variant(&item["inner"]).1["kind"]) {
            ("tuple", ids) => (ids, Some(("(", ")")), each(ids).any(Value::is_null)),
            (_, Value::Null) => (&Value::Null, None, false),
            (_, it) => (&it["fields"], Some((" { ", " }")), it["has_stripped_fields"] == true),
        };
        let field = |it: &Value| {
            (identifier(&it["name"]), document.ty(&it["inner"]["struct_field"]).with(&defaults))
        };
        let fields =
            each(ids).filter(|id| !id.is_null()).map(|id| field(document.item(id))).collect();
        Shape {
            variant: name,
            fields,
            brackets,
            is_whole: !hides && !has_attribute(item, "non_exhaustive"),
        }
    };
    let variants = each(&inner["variants"]).map(|id| document.item(id));
    Definition {
        parameters: declared.into_iter().map(|(name, _)| name).collect(),
        shapes: match kind {
            "struct" => vec![shape(item, None)],
            _ => variants.map(|it| shape(it, Some(identifier(&it["name"])))).collect(),
        },
        hides_variants: inner["has_stripped_variants"] == true,
    }
}

/// A constant is a function of nothing.
fn function(document: &Document<'_>, item: &Value) -> Option<Function> {
    let (kind, inner) = variant(&item["inner"]);
    let (form, output) = match kind {
        "function" if inner["sig"]["inputs"][0][0] == "self" => {
            (Form::Method, document.ty(&inner["sig"]["output"]))
        }
        "function" => (Form::Function, document.ty(&inner["sig"]["output"])),
        "constant" | "assoc_const" => (Form::Constant, document.ty(&inner["type"])),
        "static" if inner["is_mutable"] != true => {
            (Form::Static, document.ty(&inner["type"]).borrowed(false))
        }
        _ => return None,
    };
    let generics = RefCell::<Generics>::new(document.generics(&inner["generics"]));
    let as_parameter = |ty: &Ty| {
        let Ty::Opaque(bounds) = ty else { return None };
        let name = format!("{} {}", ty.spell(), generics.borrow().parameters.len());
        generics.borrow_mut().add(name.clone(), bounds.clone());
        Some(Ty::Parameter(name))
    };
    let inputs =
        each(&inner["sig"]["inputs"]).map(|it| document.ty(&it[1]).map(&as_parameter)).collect();
    let obstacles = [("is_unsafe", "it is `unsafe`"), ("is_async", "it is `async`")];
    Some(Function {
        name: identifier(&item["name"]),
        obstacle: obstacles.iter().find(|(flag, _)| inner["header"][flag] == true).map(|it| it.1),
        may_panic: mentions_panic(item),
        must_be_used: has_attribute(item, "must_use"),
        is_deprecated: !item["deprecation"].is_null(),
        generics: generics.into_inner(),
        inputs,
        output,
        form,
    })
}

fn implementation(document: &Document<'_>, item: &Value) -> Option<Impl> {
    let inner = item["inner"].get("impl")?;
    if inner["is_synthetic"] == true
        || inner["is_negative"] == true
        || !inner["blanket_impl"].is_null()
    {
        return None;
    }
    let items = || each(&inner["items"]).map(|id| document.item(id));
    let associated = |it: &Value| {
        Some((text(&it["name"]).into(), document.ty(&it["inner"].get("assoc_type")?["type"])))
    };
    let functions = items().filter_map(|it| function(document, it));
    let target = inner["for"].get("borrowed_ref").map_or(&inner["for"], |it| &it["type"]);
    Some(Impl {
        generics: document.generics(&inner["generics"]),
        defaults: document.defaults(&target["resolved_path"]),
        target: document.ty(&inner["for"]),
        of_trait: inner["trait"].is_object().then(|| document.bound(&inner["trait"])),
        functions: functions
            .map(|it| Function { may_panic: it.may_panic || mentions_panic(item), ..it })
            .collect(),
        associated: items().filter_map(associated).collect(),
        is_derived: has_attribute(item, "automatically_derived"),
    })
}
