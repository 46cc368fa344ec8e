//! An edit's *pair*: two texts that each hold both the edit and the code that it replaces, and differ
//! only in which of those runs. Whatever merely reads the code finds the same in both.

use std::collections::BTreeMap;

use redden_model::{Language, Span};

use super::Site;
use super::text::Runtime;
use crate::Script;
use crate::script::span;

const SITE: u32 = 1;
const SWITCH: u32 = 2;

#[derive(Debug)]
pub struct Pair {
    /// It runs the edit.
    pub on: String,
    /// It runs the unedited code.
    pub off: String,
}

impl Script<'_> {
    /// `None` if no code round the edit can be written twice.
    pub fn pair(&self, edit: Span, replacement: &str) -> Option<Pair> {
        if self.language == Language::Shell {
            return Some(self.shell_pair(edit, replacement));
        }
        let (host, copy) = self.host_of(edit, replacement)?;
        let sites = BTreeMap::from([(host, Site { number: SITE, copies: vec![(SWITCH, copy)] })]);
        Some(Pair {
            on: self.woven_text(&sites, Runtime::Answer(SWITCH)),
            off: self.woven_text(&sites, Runtime::Answer(0)),
        })
    }

    /// The copy that runs comes last, so it also wins where a test cuts the functions out of the text.
    fn shell_pair(&self, edit: Span, replacement: &str) -> Pair {
        let mut host = edit;
        for statement in self.statements(self.root()).into_iter().map(span) {
            if statement.start <= edit.end && edit.start <= statement.end {
                host = Span::new(host.start.min(statement.start), host.end.max(statement.end));
            }
        }
        let text = self.text;
        let original = &text[host.range()];
        let edited =
            [&text[host.start..edit.start], replacement, &text[edit.end..host.end]].concat();
        let before = &text[..host.start];
        let after = &text[host.end..];
        let both = |idle: &str, running: &str| {
            format!("{before}if false; then :\n{idle}\nelse :\n{running}\nfi{after}")
        };
        Pair { on: both(original, &edited), off: both(&edited, original) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(language: Language, text: &str, old: &str, new: &str) -> Pair {
        let start = text.find(old).unwrap();
        let script = Script::parse(language, "", text).unwrap();
        script.pair(Span::new(start, start + old.len()), new).unwrap()
    }

    #[test]
    fn the_texts_of_a_woven_pair_differ_in_one_digit() {
        for (language, text) in [
            (Language::Python, "def f(a):\n    return a + 1\n"),
            (Language::JavaScript, "export const f = (a) => a + 1\n"),
        ] {
            let Pair { on, off } = pair(language, text, "+", "-");
            assert!(on.contains("a + 1") && on.contains("a - 1"), "{on}");
            let differences = on.chars().zip(off.chars()).filter(|(on, off)| on != off);
            assert_eq!(Vec::from_iter(differences), [('2', '0')]);
            assert_eq!(Script::parse(language, "", &on).unwrap().unread_line(), None);
        }
    }

    #[test]
    fn a_shell_pair_holds_the_statement_at_the_top_twice() {
        let Pair { on, off } = pair(Language::Shell, "a\nf() { b; }; c\n", "b", ":");
        assert_eq!(on, "a\nif false; then :\nf() { b; }\nelse :\nf() { :; }\nfi; c\n");
        assert_eq!(off, "a\nif false; then :\nf() { :; }\nelse :\nf() { b; }\nfi; c\n");
    }
}
