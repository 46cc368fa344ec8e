//! Files that may be compiled through a macro that cannot be expanded, as by `automod::dir!`.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Finding, Lines, Severity};

use crate::suites::own_files_under;
use crate::{Role, Source};

/// One for each Rust file that no `mod` leads to, and that such a call names.
pub(crate) fn findings(root: &Utf8Path, sources: &BTreeMap<Utf8PathBuf, Source>) -> Vec<Finding> {
    let has_calls = |it: &Source| it.role == Role::Product && !it.outline.unexpanded.is_empty();
    let callers = Vec::from_iter(sources.iter().filter(|(_, source)| has_calls(source)));
    let mut unlinked = if callers.is_empty() { Vec::new() } else { own_files_under(root) };
    unlinked.retain(|file| file.extension() == Some("rs") && !sources.contains_key(file));
    let mut findings = Vec::new();
    for (caller, source) in callers {
        for call in &source.outline.unexpanded {
            let text = &source.text[call.range()];
            for file in unlinked.extract_if(.., |file| is_named(file, caller, text)) {
                let location = format!("{caller}:{}", Lines::new(&source.text).line(call.start));
                let name = text.split('!').next().unwrap_or_default().trim();
                findings.push(Finding {
                    severity: Severity::Major,
                    rule: "file-unparsed".into(),
                    reference: file.to_string(),
                    location,
                    message: format!(
                        "{file} is left out: only {name}! names it, which redden cannot expand."
                    ),
                    impact: "Nothing is mutated in it, or in the modules that it declares.".into(),
                    remedy: "Declare it with a plain `mod`.".into(),
                });
            }
        }
    }
    findings
}

/// Whether a call has the name of one of its file's modules, or a path that leads to the file.
fn is_named(file: &Utf8Path, caller: &Utf8Path, call: &str) -> bool {
    let module = match file.parent() {
        Some(folder) if file.ends_with("mod.rs") => folder.to_owned(),
        _ => file.with_extension(""),
    };
    let beside = caller.parent().unwrap_or(caller);
    let homes = [beside.to_owned(), caller.with_extension("")];
    let mut words = call.split(|it: char| !it.is_alphanumeric() && it != '_');
    let mut paths = call.split('"').skip(1).step_by(2).filter(|it| it.contains(['/', '.']));
    let leads_there = |path: &str| {
        file.ends_with(path) || file.parent().is_some_and(|folder| folder.ends_with(path))
    };
    words.any(|word| homes.iter().any(|home| home.join(word) == module) && !word.is_empty())
        || file.starts_with(beside) && paths.any(leads_there)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_names_a_module_by_a_word_or_by_a_path() {
        let names = |file: &str, call| is_named(file.into(), "a/src/b.rs".into(), call);
        assert!(names("a/src/b/c.rs", "m!(c, d)") && names("a/src/b/d/mod.rs", "m!(c, d)"));
        assert!(names("a/src/rules/c.rs", r#"automod::dir!(pub "src/rules")"#));
        assert!(!names("a/src/e.rs", "m!(c, d)") && !names("a/tests/c.rs", "m!(c, d)"));
    }
}
