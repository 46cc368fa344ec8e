//! The tests that are written in a file of tests.

use redden_model::{Anatomy, Item, ItemKind, Language};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{descendants, span};

impl Script<'_> {
    /// As [`Self::anatomy`], for a file that a test tool collects.
    pub fn anatomy_of_tests(&self) -> Anatomy {
        let mut anatomy = self.anatomy();
        if matches!(self.language, Language::TypeScript | Language::JavaScript) {
            anatomy.items = descendants(self.root()).filter_map(|it| self.test_at(it)).collect();
        }
        for item in &mut anatomy.items {
            item.is_test_code = true;
            if item.kind == ItemKind::Function && item.name().starts_with("test") {
                item.kind = ItemKind::Test;
            }
        }
        anatomy
    }

    /// Its path is the titles of its groups and its own, as in `Show > books a seat`.
    fn test_at(&self, call: Node<'_>) -> Option<Item> {
        let title = self.title(call, "test it t.test")?;
        let around = std::iter::successors(call.parent(), Node::parent);
        let groups = around.filter_map(|it| self.title(it, "describe suite test it t.test"));
        let path = groups.fold(title.to_owned(), |path, group| format!("{group} > {path}"));
        let body = span(call.child_by_field_name("arguments")?);
        Some(Item { kind: ItemKind::Test, path, span: span(call), body, is_test_code: true })
    }

    /// Of a call of one of these functions, also in a form such as `it.each(rows)(..)`.
    fn title(&self, call: Node<'_>, functions: &str) -> Option<&str> {
        if call.kind() != "call_expression" {
            return None;
        }
        let callee = self.callee(call)?;
        let first = call.child_by_field_name("arguments")?.named_child(0)?;
        let is_meant = has(functions, callee) || has(functions, callee.split('.').next()?);
        let code = self.code(first);
        (is_meant && has("string template_string", first.kind()) && code.len() > 1)
            .then(|| code.get(1..code.len() - 1))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tests(language: Language, text: &str) -> Vec<String> {
        let items = Script::parse(language, "", text).unwrap().anatomy_of_tests().items;
        items.into_iter().filter(|it| it.kind == ItemKind::Test).map(|it| it.path).collect()
    }

    #[test]
    fn tests_have_the_paths_that_their_tools_give_them() {
        let script =
            "describe('a', () => { it.each([1])('b %s', f); /x/.test('c'); }); test(`d`, f)";
        assert_eq!(tests(Language::TypeScript, script), ["a > b %s", "d"]);
        let python = "def helper(): pass\nclass A:\n  def test_b(self): pass\n";
        assert_eq!(tests(Language::Python, python), ["A.test_b"]);
    }
}
