//! What sets a field or picks a variant: a flag that clap derives, or a public method.

use std::collections::BTreeMap;

use heck::ToKebabCase;
use redden_model::Span;
use redden_syntax::{compact, name, span};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Lit, Meta, Token};

use super::Parsed;

#[derive(Default)]
pub(super) struct Settings {
    /// A field's name, its type, and its flag.
    flags: Vec<(String, String, String)>,
    /// An enum's name, a variant's, and the word for it on a command line.
    choices: Vec<(String, String, String)>,
    /// A field's name, and the place where a method assigns a parameter to it.
    assigned: Vec<(String, Span)>,
    parameters: Vec<String>,
}

/// Each row is a name as a condition would spell it, and what sets it. `.field` is of any value.
pub(super) fn setters(
    parsed: &[Parsed],
    is_public: impl Fn(usize, usize) -> bool,
) -> BTreeMap<String, String> {
    let mut set_by = BTreeMap::new();
    let mut by_type = BTreeMap::new();
    for (field, written_type, flag) in parsed.iter().flat_map(|it| &it.settings.flags) {
        set_by.entry(format!(".{field}")).or_insert_with(|| flag.clone());
        let mut names = written_type.split(|it: char| !it.is_alphanumeric() && it != '_');
        by_type.entry(names.rfind(|it| !it.is_empty())).or_insert(flag);
    }
    for (file, Parsed { settings, items, .. }) in parsed.iter().enumerate() {
        for (choice, variant, word) in &settings.choices {
            let flag = by_type.get(&Some(choice)).map(|flag| format!("{flag} {word}"));
            set_by.extend(flag.map(|it| (format!("{choice}::{variant}"), it)));
        }
        for (field, at) in &settings.assigned {
            if let Some(method) = items.innermost(*at).filter(|&it| is_public(file, it)) {
                set_by.entry(format!("self.{field}")).or_insert_with(|| items.all[method].label());
            }
        }
    }
    set_by
}

/// What the attributes with one of these names hold.
fn arguments(attributes: &[Attribute], names: &[&str]) -> Vec<Meta> {
    let own = attributes.iter().filter(|it| names.iter().any(|name| it.path().is_ident(name)));
    let parse =
        |it: &Attribute| it.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    own.filter_map(|it| parse(it).ok()).flatten().collect()
}

fn derives(attributes: &[Attribute], traits: &[&str]) -> bool {
    let derived = arguments(attributes, &["derive"]);
    let mut lasts = derived.iter().filter_map(|it| it.path().segments.last());
    lasts.any(|last| traits.iter().any(|it| last.ident == it))
}

/// `Some(None)` where the key has no text, as `long` has none in `#[arg(long)]`.
fn value(arguments: &[Meta], key: &str) -> Option<Option<String>> {
    let literal = match arguments.iter().find(|it| it.path().is_ident(key))? {
        Meta::List(list) => list.parse_args().ok(),
        Meta::NameValue(syn::MetaNameValue { value: Expr::Lit(it), .. }) => Some(it.lit.clone()),
        _ => None,
    };
    Some(match literal {
        Some(Lit::Str(it)) => Some(it.value()),
        Some(Lit::Char(it)) => Some(it.value().into()),
        _ => None,
    })
}

fn flag(field: &str, attributes: &[Attribute]) -> Option<String> {
    let own = arguments(attributes, &["arg", "clap", "structopt", "command"]);
    if ["flatten", "subcommand", "skip"].iter().any(|it| value(&own, it).is_some()) {
        return None;
    }
    Some(match (value(&own, "long"), value(&own, "short")) {
        (Some(long), _) => format!("--{}", long.unwrap_or_else(|| field.to_kebab_case())),
        (_, Some(short)) => {
            format!("-{}", short.unwrap_or_else(|| field.chars().take(1).collect()))
        }
        _ => format!("<{}>", value(&own, "value_name").flatten().unwrap_or(field.to_uppercase())),
    })
}

impl Visit<'_> for Settings {
    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        if !derives(&item.attrs, &["Parser", "Args", "StructOpt"]) {
            return;
        }
        for field in &item.fields {
            let own = field.ident.as_ref().map(name).unwrap_or_default();
            self.flags.extend(flag(&own, &field.attrs).map(|it| (own, compact(&field.ty), it)));
        }
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        if !derives(&item.attrs, &["ValueEnum"]) {
            return;
        }
        for variant in &item.variants {
            let given = value(&arguments(&variant.attrs, &["value", "clap"]), "name").flatten();
            let word = given.unwrap_or_else(|| name(&variant.ident).to_kebab_case());
            self.choices.push((name(&item.ident), name(&variant.ident), word));
        }
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        let parameter = |it: &syn::FnArg| match it {
            syn::FnArg::Typed(it) => Some(compact(&it.pat)),
            syn::FnArg::Receiver(_) => None,
        };
        self.parameters = method.sig.inputs.iter().filter_map(parameter).collect();
        visit::visit_impl_item_fn(self, method);
        self.parameters.clear();
    }

    fn visit_expr_assign(&mut self, assignment: &syn::ExprAssign) {
        if let Expr::Field(syn::ExprField { member: syn::Member::Named(field), .. }) =
            &*assignment.left
            && let value = compact(&assignment.right)
            && self.parameters.iter().any(|it| value == *it || value == format!("Some({it})"))
        {
            self.assigned.push((name(field), span(field)));
        }
    }
}
