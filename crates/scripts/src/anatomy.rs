//! The anatomy of a script.

use std::collections::HashSet;

use redden_model::{Anatomy, Item, ItemKind, Language, Span, Token};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{children, span, unwrapped};

struct Walk<'a> {
    script: &'a Script<'a>,
    anatomy: Anatomy,
    /// The names of the definitions that the walk is in.
    scopes: Vec<&'a str>,
    /// `None` outside any function.
    locals: Option<HashSet<&'a str>>,
}

impl Script<'_> {
    pub fn anatomy(&self) -> Anatomy {
        let mut walk =
            Walk { script: self, anatomy: Anatomy::default(), scopes: Vec::new(), locals: None };
        walk.visit(self.root(), None);
        let mut anatomy = walk.anatomy;
        // Code outside every definition is compared a statement at a time.
        let defined: HashSet<Span> = anatomy.items.iter().map(|item| item.span).collect();
        let loose = self
            .statements(self.root())
            .into_iter()
            .filter(|&it| !defined.contains(&span(it)) && !it.kind().contains("import"))
            // `export { a } from "b"` is compared as an import is.
            .filter(|it| it.child_by_field_name("source").is_none());
        anatomy.items.extend(loose.map(|statement| self.loose_item(statement)));
        let tests = self.in_source_tests();
        for item in &mut anatomy.items {
            item.is_test_code |= tests.iter().any(|test| test.contains(item.span));
        }
        let by_position = |span: &Span| (span.start, std::cmp::Reverse(span.end));
        anatomy.items.sort_by_key(|item| by_position(&item.span));
        anatomy.statements.sort_by_key(by_position);
        anatomy
    }

    fn loose_item(&self, statement: Node<'_>) -> Item {
        let is_wrapper = |node: &Node<'_>| {
            has(self.grammar.wrappers, node.kind()) && node.kind() != "variable_declarator"
        };
        let inner = std::iter::successors(Some(unwrapped(statement)), |node| {
            let is_code = |child: &Node<'_>| child.is_named() && child.kind() != "comment";
            if is_wrapper(node) { children(*node).into_iter().find(is_code) } else { None }
        })
        .last()
        .unwrap_or(statement);
        let field =
            |names: [&str; 2]| names.into_iter().find_map(|name| inner.child_by_field_name(name));
        let (kind, path, body) = match field(["left", "name"]).zip(field(["right", "value"])) {
            _ if has(self.grammar.inert, inner.kind()) => (ItemKind::Other, "", statement),
            Some((name, value)) if !has(self.grammar.loops, inner.kind()) => {
                (ItemKind::Value, self.code(name), value)
            }
            _ => (ItemKind::Function, "(top level)", statement),
        };
        Item {
            kind,
            path: path.into(),
            span: span(statement),
            body: span(body),
            is_test_code: false,
        }
    }
}

impl<'a> Walk<'a> {
    fn token(&mut self, span: Span, text: &str, is_local: bool) {
        self.anatomy.tokens.push(Token { span, text: text.into(), is_local });
    }

    /// `role` is the node's parent's kind, and the field that it is of that.
    fn visit(&mut self, node: Node<'_>, role: Option<(&str, &str)>) {
        let script = self.script;
        let code = self.script.code(node);
        let is_quoted = has(script.grammar.strings, node.kind())
            && script.language != Language::Shell
            && code.starts_with(['"', '\'']);
        let is_last_comma = code == ","
            && node.next_sibling().is_some_and(|next| has(") ] }", next.kind()))
            && role.is_some_and(|(kind, _)| kind != "tuple");
        if node.kind() == "comment"
            || script.is_docstring(node) && script.language == Language::Python
        {
            self.anatomy.comments.push(span(node));
        } else if is_quoted {
            // Formatters change the quotes.
            self.token(span(node), &format!("\"{}", code.trim_matches(['"', '\''])), false);
        } else if node.child_count() == 0
            || has("string heredoc_body string_content template_string", node.kind())
        {
            let (kind, field) = role.unwrap_or_default();
            let is_name = node.kind() == "identifier"
                && field != "attribute"
                && (kind, field) != ("keyword_argument", "name");
            let binds = has(script.grammar.binders, kind)
                || has(script.grammar.binders, &format!("{kind}.{field}"));
            self.locals
                .iter_mut()
                .for_each(|locals| locals.extend((is_name && binds).then_some(code)));
            if !code.trim().is_empty() && code != ";" && !is_last_comma {
                self.token(
                    span(node),
                    code,
                    is_name && self.locals.as_ref().is_some_and(|locals| locals.contains(code)),
                );
            }
        } else {
            self.branch(node);
        }
    }

    fn branch(&mut self, node: Node<'_>) {
        let script = self.script;
        let grammar = self.script.grammar;
        let name = self.define(node);
        self.scopes.extend(name);
        let starts_locals = self.locals.is_none() && has(grammar.functions, node.kind());
        if starts_locals {
            self.locals = Some(HashSet::new());
        }
        self.anatomy.statements.extend(script.statements(node).into_iter().map(span));
        self.anatomy.expressions.extend((!has(grammar.blocks, node.kind())).then(|| span(node)));
        for (child, index) in children(node).into_iter().zip(0..) {
            self.visit(
                child,
                Some((node.kind(), node.field_name_for_child(index).unwrap_or_default())),
            );
        }
        // Where a block ends is all that indentation says.
        if node.kind() == "block"
            && let Some(last) = self.anatomy.tokens.last().map(|it| it.span)
        {
            self.token(last, "end of block", false);
        }
        if starts_locals {
            self.locals = None;
        }
        self.scopes.truncate(self.scopes.len() - usize::from(name.is_some()));
    }

    /// Adds the item that a node defines, if it has a name, and gives that.
    fn define(&mut self, node: Node<'_>) -> Option<&'a str> {
        let grammar = self.script.grammar;
        let kind =
            [(grammar.functions, ItemKind::Function), (grammar.classes, ItemKind::Container)];
        let (_, kind) = kind.into_iter().find(|(kinds, _)| has(kinds, node.kind()))?;
        let wrappers = || {
            std::iter::successors(Some(node), |inner| {
                inner.parent().filter(|outer| has(grammar.wrappers, outer.kind()))
            })
        };
        let name = self.script.code(wrappers().find_map(|it| it.child_by_field_name("name"))?);
        let path = Vec::from_iter(self.scopes.iter().copied().chain([name])).join(".");
        let is_test_code = path.split('.').any(|name| is_self_test(self.script.language, name));
        let whole = span(wrappers().last()?);
        let body = span(node.child_by_field_name("body")?);
        self.anatomy.items.push(Item { kind, path, span: whole, body, is_test_code });
        Some(name)
    }
}

/// No test tool collects a function from a file of the product, whatever it is called. A shell
/// script has no such tool, and keeps its tests itself.
fn is_self_test(language: Language, name: &str) -> bool {
    let name = name.to_lowercase();
    let words = Vec::from_iter(name.split(['_', '-']).filter(|word| !word.is_empty()));
    let mut ends = words.first().into_iter().chain(words.last());
    words.concat().contains("selftest")
        || language == Language::Shell && ends.any(|word| has("test tests", word))
}
