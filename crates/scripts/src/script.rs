//! A parsed file, and the questions that are asked of its nodes.

use redden_model::{Language, Span};
use tree_sitter::{InputEdit, Node, Parser, Point, Tree};

use crate::grammars::{self, Grammar, has};

const MAX_BYTES: usize = 2 << 20;
/// Deeper trees are refused, so that no walk overflows the stack.
const MAX_DEPTH: usize = 1000;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ScriptError {
    pub line: usize,
    pub message: String,
}

pub struct Script<'a> {
    pub(crate) text: &'a str,
    pub(crate) language: Language,
    pub(crate) grammar: &'static Grammar,
    is_tsx: bool,
    tree: Tree,
}

impl<'a> Script<'a> {
    /// What the grammar cannot read is left unmutated; only a file past a limit is refused.
    pub fn parse(language: Language, name: &str, text: &'a str) -> Result<Self, ScriptError> {
        if text.len() > MAX_BYTES {
            return Err(ScriptError {
                line: 1,
                message: format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20),
            });
        }
        let is_tsx = name.ends_with(".tsx");
        let script = Self {
            text,
            language,
            grammar: grammars::of(language),
            is_tsx,
            tree: parse(language, is_tsx, text, None),
        };
        let mut open = vec![(script.root(), 0)];
        while let Some((node, depth)) = open.pop() {
            if depth > MAX_DEPTH {
                let message = format!("the code is nested deeper than the limit of {MAX_DEPTH}");
                return Err(ScriptError { line: node.start_position().row + 1, message });
            }
            open.extend(children(node).into_iter().map(|child| (child, depth + 1)));
        }
        Ok(script)
    }

    /// The line of the first thing that the grammar cannot read.
    pub fn unread_line(&self) -> Option<usize> {
        let erring = |node: &Node<'_>| node.has_error();
        let path = std::iter::successors(Some(self.root()).filter(erring), |&node| {
            children(node).into_iter().find(erring)
        });
        path.last().map(|node| node.start_position().row + 1)
    }

    /// Whether an edit makes a sound file unreadable.
    pub fn is_broken_by(&self, span: Span, replacement: &str) -> bool {
        let edited = [&self.text[..span.start], replacement, &self.text[span.end..]].concat();
        !self.root().has_error() && self.edited(span, &edited).root().has_error()
    }

    /// The script of a text that differs from this one only in `span`.
    pub(crate) fn edited<'e>(&self, span: Span, text: &'e str) -> Script<'e> {
        let point = |text: &str, at: usize| Point {
            row: text.as_bytes()[..at].iter().filter(|&&byte| byte == b'\n').count(),
            column: at - text[..at].rfind('\n').map_or(0, |end| end + 1),
        };
        let mut old = self.tree.clone();
        let end = span.end + text.len() - self.text.len();
        old.edit(&InputEdit {
            start_byte: span.start,
            old_end_byte: span.end,
            new_end_byte: end,
            start_position: point(text, span.start),
            old_end_position: point(self.text, span.end),
            new_end_position: point(text, end),
        });
        let Self { language, grammar, is_tsx, .. } = *self;
        Script { text, language, grammar, is_tsx, tree: parse(language, is_tsx, text, Some(&old)) }
    }

    pub(crate) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub(crate) fn code(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// The statements directly in a node. In shell they follow `then`, or a case's `)`.
    pub(crate) fn statements<'t>(&self, block: Node<'t>) -> Vec<Node<'t>> {
        let all = children(block);
        if !has(self.grammar.blocks, block.kind())
            || all.first().is_some_and(|first| first.kind() == "((")
        {
            return Vec::new();
        }
        let opener = all.iter().position(|it| {
            !it.is_named()
                && (has("then :", it.kind()) || block.kind() == "case_item" && it.kind() == ")")
        });
        let rest = all.into_iter().skip(opener.map_or(0, |at| at + 1));
        rest.filter(|it| {
            it.is_named()
                && !has("comment elif_clause else_clause hash_bang_line", it.kind())
                && !self.is_docstring(*it)
        })
        .collect()
    }

    pub(crate) fn is_docstring(&self, node: Node<'_>) -> bool {
        node.kind() == "expression_statement"
            && node.named_child_count() == 1
            && node.named_child(0).is_some_and(|it| it.kind() == "string")
    }

    /// The name of the command or function that a node calls.
    pub(crate) fn callee(&self, node: Node<'_>) -> Option<&'a str> {
        let field = if node.kind() == "command" { "name" } else { "function" };
        unwrapped(node).child_by_field_name(field).map(|name| self.code(name))
    }

    /// Whether control does not go on after a statement, or after the last one of a block.
    pub(crate) fn leaves(&self, node: Node<'_>) -> bool {
        let exits = self.grammar.exits;
        has(exits, node.kind())
            || self.callee(node).is_some_and(|name| has(exits, name))
            || !has(self.grammar.branches, node.kind())
                && self.statements(node).last().is_some_and(|&last| self.leaves(last))
    }
}

fn parse(language: Language, is_tsx: bool, text: &str, old: Option<&Tree>) -> Tree {
    let mut parser = Parser::new();
    parser
        .set_language(&grammars::parser(language, is_tsx))
        .expect("the grammar is of a version that the parser knows");
    parser.parse(text, old).expect("nothing cancels a parse")
}

pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// The node and all under it, in the order of the text.
pub(crate) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut open = vec![node];
    std::iter::from_fn(move || {
        let next = open.pop()?;
        open.extend(children(next).into_iter().rev());
        Some(next)
    })
}

/// The node's parent, and the field that it is of that.
pub(crate) fn role(node: Node<'_>) -> Option<(Node<'_>, &'static str)> {
    let parent = node.parent()?;
    let mut cursor = parent.walk();
    cursor.goto_first_child_for_byte(node.start_byte());
    while cursor.node() != node && cursor.goto_next_sibling() {}
    Some((parent, cursor.field_name().unwrap_or_default()))
}

pub(crate) fn span(node: Node<'_>) -> Span {
    node.byte_range().into()
}

/// The expression that is all of a statement, or all that is in parentheses.
pub(crate) fn unwrapped(node: Node<'_>) -> Node<'_> {
    let is_wrapper = has("expression_statement parenthesized_expression", node.kind());
    if is_wrapper && node.named_child_count() == 1 {
        node.named_child(0).unwrap_or(node)
    } else {
        node
    }
}
