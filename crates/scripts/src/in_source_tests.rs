//! The tests that stand in a file of the product.

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{children, descendants, role, span, unwrapped};

/// A name directly in one of these is read, and not declared.
const READERS: &str = "member_expression call_expression arguments parenthesized_expression \
                       unary_expression binary_expression as_expression non_null_expression";

impl Script<'_> {
    /// The code that runs only while a tool runs this file for its tests.
    pub fn in_source_tests(&self) -> Vec<Span> {
        let nodes = descendants(self.root());
        match self.language {
            Language::Python if self.text.contains("TestCase") => {
                nodes.filter(|&it| self.is_test_case(it)).map(span).collect()
            }
            Language::TypeScript | Language::JavaScript
                if self.text.contains("import.meta") || self.text.contains("Deno.test") =>
            {
                let mut tests = Vec::from_iter(nodes.filter_map(|it| self.tests_at(it)));
                tests.dedup_by(|inner, outer| outer.contains(*inner));
                tests
            }
            _ => Vec::new(),
        }
    }

    /// A class that only derives from `TestCase` may be what a library offers to its users' tests.
    fn is_test_case(&self, class: Node<'_>) -> bool {
        let field = |name| class.child_by_field_name(name).map(children).unwrap_or_default();
        let is_test = |member: Node<'_>| {
            let function = member.child_by_field_name("definition").unwrap_or(member);
            function.child_by_field_name("name").is_some_and(|it| self.code(it).starts_with("test"))
        };
        class.kind() == "class_definition"
            && field("superclasses").into_iter().any(|it| self.code(it).ends_with("TestCase"))
            && field("body").into_iter().any(is_test)
    }

    fn tests_at(&self, statement: Node<'_>) -> Option<Span> {
        let field = |name| statement.child_by_field_name(name);
        match statement.kind() {
            "if_statement" if self.needs_tool(field("condition")?) => {
                Some(Span::new(statement.start_byte(), field("consequence")?.end_byte()))
            }
            "expression_statement" => {
                let callee = unwrapped(statement).child_by_field_name("function");
                let is_test = self.callee(statement) == Some("Deno.test")
                    || callee.is_some_and(|it| self.needs_tool(it))
                    || self.needs_tool(statement);
                is_test.then(|| span(statement))
            }
            _ => None,
        }
    }

    /// Whether a condition is false wherever no tool is running the file's tests.
    fn needs_tool(&self, condition: Node<'_>) -> bool {
        let inner = unwrapped(condition);
        if inner != condition {
            return self.needs_tool(inner);
        }
        let field = |name| inner.child_by_field_name(name);
        match inner.kind() {
            "identifier" => self.constant_value(inner).is_some_and(|it| self.needs_tool(it)),
            "member_expression" => {
                is_tool(self.code(inner)) || field("object").is_some_and(|it| self.needs_tool(it))
            }
            "as_expression" | "non_null_expression" => {
                inner.named_child(0).is_some_and(|it| self.needs_tool(it))
            }
            "unary_expression" if self.code(inner).starts_with("!!") => field("argument")
                .and_then(|negation| negation.child_by_field_name("argument"))
                .is_some_and(|it| self.needs_tool(it)),
            "binary_expression" => self.operation_needs_tool(inner) == Some(true),
            _ => false,
        }
    }

    fn operation_needs_tool(&self, operation: Node<'_>) -> Option<bool> {
        let left = operation.child_by_field_name("left")?;
        let right = operation.child_by_field_name("right")?;
        Some(match self.code(operation.child_by_field_name("operator")?) {
            "&&" => self.needs_tool(left) || self.needs_tool(right),
            operator @ ("!=" | "!==") => {
                let is_type = self.code(left).starts_with("typeof ");
                let value = if is_type { left.child_by_field_name("argument")? } else { left };
                let other = self.code(right).trim_matches(['"', '\'']);
                self.needs_tool(value)
                    && (other == "undefined" || other == "null" && operator == "!=")
            }
            _ => false,
        })
    }

    /// The value of the earlier `const` at the top of the file that this name stands for.
    fn constant_value<'t>(&'t self, name: Node<'_>) -> Option<Node<'t>> {
        let is_same = |it: &Node<'_>| self.code(*it) == self.code(name);
        let statements = children(self.root());
        let around = statements.iter().find(|it| span(**it).contains(span(name)))?;
        let earlier = statements.iter().take_while(|it| *it != around);
        let constants = earlier.filter(|it| it.child(0).is_some_and(|it| it.kind() == "const"));
        let declares = |it: &Node<'_>| it.child_by_field_name("name").as_ref().is_some_and(is_same);
        let declarator = constants.flat_map(|it| children(*it)).find(declares)?;
        // Where it is not plainly read, the name may be bound anew.
        let is_read = |it: Node<'_>| {
            role(it).is_some_and(|(parent, field)| field == "value" || has(READERS, parent.kind()))
        };
        let mut namesakes = descendants(*around).filter(|it| it.child_count() == 0 && is_same(it));
        if namesakes.all(is_read) { declarator.child_by_field_name("value") } else { None }
    }
}

/// Whether the code is `import.meta.vitest`, perhaps with a cast or a `?.`.
fn is_tool(code: &str) -> bool {
    let Some((owner, name)) = code.rsplit_once('.') else { return false };
    let owner = owner.trim_end_matches('?');
    has("vitest rstest", name) && (owner == "import.meta" || owner.starts_with("(import.meta as "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tests(language: Language, text: &str) -> Vec<&str> {
        let spans = Script::parse(language, "", text).unwrap().in_source_tests();
        spans.into_iter().map(|it| &text[it.range()]).collect()
    }

    #[test]
    fn only_code_that_needs_the_tool_is_a_test() {
        for test in [
            "if (import.meta.vitest) { a(); }",
            "if (b && (import.meta as any).vitest !== undefined) a();",
            "import.meta.vitest && a();",
            "import.meta.vitest?.it('a', b);",
        ] {
            assert_eq!(tests(Language::TypeScript, &format!("c(); {test}")), [test]);
        }
        let text = "if (import.meta.vitest) a(); else b(); if (!import.meta.vitest) c();
            if (import.meta.vitest || d) e(); if (import.meta.hot) f();";
        assert_eq!(tests(Language::JavaScript, text), ["if (import.meta.vitest) a();"]);
    }

    #[test]
    fn a_constant_that_holds_the_tool_stands_for_it_unless_its_name_is_bound_anew() {
        let head = "const v = import.meta.vitest, other = 1; const isOn = !!v;";
        for test in ["if (v) { const { it } = v; v.it(a); }", "v?.it(a);", "if (isOn) a();"] {
            assert_eq!(tests(Language::TypeScript, &format!("{head} {test}")), [test]);
        }
        let product =
            "if (other) a(); if (!v) a(); if (v !== null) a(); function f(v) { if (v) a(); }
            { let v = b; if (v) a(); } for (const { v } of b) v.c();";
        assert_eq!(tests(Language::JavaScript, &format!("{head} {product}")), [""; 0]);
    }

    #[test]
    fn a_test_case_is_one_only_if_it_has_tests() {
        let case = "class A(unittest.TestCase):\n  def test_a(self): pass";
        let text = format!("{case}\nclass B(TestCase):\n  def check(self): pass\n");
        assert_eq!(tests(Language::Python, &text), [case]);
    }
}
