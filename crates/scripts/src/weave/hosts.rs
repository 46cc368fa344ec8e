//! Finds an edit's host, by parsing the edited text and comparing the two trees.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{children, descendants, role, span};

/// Their names belong to the block that they stand in.
const DECLARATIONS: &str = "lexical_declaration function_declaration generator_function_declaration \
                            class_declaration abstract_class_declaration enum_declaration \
                            export_statement import_statement function_signature using_declaration";
/// Python's places that bind a name in the function round them.
const BINDERS: &str = "assignment.left augmented_assignment.left for_statement.left pattern_list \
                       tuple_pattern list_pattern list_splat_pattern as_pattern_target \
                       named_expression.name dotted_name aliased_import function_definition.name \
                       class_definition.name global_statement nonlocal_statement delete_statement";

/// Of two with one span, the earlier is the outer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// Statements, with their braces if the language has any. `indent` is the start of the line
    /// that says how deep they are.
    Block {
        indent: usize,
    },
    Statement,
    Expression {
        opens_statement: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Host {
    pub(super) span: Span,
    pub(super) form: Form,
}

/// An outer host comes before those inside it.
impl Ord for Host {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |it: &Self| (it.span.start, Reverse(it.span.end), it.form);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Host {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Script<'_> {
    /// Also gives the host's edited text, as [`Self::guarded_text`] does.
    pub(super) fn host_of(&self, edit: Span, replacement: &str) -> Option<(Host, String)> {
        let (edit, replacement) = self.past_header(edit, replacement);
        let text = [&self.text[..edit.start], replacement, &self.text[edit.end..]].concat();
        let edited = self.edited(edit, &text);
        let smallest = self.root().descendant_for_byte_range(edit.start, edit.end)?;
        let around = Vec::from_iter(std::iter::successors(Some(smallest), Node::parent));
        let is_in = |kinds| around.iter().any(|it| has(kinds, it.kind()));
        // Before 3.12, Python refuses the quotes of an f-string inside it.
        let may_not_parse = is_in("interpolation") && replacement.contains(['"', '\'']);
        if may_not_parse || is_in("ERROR") || edited.root().has_error() && !self.root().has_error()
        {
            return None;
        }
        // `f"{a=}"` prints its own code, and a pattern is no expression.
        let opaque = around.iter().rposition(|it| has("interpolation case_pattern", it.kind()));
        around[opaque.unwrap_or(0)..].iter().find_map(|&node| {
            let host = self.as_host(node).filter(|host| host.span.contains(edit))?;
            let after = Span::new(host.span.start, host.span.end + text.len() - self.text.len());
            Some((host, self.edited_copy(node, host, &edited, after)?))
        })
    }

    /// An edit of a Python body may start on the line of its `def`, where nothing changes.
    fn past_header<'r>(&self, edit: Span, replacement: &'r str) -> (Span, &'r str) {
        let last = self.root().descendant_for_byte_range(edit.end.saturating_sub(1), edit.end);
        let mut around = std::iter::successors(last, Node::parent);
        let first = around.find_map(|node| {
            let body = node.child_by_field_name("body").filter(|it| it.kind() == "block")?;
            let first = self.statements(body).first()?.start_byte();
            let mut gap = self.text.get(edit.start..first)?.lines().map(str::trim);
            (edit.start < first && gap.all(|it| it.is_empty() || it.starts_with('#')))
                .then_some(first)
        });
        first.map_or((edit, replacement), |it| (Span::new(it, edit.end), replacement.trim_start()))
    }

    pub(super) fn as_host(&self, node: Node<'_>) -> Option<Host> {
        let (parent, field) = role(node)?;
        let host = |form| Some(Host { span: span(node), form });
        let is_statement = has(self.grammar.blocks, parent.kind()) && field != "value";
        if !node.is_named() || node.has_error() || node.kind() == "comment" {
            None
        } else if self.language == Language::Python && node.kind() == "block" {
            let statements = self.statements(node);
            let span = Span::new(statements.first()?.start_byte(), statements.last()?.end_byte());
            let form = Form::Block { indent: self.line_start(parent.start_byte()) };
            let is_after_docstring = self.text[..span.start].trim_end().ends_with(';');
            (!is_after_docstring && parent.kind() != "match_statement")
                .then_some(Host { span, form })
        } else if self.language == Language::Python && is_statement {
            let shares_line = !self.is_first_in_line(node.start_byte())
                || self.text[node.end_byte()..].trim_start_matches(' ').starts_with(';');
            let is_fixed =
                has("case_clause future_import_statement", node.kind()) || self.is_docstring(node);
            if shares_line || is_fixed { None } else { host(Form::Statement) }
        } else if self.calls_super(node) {
            None
        } else if node.kind() == "statement_block" {
            let is_of_a_module = has("internal_module module", parent.kind());
            if is_of_a_module { None } else { host(Form::Block { indent: 0 }) }
        } else if is_statement {
            let is_fixed = has(DECLARATIONS, node.kind()) || self.is_docstring(node);
            if is_fixed { None } else { host(Form::Statement) }
        } else {
            let mut openers = std::iter::successors(Some(parent), Node::parent)
                .take_while(|it| it.start_byte() == node.start_byte());
            let opens_statement = openers.any(|it| it.kind() == "expression_statement");
            if self.is_value(node, parent, field) {
                host(Form::Expression { opens_statement })
            } else {
                None
            }
        }
    }

    /// Whether any other expression in parentheses could stand in its place.
    fn is_value(&self, node: Node<'_>, parent: Node<'_>, field: &str) -> bool {
        let places = self.grammar.value_places;
        let is_place =
            has(places, parent.kind()) || has(places, &format!("{}.{field}", parent.kind()));
        // Parentheses end an optional chain, and `delete` and `typeof` look at what they are given.
        let is_in_chain = field == "object" && self.code(node).contains("?.");
        let is_inspected = parent.child(0).is_some_and(|it| has("delete typeof", it.kind()));
        let in_enum =
            || std::iter::successors(Some(parent), Node::parent).any(|it| it.kind() == "enum_body");
        is_place
            && !is_in_chain
            && !is_inspected
            && !has(self.grammar.no_values, node.kind())
            && !in_enum()
    }

    /// TypeScript wants that call at the top level of its constructor.
    fn calls_super(&self, node: Node<'_>) -> bool {
        let is_call = |it: Node<'_>| self.callee(it) == Some("super");
        self.language == Language::TypeScript
            && (is_call(node) || self.statements(node).into_iter().any(is_call))
    }

    /// `after` is where the host is in the edited script.
    fn edited_copy(
        &self,
        node: Node<'_>,
        host: Host,
        edited: &Script<'_>,
        after: Span,
    ) -> Option<String> {
        let cover = edited.root().descendant_for_byte_range(after.start, after.end)?;
        let copy = edited.guarded_text(cover, after);
        let same =
            std::iter::successors(Some(cover), Node::parent).take_while(|it| span(*it) == after);
        let place = |node: Node<'_>| role(node).map(|(parent, field)| (parent.kind(), field));
        let in_place = same.into_iter().find(|&it| place(it) == place(node));
        let fits = match host.form {
            _ if cover.has_error() => false,
            _ if self.language == Language::Python
                && !self.keeps_scope(node, host.span, edited, cover, after) =>
            {
                false
            }
            Form::Expression { .. } => match in_place? {
                // The body of an arrow function.
                block if block.kind() == "statement_block" => {
                    return (copy == "{}").then(|| "void 0".into());
                }
                other => !has(self.grammar.no_values, other.kind()),
            },
            _ if self.language == Language::Python => {
                !copy.trim().is_empty()
                    && (self.is_first_in_line(host.span.start) || !copy.contains('\n'))
            }
            Form::Block { .. } => {
                in_place.is_some_and(|it| it.kind() == node.kind() && !edited.calls_super(it))
            }
            Form::Statement => {
                let statements = in_place.map_or_else(|| children(cover), |it| vec![it]);
                // With no semicolons, an edit can join a statement to its neighbour.
                let is_apart = in_place.is_some() || has(self.grammar.blocks, cover.kind());
                let mut own = statements.into_iter().filter(|it| after.overlaps(span(*it)));
                is_apart && own.all(|it| after.contains(span(it)) && !has(DECLARATIONS, it.kind()))
            }
        };
        fits.then_some(copy)
    }

    /// Python decides from all the text of a function which names are its own, and whether it is a
    /// generator. Both copies must come to the same.
    fn keeps_scope(
        &self,
        node: Node<'_>,
        host: Span,
        edited: &Script<'_>,
        cover: Node<'_>,
        after: Span,
    ) -> bool {
        let mut outer = std::iter::successors(node.parent(), Node::parent);
        let Some(function) = outer.find(|it| it.kind() == "function_definition") else {
            return true;
        };
        let old = self.scope_of(node, host);
        let new = edited.scope_of(cover, after);
        let yields_elsewhere = || {
            let body = function.child_by_field_name("body").unwrap_or(function);
            own_nodes(body).iter().any(|it| it.kind() == "yield" && !host.contains(span(*it)))
        };
        !new.has_declaration
            && (old.yields == new.yields || yields_elsewhere())
            && new.bound.is_subset(&old.bound)
            && old.bound.difference(&new.bound).all(|name| !new.named.contains(name))
    }

    fn scope_of(&self, cover: Node<'_>, within: Span) -> Scope<'_> {
        let mut scope = Scope::default();
        let names =
            descendants(cover).filter(|it| it.kind() == "identifier" && within.contains(span(*it)));
        scope.named.extend(names.map(|it| self.code(it)));
        for node in own_nodes(cover).into_iter().filter(|it| within.contains(span(*it))) {
            scope.yields |= node.kind() == "yield";
            scope.has_declaration |= has("global_statement nonlocal_statement", node.kind());
            if node.kind() == "identifier"
                && let Some((parent, field)) = role(node)
                && (has(BINDERS, parent.kind())
                    || has(BINDERS, &format!("{}.{field}", parent.kind())))
            {
                scope.bound.insert(self.code(node));
            }
        }
        scope
    }

    pub(super) fn line_start(&self, at: usize) -> usize {
        let first = if self.text.starts_with('\u{feff}') { 3.min(at) } else { 0 };
        self.text[..at].rfind('\n').map_or(first, |end| end + 1)
    }

    pub(super) fn is_first_in_line(&self, at: usize) -> bool {
        self.text[self.line_start(at)..at].trim().is_empty()
    }
}

#[derive(Default)]
struct Scope<'a> {
    bound: BTreeSet<&'a str>,
    named: BTreeSet<&'a str>,
    yields: bool,
    has_declaration: bool,
}

/// The node and those under it, but for the bodies of functions.
fn own_nodes(node: Node<'_>) -> Vec<Node<'_>> {
    let is_function = has("function_definition lambda", node.kind());
    let body = if is_function { node.child_by_field_name("body") } else { None };
    let inner = children(node).into_iter().filter(|&it| Some(it) != body).flat_map(own_nodes);
    std::iter::once(node).chain(inner).collect()
}
