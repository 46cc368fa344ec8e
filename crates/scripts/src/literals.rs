//! Other texts for a literal: a string, a template, bytes or a regular expression.

use redden_model::Language;
use tree_sitter::Node;

use crate::Script;
use crate::grammars::has;

/// The functions whose first argument is a regular expression.
const MATCHERS: &str = "re.compile re.match re.fullmatch re.search re.sub re.subn re.split \
                        re.findall re.finditer";

impl Script<'_> {
    /// An empty text for a full one, and a full one for an empty one.
    pub(crate) fn other_text(&self, node: Node<'_>) -> Option<String> {
        let code = self.code(node);
        if node.kind() == "template_string" {
            let is_tagged = node.parent().is_some_and(|it| it.kind() == "call_expression");
            return (!is_tagged).then(|| if code.len() == 2 { "`xyzzy`" } else { "``" }.into());
        }
        let (prefix, quoted) = code.split_at(code.find(['"', '\''])?);
        let is_wanted = match self.language {
            Language::Shell => prefix.is_empty() && !code.contains('$'),
            // A raw pattern has mutants of its own, and `t"..."` is no string.
            _ => prefix.is_empty() || !self.is_pattern(node) && !prefix.contains(['t', 'T']),
        };
        let kind = if prefix.contains(['b', 'B']) { "b" } else { "" };
        let text = if quoted.len() == 2 { "xyzzy" } else { "" };
        (is_wanted && has(self.grammar.strings, node.kind())).then(|| format!("{kind}\"{text}\""))
    }

    /// The literal with one part of its regular expression changed, for each kind of part.
    pub(crate) fn other_patterns(&self, node: Node<'_>) -> Vec<String> {
        let code = self.code(node);
        let inner = match node.kind() {
            "regex" => node.child_by_field_name("pattern").map(|it| it.byte_range()),
            "string" if self.is_pattern(node) => {
                let prefix = code[..code.find(['"', '\'']).unwrap_or(0)].to_lowercase();
                let is_plain =
                    !prefix.contains('f') && (prefix.contains('r') || !code.contains('\\'));
                let ends = node.child(0).zip(node.child(node.child_count().saturating_sub(1)));
                if is_plain {
                    ends.map(|(open, close)| open.end_byte()..close.start_byte())
                } else {
                    None
                }
            }
            _ => None,
        };
        let Some(inner) = inner else { return Vec::new() };
        let open = &self.text[node.start_byte()..inner.start];
        let close = &self.text[inner.end..node.end_byte()];
        let patterns = variants(&self.text[inner]).into_iter().filter(|it| !it.is_empty());
        patterns.map(|pattern| [open, &pattern, close].concat()).collect()
    }

    fn is_pattern(&self, node: Node<'_>) -> bool {
        let list = node.parent().filter(|list| list.named_child(0) == Some(node));
        let call = list.and_then(|list| list.parent());
        let made =
            call.and_then(|it| it.child_by_field_name("constructor")).map(|it| self.code(it));
        made == Some("RegExp")
            || call.and_then(|it| self.callee(it)).is_some_and(|name| has(MATCHERS, name))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Part {
    Start,
    End,
    Repeat,
    Class,
    Shorthand,
}

/// One pattern for the first part of each kind. More would be the same gap over again.
fn variants(pattern: &str) -> Vec<String> {
    let bytes = pattern.as_bytes();
    let mut found = Vec::<(Part, String)>::new();
    let mut add = |part, at: usize, length: usize, new: &str| {
        if found.iter().all(|(known, _)| *known != part) {
            found.push((part, [&pattern[..at], new, &pattern[at + length..]].concat()));
        }
    };
    let mut at = 0;
    let mut is_in_class = false;
    while let Some(&byte) = bytes.get(at) {
        let next = bytes.get(at + 1).copied().unwrap_or_default();
        match byte {
            b'\\' => {
                if b"dswDSW".contains(&next) && !is_in_class {
                    add(Part::Shorthand, at + 1, 1, &char::from(next ^ 0x20).to_string());
                }
                at += 1;
            }
            b']' => is_in_class = false,
            _ if is_in_class => {}
            b'[' if next == b'^' => add(Part::Class, at + 1, 1, ""),
            b'[' => add(Part::Class, at + 1, 0, "^"),
            b'^' => add(Part::Start, at, 1, ""),
            b'$' => add(Part::End, at, 1, ""),
            b'+' | b'*' => add(Part::Repeat, at, if next == b'?' { 2 } else { 1 }, ""),
            _ => {}
        }
        is_in_class |= byte == b'[';
        at += 1;
    }
    found.into_iter().map(|(_, pattern)| pattern).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_escaped_or_in_a_class_is_no_part() {
        assert_eq!(variants(r"\^[$*\]]\+"), [r"\^[^$*\]]\+"]);
        assert_eq!(variants(r"^é\d+?$"), [r"é\d+?$", r"^é\D+?$", r"^é\d$", r"^é\d+?"]);
    }
}
