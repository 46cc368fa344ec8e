//! The steps of a shell script: the commands that it runs one after another.

use redden_model::Span;
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;
use crate::script::{children, descendants, span};

const STEPS: &str =
    "command pipeline subshell test_command variable_assignment declaration_command";
const HOLDERS_OF_STEPS: &str = "program list negated_command function_definition compound_statement \
                                if_statement elif_clause else_clause for_statement while_statement \
                                do_group case_statement case_item";

impl Script<'_> {
    /// Those that mean the same in braces, after a command that keeps `$?`. A script that cannot be
    /// read has none.
    pub fn steps(&self) -> Vec<Span> {
        if self.root().has_error() {
            return Vec::new();
        }
        let mut steps = steps_in(self.root());
        // A here-document lies outside its command, and no command can keep a pipeline's statuses.
        steps.retain(|step| {
            !["<<", "PIPESTATUS", "pipestatus"]
                .iter()
                .any(|it| self.text[step.range()].contains(it))
        });
        steps
    }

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

fn steps_in(node: Node<'_>) -> Vec<Span> {
    match node.kind() {
        kind if has(STEPS, kind) => vec![span(node)],
        // The grammar takes arithmetic for a block.
        _ if node.child(0).is_some_and(|it| it.kind() == "((") => Vec::new(),
        kind if has(HOLDERS_OF_STEPS, kind) => {
            children(node).into_iter().flat_map(steps_in).collect()
        }
        // The grammar gives the redirection of a list's last command to the whole list.
        "redirected_statement" => {
            let Some(body) = node.child_by_field_name("body") else { return Vec::new() };
            let mut steps = steps_in(body);
            if let Some(last) = steps.last_mut().filter(|it| it.end == body.end_byte()) {
                last.end = node.end_byte();
            }
            steps
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use redden_model::Language;

    use super::*;

    #[test]
    fn a_step_is_a_command_at_any_depth_with_its_redirections() {
        let text = "A=$(z); a -x && b | c > d # e\nf() { if ! g; then h; fi; }\n\
                    exit ${PIPESTATUS[0]}\ni <<END\nj\nEND\n";
        let steps = Script::parse(Language::Shell, "", text).unwrap().steps();
        assert_eq!(
            Vec::from_iter(steps.iter().map(|it| &text[it.range()])),
            ["A=$(z)", "a -x", "b | c > d", "g", "h"]
        );
    }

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
