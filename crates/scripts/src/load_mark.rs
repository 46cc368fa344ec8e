//! Makes a file leave a sign whenever its code is run, however it gets there: by an import, through a
//! build, or in another process. To read the file leaves none.

use std::collections::BTreeSet;

use redden_model::Language;

use crate::Script;
use crate::grammars::has;
use crate::script::descendants;

/// What marked code prints where it can write no file, as in a browser. No marked text holds it whole.
pub const UNWRITTEN_MARK: &str = "redden cannot write its mark";

impl Script<'_> {
    /// The text, with a first statement that adds `line` to a file. `path` is that file's name, as a
    /// string literal of the language. `line` is not quoted.
    pub fn with_load_mark(&self, path: &str, line: &str) -> String {
        let statements = self.statements(self.root());
        let first = statements.iter().find(|it| it.kind() != "future_import_statement");
        let (head, code) = self.text.split_at(first.map_or(self.text.len(), |it| it.start_byte()));
        format!("{head}\n{}\n{code}", self.mark(path, line))
    }

    /// As [`Self::with_load_mark`], but the statement opens the block of each function. So a function
    /// that is cut out of the text leaves the sign too.
    pub fn with_call_marks(&self, path: &str, line: &str) -> String {
        let functions =
            descendants(self.root()).filter(|it| has(self.grammar.functions, it.kind()));
        let bodies = functions.filter_map(|function| function.child_by_field_name("body"));
        let starts = bodies.filter_map(|body| Some(self.statements(body).first()?.start_byte()));
        let mark = self.mark(path, line);
        let mut marked = String::new();
        let mut copied = 0;
        for start in BTreeSet::from_iter(starts) {
            marked += &self.text[copied..start];
            copied = start;
            let before = self.text[..start].rsplit('\n').next().unwrap_or_default();
            marked += &match self.language {
                Language::Python if before.trim().is_empty() => format!("{mark}\n{before}"),
                // No `with` can follow a colon on its line.
                Language::Python => format!("open({path}, \"ab\", 0).write(b\"{line}\\n\"); "),
                _ => format!("{mark}; "),
            };
        }
        marked + &self.text[copied..]
    }

    fn mark(&self, path: &str, line: &str) -> String {
        let (opening, rest) = UNWRITTEN_MARK.split_at(1);
        match self.language {
            Language::Shell => format!("echo {line} >> {path} || echo '{opening}''{rest}' >&2"),
            // The name stays in the module, where `_` would hide the one that gettext installs.
            Language::Python => {
                format!("with open({path}, \"ab\") as _redden: _redden.write(b\"{line}\\n\")")
            }
            // In a context of `node:vm` nothing that is logged is seen, so the message is thrown too.
            Language::TypeScript | Language::JavaScript => format!(
                "try {{ globalThis.process.getBuiltinModule(\"fs\").appendFileSync({path}, \"{line}\\n\"); }} \
                 catch (error) {{ console.log(\"{opening}\" + \"{rest}\"); throw new Error(\"{opening}\" + \"{rest}\"); }}"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_comes_after_all_that_must_be_first() {
        for (language, head) in [
            (Language::Shell, "#!/bin/sh\n"),
            (Language::Python, "'''a'''\nfrom __future__ import annotations\n"),
            (Language::JavaScript, "#!/bin/node\n'use strict';\n"),
        ] {
            let text = format!("{head}b");
            let marked = Script::parse(language, "", &text).unwrap().with_load_mark("'log'", "1");
            assert!(marked.starts_with(head) && marked.ends_with("\nb"), "{marked}");
            assert_eq!(Script::parse(language, "", &marked).unwrap().unread_line(), None);
        }
    }

    #[test]
    fn each_function_with_a_block_gets_a_mark() {
        for (language, text) in [
            (Language::Shell, "a() { b; }\nc() {\n  d\n}\n"),
            (Language::Python, "def a(): return 1\ndef b():\n    'c'\n    if d:\n        e()\n"),
            (Language::JavaScript, "function a() { return () => { b() } }\nc(() => 1)\n"),
        ] {
            let marked = Script::parse(language, "", text).unwrap().with_call_marks("'file'", "1");
            assert_eq!(marked.matches("'file'").count(), 2, "{marked}");
            assert_eq!(Script::parse(language, "", &marked).unwrap().unread_line(), None);
        }
    }
}
