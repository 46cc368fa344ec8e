//! The first step of a shell script.

use redden_model::Span;
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{descendants, span};

impl Script<'_> {
    /// The words of the first command, if only variables are set before it, the shell has nothing to
    /// expand in it, and the script fails whenever it does.
    pub fn first_step(&self) -> Option<Span> {
        let statements = self.statements(self.root());
        let (&last, earlier) = statements.split_last()?;
        let is_in_background = last.next_sibling().is_some_and(|it| it.kind() == "&");
        let mut first = last;
        while first.kind() == "list" && first.child(1)?.kind() == "&&" {
            first = first.child(0)?;
        }
        if first.kind() != "command" {
            return None;
        }
        let name = first.child_by_field_name("name")?;
        let words = Span::new(name.start_byte(), first.end_byte());
        let is_literal = |it: Node<'_>| match it.kind() {
            "word" => !self.code(it).contains(['*', '?', '[', '{', '~']),
            kind => has("command_name concatenation number raw_string string string_content", kind),
        };
        let mut parts = descendants(first).filter(|it| it.is_named() && *it != first);
        let fits = parts.all(|it| !words.contains(span(it)) || is_literal(it))
            && earlier.iter().all(|it| has("variable_assignment variable_assignments", it.kind()))
            && !is_in_background
            && !self.root().has_error();
        fits.then_some(words)
    }
}

#[cfg(test)]
mod tests {
    use redden_model::Language;

    use super::*;

    #[test]
    fn a_first_step_is_literal_and_fails_the_script() {
        for (text, first) in [
            ("PATH=\"$PWD:$PATH\"; A=1 a --b='c d' \"e\" && f && g", Some("a --b='c d' \"e\"")),
            ("a", Some("a")),
            ("a; b", None),
            ("a && b || c", None),
            ("a && b &", None),
            ("a | b", None),
            ("a > b", None),
            ("a *.js && b", None),
            ("a \"$B\" && c", None),
        ] {
            let found = Script::parse(Language::Shell, "", text).unwrap().first_step();
            assert_eq!(found.map(|it| &text[it.range()]), first, "{text}");
        }
    }
}
