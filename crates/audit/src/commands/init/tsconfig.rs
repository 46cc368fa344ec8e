//! The command that checks the types of a suite's files.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use globset::GlobBuilder;
use serde_json::Value;

use super::guesses::{text_of, words};
use super::package_json::program;

const MAIN: &str = "tsconfig.json";
/// Bounds a chain of `extends`, which may be a cycle.
const MOST_BASES: usize = 8;

/// Plain `tsc` checks no project that `tsconfig.json` only refers to, and passes. Such a project is
/// named with `-p`, since `tsc -b` cannot be kept warm.
pub(super) fn check(root: &Utf8Path, files: &[&Utf8PathBuf]) -> Option<Vec<String>> {
    if !root.join(MAIN).is_file() {
        return None;
    }
    let tsc = |project: &Utf8Path| {
        let mut command = [program(root, "tsc"), words(["--noEmit", "--skipLibCheck"])].concat();
        if project != MAIN {
            command.extend(words(["-p", project.as_str()]));
        }
        command
    };
    let projects = projects(root);
    if projects.len() == 1 {
        return Some(tsc(Utf8Path::new(MAIN)));
    }
    let mut unchecked = BTreeMap::new();
    for project in &projects {
        unchecked.insert(project, included(root, project, files));
    }
    // The project with the most files goes first, so that few are needed.
    let mut commands = Vec::new();
    while let Some((project, checked)) = unchecked.iter().max_by_key(|(_, it)| it.len()) {
        if checked.is_empty() {
            break;
        }
        commands.push(tsc(project));
        let checked = checked.clone();
        for others in unchecked.values_mut() {
            others.retain(|file| !checked.contains(file));
        }
    }
    if commands.len() <= 1 {
        return commands.pop();
    }
    let lines = commands.iter().map(|it| shlex::try_join(it.iter().map(String::as_str)).ok());
    let lines: Vec<String> = lines.collect::<Option<_>>()?;
    Some(words(["sh", "-c", &lines.join(" && ")]))
}

/// The main file of settings, and all that its `references` lead to.
fn projects(root: &Utf8Path) -> BTreeSet<Utf8PathBuf> {
    let mut found = BTreeSet::new();
    let mut waiting = vec![Utf8PathBuf::from(MAIN)];
    while let Some(project) = waiting.pop() {
        if !found.insert(project.clone()) {
            continue;
        }
        let settings = read(root, &project);
        let references = settings["references"].as_array().into_iter().flatten();
        for path in references.filter_map(|it| it["path"].as_str()) {
            let path = beside(&project, path);
            waiting.push(if root.join(&path).is_dir() { path.join(MAIN) } else { path });
        }
    }
    found
}

/// Those of the files that the project's settings take in.
fn included<'a>(
    root: &Utf8Path,
    project: &Utf8Path,
    files: &[&'a Utf8PathBuf],
) -> BTreeSet<&'a Utf8PathBuf> {
    let named = paths(root, project, "files", 0);
    let mut include = paths(root, project, "include", 0);
    if named.is_none() && include.is_none() {
        include = Some(vec![beside(project, "**/*")]);
    }
    let named = named.unwrap_or_default();
    let matchers = |patterns: Option<Vec<Utf8PathBuf>>| {
        let globs = patterns.into_iter().flatten().flat_map(|it| [it.join("**"), it]);
        let globs =
            globs.flat_map(|it| GlobBuilder::new(it.as_str()).literal_separator(true).build());
        Vec::from_iter(globs.map(|it| it.compile_matcher()))
    };
    let include = matchers(include);
    let exclude = matchers(paths(root, project, "exclude", 0));
    let is_included = |file: &&Utf8PathBuf| {
        let is_excluded = exclude.iter().any(|it| it.is_match(file));
        named.contains(file) || (!is_excluded && include.iter().any(|it| it.is_match(file)))
    };
    files.iter().copied().filter(is_included).collect()
}

/// A list of paths, from the project or else from the last file that it extends and that has one.
fn paths(root: &Utf8Path, project: &Utf8Path, key: &str, depth: usize) -> Option<Vec<Utf8PathBuf>> {
    let settings = read(root, project);
    if let Some(list) = settings[key].as_array() {
        return Some(list.iter().filter_map(Value::as_str).map(|it| beside(project, it)).collect());
    }
    if depth == MOST_BASES {
        return None;
    }
    let extends = &settings["extends"];
    let bases = extends.as_array().map_or(std::slice::from_ref(extends), Vec::as_slice);
    bases.iter().rev().filter_map(Value::as_str).find_map(|base| {
        let base = format!("{}.json", base.trim_end_matches(".json"));
        paths(root, &beside(project, &base), key, depth + 1)
    })
}

/// A path that a file of settings gives, as seen from the root.
fn beside(project: &Utf8Path, path: &str) -> Utf8PathBuf {
    let mut joined = project.parent().map(Utf8Path::to_owned).unwrap_or_default();
    for part in Utf8Path::new(path).components() {
        match part {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if joined.file_name().is_some() => {
                joined.pop();
            }
            _ => joined.push(part),
        }
    }
    joined
}

/// TypeScript allows comments and trailing commas in its JSON.
fn read(root: &Utf8Path, project: &Utf8Path) -> Value {
    let text = text_of(root, project);
    let text = text.trim_start_matches('\u{feff}');
    jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TSC: &str = "npx --no-install tsc --noEmit --skipLibCheck";

    fn check_of(settings: &[(&str, &str)], files: &[&str]) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        for (file, text) in settings {
            fs_err::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs_err::write(root.join(file), text).unwrap();
        }
        let files = Vec::from_iter(files.iter().map(Utf8PathBuf::from));
        check(root, &Vec::from_iter(&files)).map(|it| it.join(" "))
    }

    #[test]
    fn the_check_names_the_projects_that_hold_the_files() {
        let main = r#"{"files": [], // None.
            "references": [{"path": "./node.json"}, /* Two. */ {"path": "./app.json"}, {"path": "lib"},]}"#;
        let settings = [
            (MAIN, main),
            ("node.json", r#"{"include": ["vite.config.ts"]}"#),
            ("app.json", r#"{"extends": "./base", "exclude": ["src/old"]}"#),
            ("base.json", "\u{feff}{\"include\": [\"./src/**/*\"]}"),
            ("lib/tsconfig.json", r#"{"references": [{"path": ".."}]}"#),
        ];
        assert_eq!(check_of(&settings, &["src/a.ts"]).unwrap(), format!("{TSC} -p app.json"));
        assert_eq!(
            check_of(&settings, &["src/a.ts", "src/b/c.ts", "lib/a.ts"]).unwrap(),
            format!("sh -c {TSC} -p app.json && {TSC} -p lib/tsconfig.json")
        );
        assert_eq!(check_of(&settings, &["src/old/a.ts"]), None);
    }

    #[test]
    fn a_main_project_that_holds_the_files_is_not_named() {
        let main = r#"{"include": ["src"], "references": [{"path": "node.json"}]}"#;
        let settings = [(MAIN, main), ("node.json", r#"{"files": ["b.ts"]}"#)];
        assert_eq!(check_of(&settings, &["src/a.ts"]).unwrap(), TSC);
        assert_eq!(check_of(&[(MAIN, "{}")], &["src/a.ts"]).unwrap(), TSC);
        assert_eq!(check_of(&[], &["src/a.ts"]), None);
    }
}
