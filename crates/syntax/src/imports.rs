//! The names that a file's modules import, one by one.

use redden_model::Span;
use syn::UseTree;

use crate::declarations::each_module_item;
use crate::{Edition, compact, name, parse, span};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// The inline modules round it.
    pub scope: String,
    /// `*` for a glob.
    pub name: String,
    pub path: String,
    /// Its `cfg` attributes.
    pub conditions: String,
    /// A statement that imports this name alone, in the same way.
    pub code: String,
    pub statement: Span,
    pub is_public: bool,
}

/// Those inside a function are left out. A file that does not parse has none.
pub fn imports(text: &str, edition: Edition) -> Vec<Import> {
    let Ok(file) = parse(text, edition) else { return Vec::new() };
    let mut all = Vec::new();
    each_module_item(&file.items, "", &mut |item, scope| {
        let syn::Item::Use(statement) = item else { return };
        let conditions = statement.attrs.iter().filter(|it| it.path().is_ident("cfg"));
        let conditions = String::from_iter(conditions.map(|it| &text[span(it).range()]));
        let root = if statement.leading_colon.is_some() { "::" } else { "" };
        let visibility = compact(&statement.vis);
        for (path, name) in leaves(&statement.tree, root) {
            let rest = if name == "*" { String::new() } else { format!(" as {name}") };
            all.push(Import {
                code: format!("{conditions}{visibility} use {path}{rest};").trim().into(),
                scope: scope.into(),
                conditions: conditions.split_whitespace().collect(),
                statement: span(statement),
                is_public: !visibility.is_empty(),
                name,
                path,
            });
        }
    });
    all
}

/// Each path with the name that it gets.
fn leaves(tree: &UseTree, before: &str) -> Vec<(String, String)> {
    let path = |last: &syn::Ident| match before.strip_suffix("::") {
        Some(parent) if last == "self" => parent.to_owned(),
        _ => format!("{before}{}", name(last)),
    };
    match tree {
        UseTree::Path(it) => leaves(&it.tree, &format!("{before}{}::", name(&it.ident))),
        UseTree::Group(it) => it.items.iter().flat_map(|it| leaves(it, before)).collect(),
        UseTree::Glob(_) => vec![(format!("{before}*"), "*".into())],
        UseTree::Rename(it) => vec![(path(&it.ident), name(&it.rename))],
        UseTree::Name(it) => {
            let path = path(&it.ident);
            let name = path.rsplit("::").next().unwrap_or_default().into();
            vec![(path, name)]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_becomes_one_statement_for_each_name() {
        let text =
            "#[cfg(a)] pub use b::{self, c::*, d as e}; mod m { use ::f::G; } fn h() { use i::J; }";
        let found = imports(text, Edition::E2021).into_iter().map(|it| it.scope + &it.code);
        assert_eq!(
            Vec::from_iter(found),
            [
                "#[cfg(a)]pub use b as b;",
                "#[cfg(a)]pub use b::c::*;",
                "#[cfg(a)]pub use b::d as e;",
                "m::use ::f::G as G;"
            ]
        );
    }
}
