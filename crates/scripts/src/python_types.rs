//! The types that Python code writes outside annotations, as in `Zone = Literal["inner", "outer"]`.

use std::collections::{HashMap, HashSet};

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{children, descendants, role, span, unwrapped};

const MODULES: &str = "typing typing_extensions collections.abc";
/// These are known by name too, since many projects take them from a module of their own.
const FORMS: &str = "Annotated Callable Generic Literal Optional Protocol Union";
const MAKERS: &str = "TypeVar NewType ParamSpec TypeVarTuple ForwardRef TypeAliasType";
/// They take the name of the type, and then its fields.
const RECORD_MAKERS: &str = "TypedDict NamedTuple";
const BUILT_IN: &str = "bool bytes dict float frozenset int list set str tuple type";

struct Names<'a> {
    script: &'a Script<'a>,
    /// By its name here, the own name of what is imported from one of the modules of types.
    members: HashMap<&'a str, &'a str>,
    /// The names of those modules here.
    modules: HashSet<&'a str>,
    /// The names that the file gives to values of its own, which hide a built-in type.
    variables: HashSet<&'a str>,
}

impl Script<'_> {
    pub(crate) fn python_types(&self) -> Vec<Span> {
        if self.language != Language::Python {
            return Vec::new();
        }
        let names = Names::of(self);
        descendants(self.root()).filter_map(|node| names.type_at(node)).collect()
    }
}

impl<'a> Names<'a> {
    fn of(script: &'a Script<'a>) -> Self {
        let mut names = Self {
            script,
            members: HashMap::new(),
            modules: HashSet::new(),
            variables: HashSet::new(),
        };
        for node in descendants(script.root()) {
            match node.kind() {
                "import_statement" | "import_from_statement" => names.import(node),
                "identifier" if has(BUILT_IN, script.code(node)) && is_bound(node) => {
                    names.variables.insert(script.code(node));
                }
                _ => {}
            }
        }
        names
    }

    fn import(&mut self, statement: Node<'_>) {
        let code = |node| self.script.code(node);
        let source = statement.child_by_field_name("module_name").map(code);
        for imported in statement.children_by_field_name("name", &mut statement.walk()) {
            let own = code(imported.child_by_field_name("name").unwrap_or(imported));
            let here = imported.child_by_field_name("alias").map_or(own, code);
            match source {
                Some(module) if has(MODULES, module) => self.members.extend([(here, own)]),
                None if has(MODULES, own) => self.modules.extend([here]),
                _ => {}
            }
        }
    }

    /// The own name of what a node names in one of the modules of types.
    fn member(&self, node: Node<'_>) -> Option<&'a str> {
        if !has("identifier attribute", node.kind()) {
            return None;
        }
        let code = self.script.code(node);
        let (owner, name) = code.rsplit_once('.').unwrap_or(("", code));
        let is_known = self.modules.contains(owner) || has(FORMS, name) || has(MAKERS, name);
        self.members.get(code).copied().or(is_known.then_some(name))
    }

    fn type_at(&self, node: Node<'_>) -> Option<Span> {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            // A variable may be given a type to work with, so only an alias is covered whole.
            "expression_statement" if node.parent()?.kind() == "module" => {
                let value = unwrapped(node).child_by_field_name("right")?;
                (value.kind() != "identifier" && self.is_type(value)).then(|| span(node))
            }
            "call" if has(RECORD_MAKERS, self.member(field("function")?)?) => {
                Some(span(field("arguments")?.named_child(0)?))
            }
            // What follows the type is made and read at run time, as a validator is.
            "subscript" if self.member(field("value")?) == Some("Annotated") => {
                Some(span(field("subscript")?))
            }
            "subscript" if is_base_class(node) => Some(span(node)),
            "subscript" | "binary_operator" | "call" => self.is_type(node).then(|| span(node)),
            _ => None,
        }
    }

    fn is_type(&self, node: Node<'_>) -> bool {
        let field = |name| node.child_by_field_name(name);
        let code = self.script.code(node);
        match node.kind() {
            "identifier" => has(BUILT_IN, code) && !self.variables.contains(code),
            "parenthesized_expression" => node.named_child(0).is_some_and(|it| self.is_type(it)),
            "call" => {
                field("function").and_then(|it| self.member(it)).is_some_and(|it| has(MAKERS, it))
            }
            "subscript" => field("value").is_some_and(|form| match self.member(form) {
                Some(name) => name != "Annotated",
                None => self.is_type(form),
            }),
            "binary_operator" => {
                let is_union = field("operator").is_some_and(|it| it.kind() == "|");
                let is_member = |it: Node<'_>| it.kind() == "none" || self.is_type(it);
                is_union && children(node).into_iter().any(is_member)
            }
            _ => false,
        }
    }
}

fn is_base_class(node: Node<'_>) -> bool {
    node.parent().and_then(role).is_some_and(|(_, field)| field == "superclasses")
}

fn is_bound(name: Node<'_>) -> bool {
    role(name).is_some_and(|(parent, field)| match parent.kind() {
        "assignment" | "for_statement" | "for_in_clause" => field == "left",
        "default_parameter" | "typed_default_parameter" | "named_expression" => field == "name",
        kind => {
            has("parameters lambda_parameters typed_parameter pattern_list as_pattern_target", kind)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The outermost stretch, if there is any.
    fn covered(code: &str) -> Option<String> {
        let text =
            format!("import typing as t\nfrom typing import Literal as L, TypedDict\n{code}");
        let spans = Script::parse(Language::Python, "", &text).unwrap().python_types();
        spans.first().map(|it| text[it.range()].to_owned())
    }

    #[test]
    fn a_type_is_known_under_any_name() {
        for alias in ["A = L['a', 1]", "A = t.List['B']", "A = B | None", "A = dict[str, 'B']"] {
            assert_eq!(covered(alias).unwrap(), alias);
        }
        assert_eq!(covered("f(t.TypeVar('T'), 1)").unwrap(), "t.TypeVar('T')");
        assert_eq!(covered("A = TypedDict('A', {'b': int})").unwrap(), "'A'");
        assert_eq!(covered("A = t.Annotated['B', Field(gt=0)]").unwrap(), "'B'");
        assert_eq!(covered("class A(Base['B']): pass").unwrap(), "Base['B']");
    }

    #[test]
    fn values_that_look_like_types_are_none() {
        for code in
            ["A = B | C", "A = b['c']", "def f(list): return list[0]", "A = t.get_args(B)[0]"]
        {
            assert_eq!(covered(code), None, "{code}");
        }
    }
}
