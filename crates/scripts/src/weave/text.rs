//! Writes the woven text.

use std::collections::BTreeMap;
use std::iter::Peekable;

use redden_model::{Language, Span};
use tree_sitter::Node;

use super::Site;
use super::hosts::{Form, Host};
use crate::Script;
use crate::script::{descendants, span};

/// Stands for a line's end inside a Python string, which must not be indented. No source holds it.
const GUARDED: &str = "\0";

type Sites<'s> = Peekable<std::collections::btree_map::Iter<'s, Host, Site>>;

/// What tells a site which copy to run.
#[derive(Clone, Copy)]
pub(super) enum Runtime<'r> {
    /// The plugins in this folder, which is a string literal of JSON.
    Folder(&'r str),
    /// The text itself, which gives every site this answer.
    Answer(u32),
}

impl Script<'_> {
    pub(super) fn woven_text(&self, sites: &BTreeMap<Host, Site>, runtime: Runtime<'_>) -> String {
        if sites.is_empty() {
            return self.text.into();
        }
        let source = self.guarded_text(self.root(), Span::new(0, self.text.len()));
        let start = self.start_of_code();
        let head = &source[..start];
        let rest = Span::new(start, source.len());
        let code = self.write(&source, rest, &mut sites.iter().peekable());
        if self.language == Language::Python {
            let load = match runtime {
                Runtime::Folder(folder) => format!(
                    "\"redden_switch\" in __import__(\"sys\").modules or \
                     (__import__(\"sys\").path.append({folder}), __import__(\"redden_switch\"))"
                ),
                Runtime::Answer(number) => format!(
                    "_redden_quiet = __import__(\"collections\").Counter(); \
                     _redden_at = lambda site: {number}"
                ),
            };
            return format!("{head}{load}\n{code}").replace(GUARDED, "\n");
        }
        let (remark, answer) = match runtime {
            Runtime::Folder(folder) => (
                "",
                format!(
                    "(__reddenSwitch || (__reddenSwitch = globalThis.__reddenShared || \
                     globalThis.process.getBuiltinModule(\"module\").createRequire({folder} + \"/\")(\"./switch.cjs\"))).at(site)"
                ),
            ),
            // The user's own command runs this text, and may fail for the copy that does not run.
            Runtime::Answer(number) => {
                ("/* istanbul ignore file */ /* c8 ignore start */\n", number.to_string())
            }
        };
        // Declarations are hoisted, so these serve even while modules import each other.
        format!(
            "{head}// @ts-nocheck\n{remark}{code}\n;var __reddenSwitch;\n\
             function __reddenSame(value) {{ return value; }}\n\
             function __redden(site) {{ return {answer}; }}\n"
        )
    }

    /// Past all that has to come first in a file.
    fn start_of_code(&self) -> usize {
        let statements = self.statements(self.root());
        let first = statements.iter().find(|it| it.kind() != "future_import_statement");
        match self.root().child(0) {
            _ if self.language == Language::Python => first.map_or(0, Node::start_byte),
            Some(line) if line.kind() == "hash_bang_line" => {
                self.text.find('\n').map_or(0, |at| at + 1)
            }
            _ => self.text.len() - self.text.trim_start_matches('\u{feff}').len(),
        }
    }

    /// The text `within` a node, of the same length, with the ends of lines in strings guarded.
    pub(super) fn guarded_text(&self, cover: Node<'_>, within: Span) -> String {
        let mut text = self.text[within.range()].to_owned();
        let is_string = |it: &Node<'_>| it.kind() == "string" && within.contains(span(*it));
        if self.language == Language::Python && text.contains('\n') {
            for string in descendants(cover).filter(is_string) {
                let range = string.start_byte() - within.start..string.end_byte() - within.start;
                text.replace_range(range.clone(), &text[range].replace('\n', GUARDED));
            }
        }
        text
    }

    fn write(&self, source: &str, within: Span, sites: &mut Sites<'_>) -> String {
        let mut text = String::new();
        let mut at = within.start;
        while let Some((host, site)) = sites.next_if(|(host, _)| within.contains(host.span)) {
            text += &source[at..host.span.start];
            let original = self.write(source, host.span, sites);
            text += &match self.language {
                Language::Python => self.python_switch(*host, site, &original),
                _ => self.ecmascript_switch(*host, site, &original),
            };
            at = host.span.end;
        }
        text + &source[at..within.end]
    }

    fn python_switch(&self, host: Host, site: &Site, original: &str) -> String {
        let Site { number: site, copies } = site;
        let is_off = format!("_redden_quiet[{site}] or not _redden_at({site})");
        let is_on = |number| format!("_redden_at({site}) == {number}");
        let start = host.span.start;
        let (opening, indent) = match host.form {
            Form::Expression { .. } => {
                let others =
                    copies.iter().map(|(it, copy)| format!("({copy}) if {} else ", is_on(it)));
                return format!(
                    "(({original}) if {is_off} else {}None)",
                    String::from_iter(others)
                );
            }
            Form::Block { indent } if !self.is_first_in_line(start) => {
                let line = &self.text[indent..];
                let indent = format!("{}\t", &line[..line.len() - line.trim_start().len()]);
                (format!("\n{indent}"), indent)
            }
            _ => (String::new(), self.text[self.line_start(start)..start].to_owned()),
        };
        // A tab in front goes one level deeper, whatever the file is indented with.
        let deeper = |code: &str| format!("\n{indent}{code}").replace('\n', "\n\t");
        let others = copies
            .iter()
            .map(|(it, copy)| format!("\n{indent}elif {}:{}", is_on(it), deeper(copy)));
        format!("{opening}if {is_off}:{}{}", deeper(original), String::from_iter(others))
    }

    fn ecmascript_switch(&self, host: Host, site: &Site, original: &str) -> String {
        let ask = format!("__redden({})", site.number);
        let copies = site.copies.iter();
        if let Form::Expression { opens_statement } = host.form {
            // A line that starts with a parenthesis would continue the one before it.
            let call = if opens_statement { "__reddenSame" } else { "" };
            let others = copies.map(|(it, copy)| format!("{ask} === {it} ? ({copy}) : "));
            return format!("{call}(!{ask} ? ({original}) : {}void 0)", String::from_iter(others));
        }
        let others = copies.map(|(it, copy)| format!(" else if ({ask} === {it}) {{{copy}}}"));
        let switch = format!("if (!{ask}) {{{original}}}{}", String::from_iter(others));
        let block = self.root().descendant_for_byte_range(host.span.start, host.span.end);
        let is_strict =
            |it: Node<'_>| self.is_docstring(it) && self.code(it).contains("use strict");
        match host.form {
            Form::Block { .. }
                if block
                    .is_some_and(|it| crate::script::children(it).into_iter().any(is_strict)) =>
            {
                format!("{{\"use strict\"; {switch}}}")
            }
            _ => format!("{{{switch}}}"),
        }
    }
}
