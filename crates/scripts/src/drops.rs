//! Edits that drop one part of an expression: an operand, an argument, `await` or `?.`.

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::grammars::has;
use crate::script::{children, span};
use crate::{Edit, Script};

impl Script<'_> {
    pub(crate) fn drops(&self, node: Node<'_>) -> Vec<Edit> {
        let edit =
            |mutator: &str, span: Span, replacement: &str, what: Option<(&str, Node<'_>)>| Edit {
                mutator: mutator.into(),
                span,
                replacement: if self.would_join(node, span) { ";" } else { replacement }.into(),
                description: what.map(|(what, part)| format!("drop {what} {}", self.brief(part))),
            };
        let field = |name| node.child_by_field_name(name);
        let between = |from: usize, to: usize| Span::new(from, to);
        match node.kind() {
            _ if self.language == Language::Shell => Vec::new(),
            "binary_expression" | "boolean_operator" => {
                let (Some(left), Some(right), Some(sign)) =
                    (field("left"), field("right"), self.junction(node))
                else {
                    return Vec::new();
                };
                // In `a && b && c`, the inner node drops `a` and `b` one at a time.
                let is_chain = self.junction(left) == Some(sign);
                let sides = [
                    (left, between(left.start_byte(), right.start_byte())),
                    (right, between(left.end_byte(), right.end_byte())),
                ];
                let sides = sides.into_iter().skip(usize::from(is_chain));
                let mut edits = Vec::from_iter(
                    sides.map(|(it, span)| edit("drop-operand", span, "", Some(("operand", it)))),
                );
                // `||` may not stand beside `??` without parentheses.
                let is_alone =
                    !is_chain && node.parent().and_then(|it| self.junction(it)).is_none();
                if sign == "??"
                    && is_alone
                    && let Some(operator) = field("operator")
                {
                    edits.push(edit("operator", span(operator), "||", None));
                }
                edits
            }
            "arguments" | "argument_list"
                if node.parent().is_some_and(|it| self.takes_values(it)) =>
            {
                let mut all = children(node);
                all.retain(|it| it.is_named() && it.kind() != "comment");
                let needs_all =
                    all.len() > 1 && node.parent().is_some_and(|it| self.needs_all_arguments(it));
                let is_wanted = |at: usize| {
                    !needs_all && (at + 1 == all.len() || all[at].kind() == "keyword_argument")
                };
                let dropped = (1..all.len()).filter(|&at| is_wanted(at)).map(|at| {
                    let span = between(all[at - 1].end_byte(), all[at].end_byte());
                    edit("drop-argument", span, "", Some(("argument", all[at])))
                });
                dropped.collect()
            }
            "await" | "await_expression" => Vec::from_iter(node.named_child(0).map(|awaited| {
                edit("drop-await", between(node.start_byte(), awaited.start_byte()), "", None)
            })),
            "member_expression" | "subscript_expression" | "call_expression" => {
                let sign = children(node).into_iter().find(|it| self.code(*it) == "?.");
                let plain = if node.kind() == "member_expression" { "." } else { "" };
                Vec::from_iter(sign.map(|it| edit("optional-chain", span(it), plain, None)))
            }
            _ => Vec::new(),
        }
    }

    /// Whether dropping this would start a statement with a bracket, which continues the line above.
    fn would_join(&self, node: Node<'_>, dropped: Span) -> bool {
        let mut opened = std::iter::successors(Some(node), Node::parent)
            .take_while(|it| it.start_byte() == dropped.start);
        let is_statement =
            |it: Node<'_>| it.parent().is_some_and(|block| has(self.grammar.blocks, block.kind()));
        self.language != Language::Python
            && self.text[dropped.end..].starts_with(['(', '[', '`', '/'])
            && opened.any(is_statement)
    }

    /// The operator of a node that evaluates its right side only at times.
    fn junction(&self, node: Node<'_>) -> Option<&str> {
        let sign = self.code(node.child_by_field_name("operator")?);
        has("&& || ?? and or", sign).then_some(sign)
    }

    /// Not so a class's list of bases, or `cast`, which is given a type.
    fn takes_values(&self, call: Node<'_>) -> bool {
        call.kind() != "class_definition" && !self.is_cast(call)
    }

    /// Python would refuse the call of such a function of this file, which shows nothing of the tests.
    fn needs_all_arguments(&self, call: Node<'_>) -> bool {
        if self.language != Language::Python {
            return false;
        }
        let name = self.callee(call);
        let start = name.and_then(|name| self.text.find(&format!("def {name}(")));
        let def =
            start.and_then(|at| self.root().descendant_for_byte_range(at, at + "def ".len() + 1));
        let parameters = def.and_then(|it| it.child_by_field_name("parameters"));
        parameters.is_some_and(|it| !self.code(it).contains(['=', '*']))
    }

    fn brief(&self, node: Node<'_>) -> String {
        let words = Vec::from_iter(self.code(node).split_whitespace()).join(" ");
        match words.char_indices().nth(40) {
            Some((end, _)) => format!("{}..", &words[..end]),
            None => words,
        }
    }
}
