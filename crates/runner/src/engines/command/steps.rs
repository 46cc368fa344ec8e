//! Finds the steps that a suite's command may have: in the text of `sh -c`, in the scripts of
//! `package.json`, in the recipes of a Makefile, and in the shell scripts that any of those name.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Language, Span};
use redden_project::Project;
use redden_scripts::Script;
use serde_json::Value;

use crate::engines::suite_tool::{is_shell, shell_text};

const MANIFEST: &str = "package.json";
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// Gives a step another text, of one line and with no `$`, or leaves it as it is.
pub(super) type Wrap<'w> = dyn FnMut(&str) -> Option<String> + 'w;

/// A command, and the files that hold its steps.
pub(super) struct Steps {
    pub(super) words: Vec<String>,
    pub(super) files: Vec<(Utf8PathBuf, String)>,
}

impl Steps {
    pub(super) fn read(project: &Project, words: &[String]) -> Self {
        let read = |name: &str| {
            let file = Utf8Path::new(name.trim_start_matches("./"));
            let path = project.root.join(file);
            let is_own = path.canonicalize_utf8().is_ok_and(|real| real == path)
                && file.is_relative()
                && !file.iter().any(|part| part == "node_modules")
                && !project.scripts.contains_key(file);
            Some((file.to_owned(), std::fs::read_to_string(is_own.then_some(path)?).ok()?))
        };
        let mut files = Vec::from_iter([MANIFEST].into_iter().chain(MAKEFILES).filter_map(read));
        let texts = words.iter().chain(files.iter().map(|(_, text)| text));
        let names = texts.flat_map(|text| text.split([' ', '\t', '\n', '"', '\'', ';', '@']));
        let named = BTreeSet::from_iter(names).into_iter().filter_map(read);
        let scripts = BTreeSet::from_iter(named.filter(|(file, text)| is_shell_script(file, text)));
        files.extend(scripts);
        Self { words: words.to_vec(), files }
    }

    /// `wrap` is asked about the same steps each time, in the same order.
    pub(super) fn wrapped(&self, wrap: &mut Wrap<'_>) -> Self {
        let mut words = self.words.clone();
        if let Some(at) = shell_text(&words) {
            words[at] = in_shell(&words[at], wrap);
        }
        let mut files = Vec::new();
        for (file, text) in &self.files {
            let wrapped = match file.as_str() {
                MANIFEST => in_manifest(text, wrap),
                name if MAKEFILES.contains(&name) => in_makefile(text, wrap),
                _ => in_shell(text, wrap),
            };
            files.push((file.clone(), wrapped));
        }
        Self { words, files }
    }
}

fn is_shell_script(file: &Utf8Path, text: &str) -> bool {
    let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    match interpreter {
        Some(words) => words.split_whitespace().any(is_shell),
        None => file.extension().is_some_and(|it| Language::Shell.extensions().contains(&it)),
    }
}

fn steps_of(text: &str) -> Vec<Span> {
    Script::parse(Language::Shell, "", text).map(|script| script.steps()).unwrap_or_default()
}

fn in_shell(text: &str, wrap: &mut Wrap<'_>) -> String {
    replace_steps(text, |step| wrap(&text[step.range()]))
}

fn replace_steps(text: &str, mut replacement: impl FnMut(Span) -> Option<String>) -> String {
    let mut replaced = String::new();
    let mut at = 0;
    for step in steps_of(text) {
        if let Some(new) = replacement(step) {
            replaced += &text[at..step.start];
            replaced += &new;
            at = step.end;
        }
    }
    replaced + &text[at..]
}

/// npm puts the user's arguments at the end of a script, so the last step has to take them.
fn in_npm_script(text: &str, wrap: &mut Wrap<'_>) -> String {
    let mut definition = String::new();
    let replaced = replace_steps(text, |step| {
        let code = &text[step.range()];
        if step.end < text.trim_end().len() || code.ends_with(')') {
            return wrap(code);
        }
        let body = wrap(&format!("{code} \"$@\""))?;
        // It comes first, since after `||` it might be passed over.
        definition = format!("redden_step() {body}; ");
        Some("redden_step".into())
    });
    definition + &replaced
}

/// Only the scripts are written anew, since the order of other keys has a meaning.
fn in_manifest(text: &str, wrap: &mut Wrap<'_>) -> String {
    let manifest: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let mut text = text.to_owned();
    for script in manifest["scripts"].as_object().into_iter().flat_map(|it| it.values()) {
        let literal = script.to_string();
        let wrapped = Value::from(in_npm_script(script.as_str().unwrap_or_default(), wrap));
        let start = text.find("\"scripts\"").unwrap_or_default();
        let mut places = text.match_indices(&literal).map(|(at, _)| at);
        if let Some(at) = places.find(|&at| at > start && text[..at].trim_end().ends_with(':')) {
            text.replace_range(at..at + literal.len(), &wrapped.to_string());
        }
    }
    text
}

fn in_makefile(text: &str, wrap: &mut Wrap<'_>) -> String {
    let mut wrapped = String::new();
    let mut line = String::new();
    for part in text.split_inclusive('\n') {
        line += part;
        if part.ends_with("\\\n") {
            continue;
        }
        if line.starts_with('\t') {
            let recipe = line.trim_start_matches(['\t', ' ', '@', '-', '+']);
            wrapped += &line[..line.len() - recipe.len()];
            wrapped += &in_shell(recipe, wrap);
        } else {
            wrapped += &line;
        }
        line.clear();
    }
    wrapped + &line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_step_is_wrapped_wherever_it_is_written() {
        let files = [
            (MANIFEST, r#"{"b": "a", "scripts": {"a": "a", "test": "b . || c"}}"#),
            ("Makefile", "a: b\n\t@$(C) \\\n\t  d\n"),
            ("a.sh", "#!/bin/sh\na\n"),
        ];
        let steps = Steps {
            words: ["sh", "-ec", "a && b"].map(String::from).into(),
            files: files.map(|(file, text)| (file.into(), text.into())).into(),
        };
        let Steps { words, files } = steps.wrapped(&mut |step| Some(format!("<{step}>")));
        assert_eq!(words[2], "<a> && <b>");
        let last = |name| format!(r#"redden_step() <{name} \"$@\">;"#);
        let scripts = format!(
            r#"{{"a": "{} redden_step", "test": "{} <b .> || redden_step"}}"#,
            last("a"),
            last("c")
        );
        assert_eq!(files[0].1, format!(r#"{{"b": "a", "scripts": {scripts}}}"#));
        assert_eq!(files[1].1, "a: b\n\t@<$(C) \\\n\t  d>\n");
        assert_eq!(files[2].1, "#!/bin/sh\n<a>\n");
    }
}
