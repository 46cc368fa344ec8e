//! Which comments, signs and spaces of a script have a meaning.

use redden_model::Language;
use tree_sitter::Node;

use super::Walk;
use crate::Script;
use crate::grammars::has;
use crate::script::{children, descendants, role};

/// Their children are members, which a line break can part as it does statements.
const MEMBER_LISTS: &str = "class_body interface_body object_type";
/// The parts of a Python statement that start a line of their own.
const CLAUSES: &str = "elif_clause else_clause except_clause finally_clause decorator";
/// The lists in Python that mean the same with one element, whether or not a comma follows it.
const PYTHON_LISTS: &str = "argument_list parameters list set dictionary list_pattern \
                            import_from_statement";
/// The places in Python that take any expression, so that parentheses round all of it do nothing.
const PYTHON_SLOTS: &str = "return_statement assert_statement argument_list assignment.right \
                            augmented_assignment.right keyword_argument.value for_statement.right \
                            if_statement.condition elif_clause.condition while_statement.condition";
/// In JavaScript, a line break after one of these words ends the statement.
const RESTRICTED_WORDS: &str = "return yield break continue throw async";
/// What a compiler of TypeScript or JSX looks for in a comment.
const PRAGMAS: [&str; 5] = ["<reference", "<amd-", "@jsx", "@ts-", "__PURE__"];

impl<'t> Walk<'_, 't> {
    /// The kind of the parent of the node being visited, or of an ancestor so much further out.
    fn kind_above(&self, distance: usize) -> &'t str {
        self.ancestors.iter().rev().nth(distance).map_or("", Node::kind)
    }

    /// Whether a formatter may add or remove the node.
    pub(super) fn means_nothing(&self, node: Node<'t>) -> bool {
        let script = self.script;
        match node.kind() {
            "comment" => !self.is_read_comment(node),
            "line_continuation" => true,
            "empty_statement" => has(script.grammar.blocks, self.kind_above(0)),
            ";" => !self.is_needed_semicolon(node),
            "," => self.is_optional_comma(node),
            "(" | ")" => self.ancestors.last().is_some_and(|&it| self.has_idle_parentheses(it)),
            "expression_statement" if script.language == Language::Python => {
                script.is_docstring(node)
                    && !self.names_docstrings
                    && descendants(node).all(|part| part.kind() != "interpolation")
            }
            _ => !node.is_named() && is_blank(script.language, script.code(node)),
        }
    }

    fn has_idle_parentheses(&self, node: Node<'t>) -> bool {
        let Some((parent, field)) = role(node) else { return false };
        let is_code = |it: &Node<'_>| it.is_named() && it.kind() != "comment";
        let [inner] = Vec::from_iter(children(node).into_iter().filter(is_code))[..] else {
            return false;
        };
        match (self.script.language, node.kind()) {
            (Language::Python, "parenthesized_expression") => {
                let is_slot = has(PYTHON_SLOTS, parent.kind())
                    || has(PYTHON_SLOTS, &format!("{}.{field}", parent.kind()));
                is_slot && !has("yield named_expression list_splat", inner.kind())
            }
            (_, "formal_parameters") => {
                let is_in_name = |sign: char| sign.is_alphanumeric() || "_$".contains(sign);
                parent.kind() == "arrow_function" && self.script.code(inner).chars().all(is_in_name)
            }
            _ => false,
        }
    }

    /// Whether the system, the interpreter or the compiler reads this comment.
    fn is_read_comment(&self, comment: Node<'_>) -> bool {
        let code = self.script.code(comment);
        // The grammar reads on past these line ends, where the language starts on code again.
        if code.trim_end().replace("\r\n", "").contains(['\r', '\u{2028}', '\u{2029}']) {
            return true;
        }
        let is_shebang = comment.start_byte() == 0 && code.starts_with("#!");
        match self.script.language {
            Language::Shell => is_shebang,
            Language::Python => {
                let names_coding = code.contains("coding:") || code.contains("coding=");
                is_shebang || names_coding && comment.start_position().row < 2
            }
            Language::TypeScript | Language::JavaScript => {
                PRAGMAS.iter().any(|pragma| code.contains(pragma))
            }
        }
    }

    /// Any other semicolon only parts two statements, and the start of each is marked.
    fn is_needed_semicolon(&self, semicolon: Node<'_>) -> bool {
        let parent = self.kind_above(0);
        let opens_loop = has("lexical_declaration variable_declaration", parent)
            && self.kind_above(1) == "for_statement";
        match self.script.language {
            Language::Python => false,
            Language::Shell => parent == "c_style_for_statement",
            Language::TypeScript | Language::JavaScript => {
                // The grammar takes `static` for a field when its method is on the next line.
                let is_modifier = |it: Node<'_>| has("static get set", self.script.code(it));
                semicolon.prev_sibling().is_some_and(is_modifier)
                    || opens_loop
                    || has("empty_statement for_statement", parent)
            }
        }
    }

    fn is_optional_comma(&self, comma: Node<'t>) -> bool {
        let Some(&parent) = self.ancestors.last() else { return false };
        let is_code = |node: &Node<'_>| node.kind() != "comment";
        let next = std::iter::successors(comma.next_sibling(), Node::next_sibling).find(is_code);
        if !next.is_some_and(|next| has(") ] }", next.kind())) {
            return false;
        }
        match self.script.language {
            Language::Shell => false,
            // One comma makes a tuple of `(a,)` and of `table[a,]`.
            Language::Python => {
                let commas = children(parent).into_iter().filter(|it| it.kind() == ",");
                has(PYTHON_LISTS, parent.kind()) || commas.count() > 1
            }
            // A comma with nothing before it makes a hole in an array.
            Language::TypeScript | Language::JavaScript => {
                let mut earlier = std::iter::successors(comma.prev_sibling(), Node::prev_sibling);
                earlier.find(is_code).is_some_and(|before| !has("[ ,", before.kind()))
            }
        }
    }

    /// Adds the tokens for what spaces and line breaks say of a node.
    pub(super) fn mark_layout(&mut self, node: Node<'t>) {
        if self.ancestors.is_empty() {
            return;
        }
        match self.script.language {
            Language::Python => self.mark_indentation(node),
            Language::Shell => self.mark_words(node),
            Language::TypeScript | Language::JavaScript => self.mark_statement_ends(node),
        }
    }

    fn mark_indentation(&mut self, node: Node<'t>) {
        let is_statement = node.is_named() && has(self.script.grammar.blocks, self.kind_above(0));
        if is_statement || has(CLAUSES, node.kind()) {
            let depth = self.ancestors.iter().filter(|it| it.kind() == "block").count();
            self.mark(node, format!("statement at depth {depth}"));
        }
    }

    fn mark_statement_ends(&mut self, node: Node<'t>) {
        let parent = self.kind_above(0);
        if node.is_named() && (has(self.script.grammar.blocks, parent) || has(MEMBER_LISTS, parent))
        {
            self.mark(node, "next statement");
            return;
        }
        // The grammar reads `return (x)` the same with a line break in it, and JavaScript does not.
        let Some(last) = self.tokens.last() else { return };
        let is_restricted = has(RESTRICTED_WORDS, &last.text) || has("++ --", node.kind());
        let between = self.script.text.get(last.span.end..node.start_byte()).unwrap_or_default();
        if is_restricted && node.kind() != "}" && between.contains(['\n', '\r']) {
            self.mark(node, "line break");
        }
    }

    /// In shell the spaces decide what a word is, so the shape of the tree is marked as well.
    fn mark_words(&mut self, node: Node<'t>) {
        let before = self.script.text[..node.start_byte()].trim_end_matches("\\\n");
        let code = self.script.code(node);
        let is_part_of_word = |sign: char| !" \t\n;&|()<>".contains(sign);
        let is_joined = before.ends_with(is_part_of_word) && code.starts_with(is_part_of_word);
        let is_arithmetic = self.ancestors.iter().any(|it| it.kind() == "arithmetic_expansion");
        if is_joined && !is_arithmetic {
            self.mark(node, "same word");
        }
        if node.is_named() {
            self.mark(node, format!("{} at depth {}", node.kind(), self.ancestors.len()));
        }
    }
}

