//! Tells which fields of a struct have changed, where nothing else can notice that.

use std::collections::BTreeSet;

use syn::punctuated::Punctuated;
use syn::{Attribute, Fields, ItemStruct, Path, Token, Visibility};

use crate::attributes::are_idle;
use crate::{Edition, compact, name, parse_fragment};

/// The derives that decide nothing by the value of a field.
const IDLE_DERIVES: [&str; 2] = ["Clone", "Copy"];

/// The names of the fields that have come, gone or changed between two texts of a struct. It is
/// `None` if code can notice the change without naming one: if the struct is public, has a derive
/// that reads its fields, or differs in its head or in the order in which its fields are dropped.
pub fn changed_fields(before: &str, now: &str, edition: Edition) -> Option<BTreeSet<String>> {
    let before = PlainStruct::parse(before, edition)?;
    let now = PlainStruct::parse(now, edition)?;
    let names_in_both = |own: &PlainStruct, other: &PlainStruct| {
        let names = own.fields.iter().map(|field| field.name.clone());
        Vec::from_iter(names.filter(|name| other.fields.iter().any(|it| it.name == *name)))
    };
    if before.head != now.head || names_in_both(&before, &now) != names_in_both(&now, &before) {
        return None;
    }
    let before = BTreeSet::from_iter(before.fields);
    let now = BTreeSet::from_iter(now.fields);
    Some(before.symmetric_difference(&now).map(|field| field.name.clone()).collect())
}

struct PlainStruct {
    head: String,
    fields: Vec<Field>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Field {
    name: String,
    visibility_and_type: String,
}

impl PlainStruct {
    fn parse(text: &str, edition: Edition) -> Option<Self> {
        let mut item: ItemStruct = parse_fragment(text, edition).ok()?;
        let Fields::Named(named) = std::mem::replace(&mut item.fields, Fields::Unit) else {
            return None;
        };
        item.attrs.retain(|attribute| !are_idle(std::slice::from_ref(attribute)));
        if matches!(item.vis, Visibility::Public(_)) || !item.attrs.iter().all(is_an_idle_derive) {
            return None;
        }
        let mut fields = Vec::new();
        for field in named.named {
            if !are_idle(&field.attrs) {
                return None;
            }
            let visibility_and_type = format!("{} {}", compact(&field.vis), compact(&field.ty));
            fields.push(Field { name: name(field.ident.as_ref()?), visibility_and_type });
        }
        Some(Self { head: compact(&item), fields })
    }
}

fn is_an_idle_derive(attribute: &Attribute) -> bool {
    let is_idle = |path: &Path| IDLE_DERIVES.iter().any(|name| path.is_ident(name));
    let paths = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
    attribute.path().is_ident("derive") && paths.is_ok_and(|paths| paths.iter().all(is_idle))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(head: &str, fields: &str) -> Option<String> {
        let before = format!("{head} {{ a: u8, b: u8, c: u8 }}");
        let names = changed_fields(&before, &format!("{head} {{ {fields} }}"), Edition::E2021)?;
        Some(String::from_iter(names))
    }

    #[test]
    fn the_fields_that_came_went_or_have_another_type_are_named() {
        let head = "/** Why. */ #[derive(Copy, Clone)] pub(crate) struct S<'a>";
        assert_eq!(changed(head, "d: u8, a: u16, /** Why. */ c: u8").unwrap(), "abd");
    }

    #[test]
    fn none_is_named_where_other_code_may_notice() {
        for head in ["pub struct S", "#[derive(Debug)] struct S", "#[repr(C)] struct S"] {
            assert_eq!(changed(head, "a: u8"), None, "{head}");
        }
        for fields in ["b: u8, a: u16", "#[cfg(unix)] a: u8"] {
            assert_eq!(changed("struct S", fields), None, "{fields}");
        }
        assert_eq!(
            changed_fields("struct S { a: T }", "struct S<T> { a: T }", Edition::E2021),
            None
        );
    }
}
