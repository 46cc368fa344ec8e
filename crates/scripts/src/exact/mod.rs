//! The exact tokens of a script: two scripts that have the same ones mean the same.
//!
//! The tokens of [`Script::anatomy`] are coarser. They stay so, because the fingerprints of accepted
//! survivors rest on them.
//!
//! All text becomes a token unless a rule here says that it has no meaning. What only the layout
//! says, such as where a statement starts, becomes a token too. The text of such a token has a
//! space in it, and a piece of a literal starts with a quote, so neither can be taken for a name.

mod layout;
mod locals;

use redden_model::{Language, Span, Token};
use tree_sitter::Node;

use self::locals::Locals;
use crate::Script;
use crate::grammars::has;
use crate::script::{children, span};

/// In these nodes every character counts, up to the code that they may hold.
const LITERALS: &str = "string template_string template_literal_type regex heredoc_body expansion \
                        string_content format_specifier";
/// Code inside a literal.
const SUBSTITUTIONS: &str = "interpolation template_substitution template_type command_substitution \
                             arithmetic_expansion";

/// Whether an exact token marks the start of a statement or a member, in any language but shell.
pub fn starts_statement(token: &Token) -> bool {
    token.text == "next statement" || token.text.starts_with("statement at depth")
}

impl Script<'_> {
    /// Where the grammar cannot read all of a file, or the file may read itself, its
    /// comments and spaces are tokens too.
    pub fn exact_tokens(&self) -> Vec<Token> {
        let mut walk = Walk {
            script: self,
            tokens: Vec::new(),
            ancestors: Vec::new(),
            locals: None,
            read_up_to: 0,
            is_unreadable: self.root().has_error() || layout::may_read_itself(self),
            names_docstrings: self.text.contains("__doc__") || self.text.contains("getdoc"),
        };
        walk.visit(self.root(), false);
        walk.gap(self.text.len(), false);
        walk.tokens
    }
}

struct Walk<'a, 't> {
    script: &'t Script<'a>,
    tokens: Vec<Token>,
    /// The nodes that enclose the one being visited, outermost first.
    ancestors: Vec<Node<'t>>,
    /// The variables of the outermost function that the walk is in.
    locals: Option<Locals<'a>>,
    /// All text before this offset has become tokens, or has been found to mean nothing.
    read_up_to: usize,
    /// Every character of the file counts.
    is_unreadable: bool,
    /// The file may read its own docstrings, so they are literals like any other.
    names_docstrings: bool,
}