/// Whether a script may read its own text, as one does that prints its comments for `--help`.
pub(super) fn may_read_itself(script: &Script<'_>) -> bool {
    if script.language != Language::Shell {
        let reads = ["open(__file__", "(__file__).read", "getsource", "readFileSync(__filename"];
        return reads.iter().any(|it| script.text.contains(it));
    }
    let is_own_path = |node: &Node<'_>| {
        let code = script.code(*node);
        has("simple_expansion expansion", node.kind())
            && (has("$0 ${0}", code) || code.contains("BASH_SOURCE") && !code.contains(['%', '#']))
    };
    let is_harmless = |node: Node<'_>| {
        let around = std::iter::successors(node.parent(), Node::parent);
        let users = around.filter(|it| has("command test_command file_redirect", it.kind()));
        let names = Vec::from_iter(users.map(|user| match user.child_by_field_name("name") {
            Some(name) => script.code(name),
            None => user.kind(),
        }));
        // The path is only compared, printed or taken apart.
        names.first().is_some_and(|it| has("test_command echo printf", it))
            || names.iter().any(|it| has("basename dirname", it))
    };
    descendants(script.root()).filter(is_own_path).any(|node| !is_harmless(node))
}

/// Whether text that stands between two tokens only parts them.
pub(super) fn is_blank(language: Language, text: &str) -> bool {
    if language == Language::Shell {
        return text.replace("\\\n", "").chars().all(|sign| " \t\n".contains(sign));
    }
    let joined = text.replace("\\\r\n", "").replace("\\\n", "");
    joined.chars().all(|sign| sign.is_whitespace() || sign == '\u{feff}')
}

/// What JSX makes of an element's text: the spaces round a line break become one, or none at an end.
pub(super) fn jsx_text(written: &str) -> String {
    let lines = Vec::from_iter(written.split(['\n', '\r']));
    let mut shown = Vec::new();
    for (number, mut line) in lines.iter().copied().enumerate() {
        if number > 0 {
            line = line.trim_start_matches([' ', '\t']);
        }
        if number + 1 < lines.len() {
            line = line.trim_end_matches([' ', '\t']);
        }
        if !line.is_empty() {
            shown.push(line);
        }
    }
    shown.join(" ")
}
