//! The variables of a function that can be renamed with no effect.

use std::collections::{HashMap, HashSet};

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{children, descendants, role, span};

/// The names through which code can reach a variable by its name.
const REFLECTION: &str = "eval exec locals vars dir f_locals with_statement";
/// A name inside one of these can be seen from outside, or is not the function's own variable.
const EXPOSING: &str = "parameters lambda_parameters global_statement nonlocal_statement \
                        import_statement import_from_statement class_definition case_pattern";
/// The name in these is that of a thing, and stays with it.
const NAMED: &str = "function_definition function_declaration function_expression \
                     generator_function_declaration generator_function class class_declaration \
                     enum_declaration jsx_opening_element jsx_closing_element \
                     jsx_self_closing_element";
const SCOPES: &str = "statement_block switch_body for_statement";

/// How a token is compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// By its text.
    Word,
    /// By which variable it is.
    Local,
    /// In both ways. It has the name of a variable and may not be one, so that name must stay.
    Both,
}

pub(super) struct Locals<'a> {
    function: Span,
    /// For each name, the parts of the function in which it is sure to be a local variable.
    scopes: HashMap<&'a str, Vec<Span>>,
    /// The variables that give their name to a function or a class that has none.
    naming: HashSet<&'a str>,
    is_reflective: bool,
}

impl<'a> Locals<'a> {
    pub(super) fn of(script: &Script<'a>, function: Node<'_>) -> Self {
        let mut scopes = HashMap::<_, Vec<Span>>::new();
        let mut naming = HashSet::new();
        let mut is_reflective = false;
        for node in descendants(function) {
            is_reflective |= has(REFLECTION, node.kind());
            if node.kind() != "identifier" {
                continue;
            }
            is_reflective |= has(REFLECTION, script.code(node));
            let Some((parent, field)) = role(node) else { continue };
            if has("name left pattern", field) && assigns_anonymous(parent) {
                naming.insert(script.code(node));
            }
            let binders = script.grammar.binders;
            if has(binders, parent.kind()) || has(binders, &format!("{}.{field}", parent.kind())) {
                scopes.entry(script.code(node)).or_default().extend(scope_of(script, parent));
            }
        }
        Self { function: span(function), scopes, naming, is_reflective }
    }

    /// `ancestors` are the nodes that enclose the leaf, outermost first.
    pub(super) fn reading(&self, name: &str, leaf: Node<'_>, ancestors: &[Node<'_>]) -> Reading {
        let Some(scopes) = self.scopes.get(name) else { return Reading::Word };
        let Some((parent, field)) = role(leaf) else { return Reading::Word };
        let is_member = has("property_identifier", leaf.kind())
            || field == "attribute"
            || parent.kind() == "keyword_argument" && field == "name";
        if is_member {
            return Reading::Word;
        }
        let mut inside = ancestors.iter().filter(|it| self.function.contains(span(**it)));
        let is_exposed = self.is_reflective
            || self.naming.contains(name)
            || field == "name" && has(NAMED, parent.kind())
            || inside.any(|it| has(EXPOSING, it.kind()));
        let is_variable = has("identifier shorthand_property_identifier", leaf.kind())
            && scopes.iter().any(|scope| scope.contains(span(leaf)));
        if is_variable && !is_exposed { Reading::Local } else { Reading::Both }
    }
}

/// Whether JavaScript names the value of this declaration or assignment after its variable.
fn assigns_anonymous(binder: Node<'_>) -> bool {
    let mut value = binder.child_by_field_name("value").or(binder.child_by_field_name("right"));
    let wrappers = "parenthesized_expression as_expression satisfies_expression";
    while let Some(wrapper) = value.filter(|it| has(wrappers, it.kind())) {
        value = children(wrapper).into_iter().find(|it| it.is_named() && it.kind() != "comment");
    }
    value.is_some_and(|it| {
        has("arrow_function function_expression generator_function class", it.kind())
            && it.child_by_field_name("name").is_none()
    })
}

/// Where the name that `binder` binds is sure to mean that variable.
fn scope_of(script: &Script<'_>, binder: Node<'_>) -> Vec<Span> {
    let mut around = std::iter::successors(Some(binder), Node::parent);
    if binder.kind() == "for_in_clause" {
        return binder.parent().map(comprehension_scope).unwrap_or_default();
    }
    if script.language == Language::Python {
        let owner = around.find(|it| has("function_definition class_definition", it.kind()));
        let function = owner.filter(|it| it.kind() == "function_definition");
        return Vec::from_iter(function.and_then(|it| it.child_by_field_name("body")).map(span));
    }
    // In `constructor(private seats)` the parameter is a field too.
    let makes_field = |it: &Node<'_>| has("accessibility_modifier readonly", it.kind());
    let scope = match binder.kind() {
        _ if children(binder).iter().any(makes_field) => None,
        "arrow_function" => Some(span(binder)),
        "variable_declarator" => around.find(|it| has(SCOPES, it.kind())).map(span),
        // With no `const`, `let` or `var`, the loop assigns to a variable from outside.
        "for_in_statement" => binder.child_by_field_name("kind").map(|_| span(binder)),
        _ => around.find(|it| it.kind() == "formal_parameters").and_then(|parameters| {
            Some(Span::new(parameters.start_byte(), parameters.parent()?.end_byte()))
        }),
    };
    Vec::from_iter(scope)
}

/// All of a comprehension but its first iterable, which is evaluated outside it.
fn comprehension_scope(comprehension: Node<'_>) -> Vec<Span> {
    let first = children(comprehension).into_iter().find(|it| it.kind() == "for_in_clause");
    let Some(first) = first else { return Vec::new() };
    let Some(iterable) = first.child_by_field_name("right") else { return Vec::new() };
    vec![
        Span::new(comprehension.start_byte(), iterable.start_byte()),
        Span::new(first.end_byte(), comprehension.end_byte()),
    ]
}
