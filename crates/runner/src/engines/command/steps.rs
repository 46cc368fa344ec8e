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

/// Gives the shell text that is to go before the next step.
pub(super) type Hook<'h> = dyn FnMut() -> String + 'h;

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
        let names = Vec::from_iter(names);
        let mut scripts = BTreeSet::new();
        for (at, name) in names.iter().enumerate() {
            let follows_a_shell = names[..at].last().is_some_and(|it| is_shell(it));
            if let Some((file, text)) = read(name)
                && (follows_a_shell || is_shell_script(&file, &text))
            {
                scripts.insert((file, text));
            }
        }
        files.extend(scripts);
        Self { words: words.to_vec(), files }
    }

    /// `hook` is asked about the same steps each time, in the same order.
    pub(super) fn hooked(&self, hook: &mut Hook<'_>) -> Self {
        let mut words = self.words.clone();
        if let Some(at) = shell_text(&words) {
            words[at] = in_shell(&words[at], hook);
        }
        let mut files = Vec::new();
        for (file, text) in &self.files {
            let hooked = match file.as_str() {
                // There npm gives its scripts to cmd.exe.
                MANIFEST if cfg!(windows) => text.clone(),
                MANIFEST => in_manifest(text, hook),
                name if MAKEFILES.contains(&name) => in_makefile(text, hook),
                _ => in_shell(text, hook),
            };
            files.push((file.clone(), hooked));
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

fn in_shell(text: &str, hook: &mut Hook<'_>) -> String {
    replace_steps(text, |step| after_hook(&text[step.range()], hook))
}

fn after_hook(step: &str, hook: &mut Hook<'_>) -> String {
    format!("{{ {}{step}; }}", hook())
}

fn replace_steps(text: &str, mut replacement: impl FnMut(Span) -> String) -> String {
    let mut replaced = String::new();
    let mut at = 0;
    for step in steps_of(text) {
        replaced += &text[at..step.start];
        replaced += &replacement(step);
        at = step.end;
    }
    replaced + &text[at..]
}

/// npm puts the user's arguments at the end of a script, so the last step has to take them.
fn in_npm_script(text: &str, hook: &mut Hook<'_>) -> String {
    let mut definition = String::new();
    let replaced = replace_steps(text, |step| {
        let code = &text[step.range()];
        if step.end < text.trim_end().len() || code.ends_with(')') {
            return after_hook(code, hook);
        }
        let body = after_hook(&format!("{code} \"$@\""), hook);
        // It comes first, since after `||` it might be passed over.
        definition = format!("redden_step() {body}; ");
        "redden_step".into()
    });
    definition + &replaced
}

/// Only the scripts are written anew, since the order of other keys has a meaning.
fn in_manifest(text: &str, hook: &mut Hook<'_>) -> String {
    let manifest: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let mut text = text.to_owned();
    for script in manifest["scripts"].as_object().into_iter().flat_map(|it| it.values()) {
        let literal = script.to_string();
        let hooked = Value::from(in_npm_script(script.as_str().unwrap_or_default(), hook));
        let start = text.find("\"scripts\"").unwrap_or_default();
        let mut places = text.match_indices(&literal).map(|(at, _)| at);
        if let Some(at) = places.find(|&at| at > start && text[..at].trim_end().ends_with(':')) {
            text.replace_range(at..at + literal.len(), &hooked.to_string());
        }
    }
    text
}

fn in_makefile(text: &str, hook: &mut Hook<'_>) -> String {
    let mut hooked = String::new();
    let mut line = String::new();
    let mut is_in_a_rule = false;
    for part in text.split_inclusive('\n') {
        line += part;
        if part.ends_with("\\\n") {
            continue;
        }
        if is_in_a_rule && line.starts_with('\t') {
            hooked += &in_recipe_line(&line, &mut || hook().replace('$', "$$"));
        } else {
            is_in_a_rule = opens_a_rule(&line).unwrap_or(is_in_a_rule);
            hooked += &line;
        }
        line.clear();
    }
    hooked + &line
}

/// `None` for a line that neither opens a rule nor ends one, such as a comment or a condition.
fn opens_a_rule(line: &str) -> Option<bool> {
    let code = line.split('#').next()?.trim_start();
    let from_sign = &code[code.find([':', '='])?..];
    let is_an_assignment = from_sign.trim_start_matches(':').starts_with('=');
    let is_a_condition = ["ifeq", "ifneq", "else"].iter().any(|word| code.starts_with(word));
    (!is_a_condition).then_some(!is_an_assignment)
}

/// A variable at the start of a line may hold make's own `@`, or nothing at all. So the hook of that
/// step gets a line of its own.
fn in_recipe_line(line: &str, hook: &mut Hook<'_>) -> String {
    let recipe = line.trim_start_matches(['\t', ' ', '@', '-', '+']);
    let opening = &line[..line.len() - recipe.len()];
    let mut line_before = String::new();
    let replaced = replace_steps(recipe, |step| {
        let code = &recipe[step.range()];
        if step.start == 0 && code.starts_with('$') {
            line_before = format!("\t@{}:\n", hook());
            return code.into();
        }
        after_hook(code, hook)
    });
    format!("{line_before}{opening}{replaced}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_step_is_hooked_wherever_it_is_written() {
        let files = [
            (MANIFEST, r#"{"b": "a", "scripts": {"a": "a", "test": "b . || c"}}"#),
            ("Makefile", "ifdef A\n\tB := c\nendif\na: b\n\t@c \\\n\t  d\n\t$(Q)e && f\n"),
            ("a.sh", "#!/bin/sh\na\n"),
        ];
        let steps = Steps {
            words: ["sh", "-ec", "a && b"].map(String::from).into(),
            files: files.map(|(file, text)| (file.into(), text.into())).into(),
        };
        let Steps { words, files } = steps.hooked(&mut || "h $?; ".into());
        assert_eq!(words[2], "{ h $?; a; } && { h $?; b; }");
        let last = |name| format!(r#"redden_step() {{ h $?; {name} \"$@\"; }};"#);
        let scripts = format!(
            r#"{{"a": "{} redden_step", "test": "{} {{ h $?; b .; }} || redden_step"}}"#,
            last("a"),
            last("c")
        );
        if cfg!(unix) {
            assert_eq!(files[0].1, format!(r#"{{"b": "a", "scripts": {scripts}}}"#));
        }
        assert_eq!(
            files[1].1,
            "ifdef A\n\tB := c\nendif\na: b\n\t@{ h $$?; c \\\n\t  d; }\n\t@h $$?; :\n\t$(Q)e && { h $$?; f; }\n"
        );
        assert_eq!(files[2].1, "#!/bin/sh\n{ h $?; a; }\n");
    }
}
