//! Makes a file leave a sign whenever its code is run, however it gets there: by an import, through a
//! build, or in another process. To read the file leaves none.

use redden_model::Language;

use crate::Script;

/// What marked code prints where it can write no file, as in a browser. No marked text holds it whole.
pub const UNWRITTEN_MARK: &str = "redden cannot write its mark";

impl Script<'_> {
    /// The text, with a first statement that adds `line` to a file. `path` is that file's name, as a
    /// string literal of the language. `line` is not quoted.
    pub fn with_load_mark(&self, path: &str, line: &str) -> String {
        let (opening, rest) = UNWRITTEN_MARK.split_at(1);
        let mark = match self.language {
            Language::Shell => format!("echo {line} >> {path} || echo '{opening}''{rest}' >&2"),
            // The name stays in the module, where `_` would hide the one that gettext installs.
            Language::Python => {
                format!("with open({path}, \"ab\") as _redden: _redden.write(b\"{line}\\n\")")
            }
            Language::TypeScript | Language::JavaScript => format!(
                "try {{ globalThis.process.getBuiltinModule(\"fs\").appendFileSync({path}, \"{line}\\n\"); }} \
                 catch (error) {{ console.log(\"{opening}\" + \"{rest}\"); }}"
            ),
        };
        let statements = self.statements(self.root());
        let first = statements.iter().find(|it| it.kind() != "future_import_statement");
        let (head, code) = self.text.split_at(first.map_or(self.text.len(), |it| it.start_byte()));
        format!("{head}\n{mark}\n{code}")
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
}
