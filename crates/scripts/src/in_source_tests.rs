//! The tests that stand in a file of the product.

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{children, descendants, span, unwrapped};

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
                nodes.filter_map(|it| self.tests_at(it)).collect()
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
                let callee = self.callee(statement).unwrap_or_default();
                let owner = callee.rsplit_once('.').map_or("", |it| it.0.trim_end_matches('?'));
                let is_test = callee == "Deno.test" || is_tool(owner) || self.needs_tool(statement);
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
        let (Some(left), Some(operator), Some(right)) =
            (field("left"), field("operator"), field("right"))
        else {
            return is_tool(self.code(inner).trim_start_matches("!!"));
        };
        match self.code(operator) {
            "&&" => self.needs_tool(left) || self.needs_tool(right),
            "!=" | "!==" => {
                is_tool(self.code(left).trim_start_matches("typeof "))
                    && has("undefined null", self.code(right).trim_matches(['"', '\'']))
            }
            _ => false,
        }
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
    fn a_test_case_is_one_only_if_it_has_tests() {
        let case = "class A(unittest.TestCase):\n  def test_a(self): pass";
        let text = format!("{case}\nclass B(TestCase):\n  def check(self): pass\n");
        assert_eq!(tests(Language::Python, &text), [case]);
    }
}
