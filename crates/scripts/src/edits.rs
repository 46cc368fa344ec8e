//! The catalog's mutators, under the same names, for any grammar.

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::grammars::has;
use crate::script::{children, span, unwrapped};
use crate::{Pattern, Script};

/// The mutator, the operator, and what replaces it.
const OPERATORS: [(&str, &str, &str); 22] = [
    ("boundary", "<", "<="),
    ("boundary", "<=", "<"),
    ("boundary", ">", ">="),
    ("boundary", ">=", ">"),
    ("operator", "<", ">"),
    ("operator", ">", "<"),
    ("operator", "<=", ">"),
    ("operator", ">=", "<"),
    ("operator", "==", "!="),
    ("operator", "!=", "=="),
    ("operator", "&&", "||"),
    ("operator", "||", "&&"),
    ("operator", "+", "-"),
    ("operator", "-", "+"),
    ("operator", "*", "/"),
    ("operator", "/", "*"),
    ("operator", "%", "*"),
    ("operator", "+=", "-="),
    ("operator", "-=", "+="),
    ("operator", "*=", "+="),
    ("operator", "&", "|"),
    ("operator", "|", "&"),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub mutator: String,
    pub span: Span,
    pub replacement: String,
    /// The middle of the mutant's name, where the two texts would say too little.
    pub description: Option<String>,
}

struct Proposer<'a> {
    script: &'a Script<'a>,
    patterns: &'a [Pattern<'a>],
    edits: Vec<Edit>,
}

impl Script<'_> {
    /// Every mutator's edits, and those of the user's patterns.
    pub fn edits(&self, patterns: &[Pattern<'_>]) -> Vec<Edit> {
        let mut proposer = Proposer { script: self, patterns, edits: Vec::new() };
        proposer.visit(self.root());
        proposer.edits
    }

    /// What a guard checks, given the span of its statement.
    pub fn condition_of_guard(&self, guard: Span) -> Option<Span> {
        let node = self.root().descendant_for_byte_range(guard.start, guard.end)?;
        let proposer = Proposer { script: self, patterns: &[], edits: Vec::new() };
        match node.kind() {
            "if_statement" => proposer.condition_of(node),
            _ => node.named_child(0).map(span),
        }
    }
}

