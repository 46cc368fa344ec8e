//! Code that no test should pin, under the names of the catalog's filters.

use redden_model::{Language, Span};
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{descendants, span, unwrapped};

const LEVELS: &str = "trace debug verbose info warn warning error exception critical fatal log \
                      getLogger basicConfig";
/// `console.log` and `console.error` are how a program speaks to its user.
const OTHER_LOGGING: &str = "console.debug console.trace console.info console.warn debug debuglog";
const IMPORTERS: &str =
    "require require.resolve import __import__ importlib.import_module import_module";
const MAIN_CHECKS: [&str; 5] = [
    "__name__==\"__main__\"",
    "\"__main__\"==__name__",
    "require.main===module",
    "module===require.main",
    "import.meta.main",
];

impl Script<'_> {
    /// Each stretch of such code, and its filter's name.
    pub fn noise(&self) -> Vec<(Span, &'static str)> {
        if self.language == Language::Shell {
            return Vec::new();
        }
        let types = self.python_types().into_iter().map(|span| (span, "types"));
        descendants(self.root()).filter_map(|node| self.noise_at(node)).chain(types).collect()
    }

    fn noise_at(&self, node: Node<'_>) -> Option<(Span, &'static str)> {
        let field = |name| node.child_by_field_name(name);
        let first_argument = || Some(span(field("arguments")?.named_child(0)?));
        let callee = self.callee(node).unwrap_or_default();
        if self.is_logging(node) {
            Some((span(node), "logging"))
        } else if self.is_cast(node) {
            Some((first_argument()?, "types"))
        } else if has(IMPORTERS, callee) {
            Some((first_argument()?, "module-names"))
        } else if node.kind() == "if_statement" {
            let condition = unwrapped(field("condition")?);
            let action = field("consequence")?;
            let asked = self.code(condition).replace('\'', "\"").replace(' ', "");
            let mut statements = self.statements(action);
            if statements.is_empty() {
                statements.push(action);
            }
            let only_logs =
                field("alternative").is_none() && statements.iter().all(|&it| self.is_logging(it));
            let filter = match asked {
                _ if last_name(&asked) == "TYPE_CHECKING" => "types",
                _ if MAIN_CHECKS.contains(&&*asked) => "main-block",
                _ if only_logs => "logging",
                _ => return None,
            };
            Some((Span::new(node.start_byte(), action.end_byte()), filter))
        } else if node.kind() == "expression_statement" {
            let inner = unwrapped(node);
            let name = inner.child_by_field_name("left").map_or(callee, |it| self.code(it));
            let is_list = name.split('.').next() == Some("__all__");
            let is_alias = inner.child_by_field_name("type").map(|it| last_name(self.code(it)));
            let filter = if is_list { "module-names" } else { "types" };
            (is_list || is_alias == Some("TypeAlias")).then(|| (span(node), filter))
        } else {
            None
        }
    }

    fn is_logging(&self, node: Node<'_>) -> bool {
        let Some(callee) = self.callee(node) else { return false };
        let (owner, level) = callee.rsplit_once('.').unwrap_or_default();
        let owner = last_name(owner.split('(').next().unwrap_or_default()).to_lowercase();
        let owner = owner.trim_matches(['_', '#', '?']);
        has(OTHER_LOGGING, callee)
            || has(LEVELS, level) && (has("log logging", owner) || owner.ends_with("logger"))
    }

    pub(crate) fn is_cast(&self, node: Node<'_>) -> bool {
        self.language == Language::Python
            && self.callee(node).is_some_and(|name| has("cast typing.cast t.cast", name))
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_filter_covers_its_code_and_nothing_beside_it() {
        use Language::{JavaScript, Python};
        for (language, text, covered, filter) in [
            (Python, "x = self._logger.info('a', 1)", "self._logger.info('a', 1)", "logging"),
            (Python, "if t.TYPE_CHECKING:\n a\nelse:\n b", "if t.TYPE_CHECKING:\n a", "types"),
            (Python, "cast('A', b + 1)", "'A'", "types"),
            (
                Python,
                "if __name__ == '__main__': a()",
                "if __name__ == '__main__': a()",
                "main-block",
            ),
            (Python, "__all__ += ['a']", "__all__ += ['a']", "module-names"),
            (JavaScript, "if (a) console.debug(1);", "if (a) console.debug(1);", "logging"),
            (JavaScript, "f(await import('a'), 'b')", "'a'", "module-names"),
        ] {
            let (span, name) = Script::parse(language, "", text).unwrap().noise()[0];
            assert_eq!((&text[span.range()], name), (covered, filter));
        }
        let text = "catalog.error(1); Math.log(2); console.log(3)";
        assert_eq!(Script::parse(JavaScript, "", text).unwrap().noise(), []);
    }
}
