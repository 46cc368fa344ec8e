//! The modules that a script loads at its top level, and the names that it takes from them.

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{children, descendants, span};

/// One module that one statement loads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    pub statement: Span,
    /// As it is written, such as `..shop.cart` or `./cart.js`.
    pub module: String,
    /// What else the statement says of how it is loaded, such as `type`.
    pub manner: String,
    pub names: Vec<ImportedName>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImportedName {
    /// The name in this file. It is `*` where all of the module's names are taken.
    pub name: String,
    /// The name in the module. `None` stands for the module itself.
    pub member: Option<String>,
}

impl Script<'_> {
    /// A statement that is not understood in full is left out.
    pub fn imports(&self) -> Vec<Import> {
        if self.root().has_error() {
            return Vec::new();
        }
        let mut all = Vec::new();
        for statement in children(self.root()) {
            match (self.language, statement.kind()) {
                (Language::Python, "import_statement") => {
                    all.extend(self.python_modules(statement));
                }
                (Language::Python, "import_from_statement") => {
                    all.extend(self.python_members(statement));
                }
                (_, "import_statement" | "export_statement") => {
                    all.extend(self.ecmascript_import(statement));
                }
                _ => {}
            }
        }
        all
    }

    /// The code of each statement at the top of a Python file that is no definition and no import.
    pub fn loose_statements(&self) -> Vec<&str> {
        let is_loose = |statement: &Node<'_>| {
            let kind = statement.kind();
            !kind.ends_with("_definition") && !kind.contains("import_") && kind != "comment"
        };
        children(self.root()).into_iter().filter(is_loose).map(|it| self.code(it)).collect()
    }

    fn without_spaces(&self, node: Node<'_>) -> String {
        self.code(node).split_whitespace().collect()
    }

    /// Each name after Python's `import`, with the alias that it is given.
    fn python_names(&self, statement: Node<'_>) -> Vec<(String, Option<String>)> {
        let mut names = Vec::new();
        for node in statement.children_by_field_name("name", &mut statement.walk()) {
            let name = node.child_by_field_name("name").unwrap_or(node);
            let alias = node.child_by_field_name("alias").map(|it| self.code(it).to_owned());
            names.push((self.without_spaces(name), alias));
        }
        names
    }

    /// Reads `import a.b, c as d`.
    fn python_modules(&self, statement: Node<'_>) -> Vec<Import> {
        let import = |(module, alias): (String, Option<String>)| {
            let package = module.split('.').next().unwrap_or_default().to_owned();
            // With no alias, the name stands for the package and not for the module.
            let manner = if alias.is_none() && package != module { "package" } else { "" };
            let names = vec![ImportedName { name: alias.unwrap_or(package), member: None }];
            Import { statement: span(statement), module, manner: manner.into(), names }
        };
        self.python_names(statement).into_iter().map(import).collect()
    }

    /// Reads `from a import b, c as d`.
    fn python_members(&self, statement: Node<'_>) -> Option<Import> {
        let module = self.without_spaces(statement.child_by_field_name("module_name")?);
        let mut names = Vec::new();
        for (member, alias) in self.python_names(statement) {
            names
                .push(ImportedName { name: alias.unwrap_or(member.clone()), member: Some(member) });
        }
        if children(statement).iter().any(|it| it.kind() == "wildcard_import") {
            names.push(ImportedName { name: "*".into(), member: None });
        }
        Some(Import { statement: span(statement), module, manner: String::new(), names })
    }

    /// Reads `import a, * as b, { c as d } from "e"`, and `export { c as d } from "e"`.
    fn ecmascript_import(&self, statement: Node<'_>) -> Option<Import> {
        let source = self.code(statement.child_by_field_name("source")?);
        let module = source.get(1..source.len() - 1)?.to_owned();
        let mut manner = String::new();
        let mut names = Vec::new();
        for node in descendants(statement) {
            let parent = node.parent().map_or("", |it| it.kind());
            match node.kind() {
                "import_attribute" => manner += &self.without_spaces(node),
                "export" => manner += "export",
                "*" if parent == "export_statement" => {
                    names.push(ImportedName { name: "*".into(), member: None });
                }
                "namespace_export" => {
                    let name = self.code(*children(node).last()?).into();
                    names.push(ImportedName { name, member: None });
                }
                "import_specifier" | "export_specifier" => {
                    let member = node.child_by_field_name("name")?;
                    let name = node.child_by_field_name("alias").unwrap_or(member);
                    let member = Some(self.code(member).into());
                    names.push(ImportedName { name: self.code(name).into(), member });
                }
                "identifier" if has("import_clause namespace_import", parent) => {
                    let member = (parent == "import_clause").then(|| "default".into());
                    names.push(ImportedName { name: self.code(node).into(), member });
                }
                "type" | "typeof"
                    if parent.ends_with("_statement") || parent == "export_specifier" =>
                {
                    manner += node.kind()
                }
                _ => {}
            }
        }
        Some(Import { statement: span(statement), module, manner, names })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn imports(language: Language, text: &str) -> Vec<String> {
        let describe = |import: Import| {
            let names = import.names.into_iter();
            let names = names.map(|it| format!(" {}={}", it.name, it.member.unwrap_or_default()));
            format!("{}[{}]{}", import.module, import.manner, String::from_iter(names))
        };
        Script::parse(language, "", text).unwrap().imports().into_iter().map(describe).collect()
    }

    #[test]
    fn each_module_comes_with_the_names_that_are_taken_from_it() {
        let python = "import a.b, c as d\nfrom ..e import (f, g as h)\nfrom i import *\n";
        assert_eq!(
            imports(Language::Python, python),
            ["a.b[package] a=", "c[] d=", "..e[] f=f h=g", "i[] *="]
        );
        let script = "import './a'; import b, * as c from 'd'; import type { e as f } from 'g'";
        assert_eq!(
            imports(Language::TypeScript, script),
            ["./a[]", "d[] b=default c=", "g[type] f=e"]
        );
    }
}