impl Proposer<'_> {
    fn add(&mut self, mutator: &str, span: Span, replacement: impl Into<String>) -> &mut Edit {
        self.edits.push_mut(Edit {
            mutator: mutator.into(),
            span,
            replacement: replacement.into(),
            description: None,
        })
    }

    fn visit(&mut self, node: Node<'_>) {
        let script = self.script;
        let kind = node.kind();
        let grammar = script.grammar;
        if !node.is_named()
            || node.is_error()
            || has(grammar.inert, kind)
            || script.is_docstring(node)
        {
            return;
        }
        self.edits.extend(self.patterns.iter().filter_map(|pattern| pattern.edit(script, node)));
        self.operators(node);
        self.literal(node);
        self.condition(node);
        self.result(node);
        self.edits.extend(script.drops(node));
        script.statements(node).into_iter().for_each(|statement| self.statement(statement));
        if has(grammar.loops, kind) {
            self.loop_once(node);
        }
        // The name of a module that is exported from is no value.
        let source = node.child_by_field_name("source");
        children(node)
            .into_iter()
            .filter(|&child| Some(child) != source)
            .for_each(|child| self.visit(child));
    }

    fn operators(&mut self, node: Node<'_>) {
        let script = self.script;
        let grammar = self.script.grammar;
        let is_test = script.language == Language::Shell && script.callee(node) == Some("test");
        for child in children(node) {
            let sign = script.code(child);
            let is_sign = !child.is_named() || child.kind() == "test_operator";
            if is_test || is_sign && has(grammar.operations, node.kind()) {
                for (mutator, _, other) in
                    OPERATORS.iter().chain(grammar.operators).filter(|(_, known, _)| *known == sign)
                {
                    self.add(mutator, span(child), *other);
                }
            }
            if is_sign && has("! not -", sign) && has(grammar.negations, node.kind()) {
                self.add(
                    "unary",
                    Span::new(
                        child.start_byte(),
                        child.next_sibling().map_or(child.end_byte(), |next| next.start_byte()),
                    ),
                    "",
                );
            }
        }
    }

    fn literal(&mut self, node: Node<'_>) {
        let script = self.script;
        let grammar = self.script.grammar;
        let code = script.code(node);
        let callee = node.parent().and_then(|parent| script.callee(parent));
        if node.child_count() == 0
            && let Some(at) = grammar.truths.iter().position(|truth| *truth == code)
        {
            self.add("boolean", span(node), grammar.truths[1 - at]);
        } else if has(grammar.integers, node.kind())
            && let Ok(value) = code.parse::<i64>()
        {
            let callee = callee.or(node.parent().and_then(|list| script.callee(list.parent()?)));
            match callee.is_some_and(|name| has(grammar.exits, name)) {
                true => self.add("exit-code", span(node), if value == 0 { "1" } else { "0" }),
                false => self.add("integer", span(node), value.saturating_add(1).to_string()),
            };
        } else if node.kind().ends_with("string") || node.kind() == "regex" {
            if let Some(other) = script.other_text(node) {
                self.add("text", span(node), other);
            }
            for other in script.other_patterns(node) {
                self.add("regex", span(node), other);
            }
        }
    }

    fn condition_of(&self, branch: Node<'_>) -> Option<Span> {
        let all = children(branch);
        if let Some(then) = all.iter().position(|it| it.kind() == "then") {
            let last = all[..then].iter().rfind(|it| it.is_named() && it.kind() != "comment")?;
            return Some(Span::new(all.get(1)?.start_byte(), last.end_byte()));
        }
        // In Python's `a if b else c` it has no name.
        branch
            .child_by_field_name("condition")
            .or(branch.named_child(1))
            .map(|condition| span(unwrapped(condition)))
    }

    fn condition(&mut self, node: Node<'_>) {
        if !has(self.script.grammar.branches, node.kind()) {
            return;
        }
        let Some(condition) = self.condition_of(node) else { return };
        // Forcing a guard false is deleting it.
        for truth in &self.script.grammar.truths[..if self.is_guard(node) { 1 } else { 2 }] {
            self.add("condition", condition, *truth);
        }
    }

    fn is_guard(&self, node: Node<'_>) -> bool {
        let script = self.script;
        let has_else = children(node).iter().any(|it| has("else_clause elif_clause", it.kind()));
        let action = match node.kind() {
            "assert_statement" => return true,
            "list" => children(node).pop(),
            "if_statement" if !has_else => {
                node.child_by_field_name("consequence").or(script.statements(node).pop())
            }
            _ => None,
        };
        action.is_some_and(|action| script.leaves(action))
    }

    /// What a function returns.
    fn result(&mut self, node: Node<'_>) {
        let script = self.script;
        let grammar = self.script.grammar;
        if has(grammar.functions, node.kind())
            && let Some(body) = node.child_by_field_name("body")
        {
            let is_idle =
                script.statements(body).iter().all(|&it| has("pass ... : return", script.code(it)));
            if !is_idle {
                let (span, gap) = self.whole_body(body);
                self.add("body", span, gap + grammar.nothing[1]).description =
                    Some("empty the body".into());
            }
        }
        if node.kind() == "return_statement"
            && let Some(value) = node.named_child(0)
            && !has("none null undefined true false comment", value.kind())
        {
            self.add("return-value", span(value), grammar.null);
        }
    }

    /// A Python body has no brace, so its edit starts at the colon, or after the docstring, which
    /// may hold tests. Also gives the space that must come first there.
    fn whole_body(&self, body: Node<'_>) -> (Span, String) {
        let script = self.script;
        let first =
            if body.kind() == "block" { script.statements(body).first().copied() } else { None };
        let before = |node: Node<'_>| {
            let mut earlier = std::iter::successors(node.prev_sibling(), Node::prev_sibling);
            earlier.find(|it| it.kind() != "comment").map(|it| it.end_byte())
        };
        let Some((first, start)) = first.and_then(|it| Some((it, before(it).or(before(body))?)))
        else {
            return (span(body), String::new());
        };
        let gap = &script.text[start..first.start_byte()];
        let line_end = gap.rfind("\r\n").or(gap.rfind('\n')).unwrap_or(0);
        (Span::new(start, body.end_byte()), gap[line_end..].into())
    }

    fn statement(&mut self, statement: Node<'_>) {
        let script = self.script;
        let grammar = self.script.grammar;
        let inner = unwrapped(statement);
        let is_top = statement.parent().is_some_and(|parent| parent.parent().is_none());
        let mutator = match inner.kind() {
            _ if self.is_guard(statement) => "delete-guard",
            // Python's `self.a: int` only states a type, and assigns nothing.
            "assignment" if inner.child_by_field_name("right").is_none() => return,
            // Without a name's first value, the code only crashes.
            kind if has(grammar.assignments, kind)
                && !is_top
                && !(kind == "assignment"
                    && inner.child(0).is_some_and(|it| it.kind() == "identifier")) =>
            {
                "delete-assignment"
            }
            kind if has(grammar.calls, kind)
                && script.code(inner) != ":"
                && !(is_top && script.language != Language::Shell) =>
            {
                "delete-call"
            }
            _ => return,
        };
        let first_line = script
            .code(statement)
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end_matches([':', '{', ' ']);
        let label = if mutator == "delete-guard" { "guard " } else { "" };
        self.add(mutator, span(statement), grammar.nothing[0]).description =
            Some(format!("delete {label}{first_line}"));
    }

    fn loop_once(&mut self, looping: Node<'_>) {
        let script = self.script;
        let last =
            looping.child_by_field_name("body").and_then(|body| script.statements(body).pop());
        let Some(last) = last.filter(|&last| !script.leaves(last)) else { return };
        let indent = script.text[..last.start_byte()].rsplit('\n').next().unwrap_or_default();
        let line_end = if script.text.contains("\r\n") { "\r\n" } else { "\n" };
        let separator =
            if indent.trim().is_empty() { format!("{line_end}{indent}") } else { "; ".into() };
        let edit =
            self.add("loop-once", span(last), format!("{}{separator}break", script.code(last)));
        edit.description = Some("run the loop at most once".into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mutants(language: Language, text: &str, mutator: &str) -> Vec<String> {
        let script = Script::parse(language, "", text).unwrap();
        let edits = script.edits(&[]).into_iter().filter(|edit| edit.mutator == mutator);
        edits
            .map(|edit| {
                [&text[..edit.span.start], &edit.replacement, &text[edit.span.end..]].concat()
            })
            .collect()
    }

    #[test]
    fn each_language_has_its_spelling_of_each_mutator() {
        use Language::{JavaScript, Python, Shell, TypeScript};
        for (language, mutator, before, after) in [
            (Shell, "boundary", "[ $a -gt 1 ]", "[ $a -ge 1 ]"),
            (Shell, "operator", "test \"$a\" = b", "test \"$a\" != b"),
            (Shell, "exit-code", "exit 3", "exit 0"),
            (Shell, "delete-guard", "[ -f a ] || { echo no; exit 1; }", ":"),
            (Shell, "condition", "if a | b; then exit 1; fi", "if true; then exit 1; fi"),
            (Shell, "loop-once", "for a in b; do c; done", "for a in b; do c; break; done"),
            (Python, "operator", "a not in b", "a in b"),
            (Python, "unary", "not a", "a"),
            (
                Python,
                "text",
                "def f(a: 'T'):\n  'Doc.'\n  g('x')",
                "def f(a: 'T'):\n  'Doc.'\n  g(\"\")",
            ),
            (Python, "delete-guard", "if a:\n  raise E\nb", "pass\nb"),
            (Python, "loop-once", "for a in b:\r\n\tc()", "for a in b:\r\n\tc()\r\n\tbreak"),
            (Python, "return-value", "def f(): return a", "def f(): return None"),
            (
                Python,
                "body",
                "def f(): # a\n  'Doc.'\n  g()",
                "def f(): # a\n  'Doc.'\n  return None",
            ),
            (Python, "text", "a(rb'=')", "a(b\"\")"),
            (Python, "text", "a(f'<{b}>')", "a(\"\")"),
            (Python, "regex", "re.sub(r'\\d', a, b)", "re.sub(r'\\D', a, b)"),
            (Python, "drop-argument", "f(a, b=c)", "f(a)"),
            (Python, "drop-await", "x = await a", "x = a"),
            (TypeScript, "text", "f(`a${b}`, sql`c`)", "f(``, sql`c`)"),
            (TypeScript, "regex", "f(/^a/u)", "f(/a/u)"),
            (TypeScript, "operator", "f(a ?? b)", "f(a || b)"),
            (TypeScript, "optional-chain", "f(a?.b)", "f(a.b)"),
            (JavaScript, "optional-chain", "f?.(a)", "f(a)"),
            (TypeScript, "boundary", "f<T>(a > b)", "f<T>(a >= b)"),
            (TypeScript, "integer", "let a: 1 = 1", "let a: 1 = 2"),
            (JavaScript, "body", "function f() { g(); }", "function f() {}"),
            (JavaScript, "condition", "if (a) throw b;", "if (true) throw b;"),
        ] {
            assert_eq!(mutants(language, before, mutator), [after]);
        }
        let dropped = mutants(Python, "a or b or c", "drop-operand");
        assert_eq!(dropped, ["a or b", "b or c", "a or c"]);
        assert_eq!(mutants(JavaScript, "a\nb && (c)", "drop-operand"), ["a\n;(c)", "a\nb"]);
    }
}