impl<'t> Walk<'_, 't> {
    fn push(&mut self, span: Span, text: impl Into<String>) {
        self.tokens.push(Token { span, text: text.into(), is_local: false });
    }

    /// Adds a token for something that the layout says of the node that starts here.
    fn mark(&mut self, node: Node<'_>, text: impl Into<String>) {
        if !node.byte_range().is_empty() {
            self.push(Span::new(node.start_byte(), node.start_byte() + 1), text);
        }
    }

    fn push_literal(&mut self, span: Span, text: &str) {
        // Only a shell keeps the carriage return of a line break.
        if self.script.language == Language::Shell {
            self.push(span, format!("\"{text}"));
        } else {
            self.push(span, format!("\"{}", text.replace("\r\n", "\n")));
        }
    }

    /// Reads the text up to `end`, which no node holds.
    fn gap(&mut self, end: usize, is_literal: bool) {
        if end <= self.read_up_to {
            return;
        }
        let gap = Span::new(self.read_up_to, end);
        let text = &self.script.text[gap.range()];
        if is_literal || self.is_unreadable || !layout::is_blank(self.script.language, text) {
            self.push_literal(gap, text);
        }
        self.read_up_to = end;
    }

    /// `is_in_literal` says that the node's parent is a literal.
    fn visit(&mut self, node: Node<'t>, is_in_literal: bool) {
        // The grammar skips the white space that opens a heredoc.
        let follows_literal = is_in_literal || has("heredoc_body heredoc_end", node.kind());
        self.gap(node.start_byte(), follows_literal);
        if !is_in_literal && !self.is_unreadable && self.means_nothing(node) {
            self.read_up_to = node.end_byte();
            return;
        }
        if !is_in_literal {
            self.mark_layout(node);
        }
        if let Some(value) = self.quoted_value(node) {
            self.push_literal(span(node), &value);
        } else if node.child_count() == 0 && !self.ancestors.is_empty() {
            self.leaf(node, is_in_literal);
        } else {
            self.branch(node, is_in_literal);
        }
        self.read_up_to = self.read_up_to.max(node.end_byte());
    }

    fn branch(&mut self, node: Node<'t>, is_in_literal: bool) {
        let script = self.script;
        let starts_locals = self.locals.is_none() && has(script.grammar.functions, node.kind());
        if starts_locals {
            self.locals = Some(Locals::of(script, node));
        }
        let all = children(node);
        // `f"{x = }"` prints the text of its own code.
        if node.kind() == "interpolation" && all.iter().any(|child| child.kind() == "=") {
            self.mark(node, format!("\"{}", script.code(node)));
        }
        let is_literal =
            has(LITERALS, node.kind()) || is_in_literal && !has(SUBSTITUTIONS, node.kind());
        self.ancestors.push(node);
        for child in all {
            if node.kind() == "jsx_element" && !self.is_unreadable {
                if has("jsx_text html_character_reference", child.kind()) {
                    continue;
                }
                self.jsx_text(child.start_byte());
            }
            self.visit(child, is_literal);
        }
        self.ancestors.pop();
        self.gap(node.end_byte(), is_literal);
        if starts_locals {
            self.locals = None;
        }
    }

    fn leaf(&mut self, node: Node<'t>, is_in_literal: bool) {
        let code = self.script.code(node);
        if code.is_empty() {
            return;
        }
        if has("string_start string_end", node.kind()) {
            self.push_literal(span(node), &code.replace('\'', "\""));
            return;
        }
        let is_name = has("identifier variable_name", node.kind());
        if is_in_literal && !is_name {
            self.push_literal(span(node), code);
            return;
        }
        // Renaming the variable of `{ seats }` spells the field out.
        if node.kind() == "shorthand_property_identifier" {
            self.push(span(node), code);
            self.push(span(node), ":");
        }
        let reading = self.locals.as_ref().map(|it| it.reading(code, node, &self.ancestors));
        let reading = reading.unwrap_or(locals::Reading::Word);
        if reading != locals::Reading::Local {
            self.push(span(node), code);
        }
        if reading != locals::Reading::Word {
            self.tokens.push(Token { span: span(node), text: code.into(), is_local: true });
        }
    }

    /// The prefix and the text of a string that holds no code. Formatters change the quotes.
    fn quoted_value(&self, node: Node<'_>) -> Option<String> {
        if node.kind() != "string" || !node.is_named() || self.is_unreadable {
            return None;
        }
        let code = self.script.code(node);
        match self.script.language {
            Language::Shell => None,
            Language::TypeScript | Language::JavaScript => {
                Some(code.get(1..code.len().checked_sub(1)?)?.to_owned())
            }
            Language::Python => {
                let parts = children(node);
                if parts.iter().any(|part| part.kind() == "interpolation") {
                    return None;
                }
                let opening = *parts.first()?;
                let prefix = self.script.code(opening).trim_end_matches(['"', '\'']);
                let text = self.script.text.get(opening.end_byte()..parts.last()?.start_byte())?;
                Some(format!("{prefix}\"{text}"))
            }
        }
    }

    /// Reads the text of an element up to `end`.
    fn jsx_text(&mut self, end: usize) {
        let place = Span::new(self.read_up_to.min(end), end);
        let shown = layout::jsx_text(&self.script.text[place.range()]);
        if !shown.is_empty() {
            self.push_literal(place, &shown);
        }
        self.read_up_to = end;
    }
}
