//! Cuts Rust code into function bodies, `#[test]` functions, and the rest.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8Path;
use redden_model::{Lines, Span};
use redden_project::{Project, Role};
use redden_syntax::Function;

use super::digest;
use super::parts::{Parts, leave_rest, outward_code};
use super::pieces::{PieceKey, Pieces, TestKey};
use crate::judge::{Batch, BinaryId, SiteId, TestList, Unit};

/// What the woven build and its baseline have shown.
pub(crate) struct Observed<'a> {
    pub(crate) woven_files: BTreeSet<&'a Utf8Path>,
    /// The bodies that other code can notice without running them. They belong to the rest.
    pub(crate) exporting: HashSet<(&'a Utf8Path, Span)>,
    /// By file and body, the site that records a function's entry.
    pub(crate) entries: HashMap<(&'a Utf8Path, Span), SiteId>,
    pub(crate) tests: &'a TestList,
    /// The root file of each binary's target.
    pub(crate) targets: Vec<&'a Utf8Path>,
    /// Binaries with a harness of their own, which may run any `#[test]` function.
    pub(crate) opaque: BTreeSet<BinaryId>,
    pub(crate) traces: &'a [(Unit, Vec<(SiteId, u16)>)],
    /// What each unit was seen to do, where its reads could not be seen.
    pub(crate) behaviours: &'a BTreeMap<Unit, String>,
}

pub(crate) fn cut_rust(project: &Project, observed: &Observed<'_>) -> Pieces {
    let mut pieces = Pieces::of_tests(observed.tests);
    add_functions(project, observed, &mut pieces);
    let parts = separate_parts(project, observed);
    pieces.test_texts = keys_of_texts(project, observed, &parts);
    pieces.tests = keys_with_entered_code(observed, &pieces);
    pieces.do_keys_cover_entered_code = true;
    leave_rest(project, &parts, &mut pieces);
    pieces
}

/// A file as a whole is a piece too, for the lines that are in no function.
fn add_functions(project: &Project, observed: &Observed<'_>, pieces: &mut Pieces) {
    for (file, source) in &project.sources {
        let mut spans = vec![(PieceKey::new(file, "", 0), Span::new(0, source.text.len()))];
        let mut namesakes = HashMap::<&str, usize>::new();
        for function in &source.outline.functions {
            let ordinal = namesakes.entry(&function.path).or_default();
            *ordinal += 1;
            let key = PieceKey::new(file, &function.path, *ordinal);
            spans.push((key, function.span));
            if let Some(&site) = observed.entries.get(&(file.as_path(), function.body)) {
                pieces.entries.insert(site, key);
            }
        }
        let lines = Lines::new(&source.text);
        for (key, span) in spans {
            pieces.add_function(key, &[&source.text[span.range()]]);
            pieces.place(key, file, lines.line(span.start)..=lines.line(span.end));
        }
    }
}

/// For each unit, a digest of its text's key and of the functions that it enters.
fn keys_with_entered_code(observed: &Observed<'_>, pieces: &Pieces) -> HashMap<Unit, TestKey> {
    let mut keys = HashMap::new();
    for (unit, hits) in observed.traces {
        // The order of the hits is that of their slots, which another weave may give out otherwise.
        let entered = BTreeSet::from_iter(hits.iter().filter_map(|(it, _)| pieces.entries.get(it)));
        let entered = entered.into_iter().filter_map(|&piece| pieces.digest_of(piece));
        let text = pieces.test_texts[unit].to_string();
        keys.insert(*unit, TestKey::new([text.as_str()].into_iter().chain(entered)));
    }
    keys
}

/// For each unit, a digest of its tests' names and texts, and of the functions that leave no trace.
fn keys_of_texts(
    project: &Project,
    observed: &Observed<'_>,
    parts: &Parts<'_>,
) -> HashMap<Unit, TestKey> {
    let mut test_texts = HashMap::<&str, Vec<_>>::new();
    let mut unrecorded = Vec::new();
    for (file, source) in &project.sources {
        for &(function, part) in &parts[file.as_path()] {
            let text = &source.text[part.range()];
            if function.is_test {
                test_texts.entry(last_name(function)).or_default().push((text, &source.roots));
            } else if !observed.entries.contains_key(&(file.as_path(), function.body)) {
                unrecorded.push(text);
            }
        }
    }
    // Any test may have run a function that does not record its entry.
    let unrecorded = digest(unrecorded);
    let outward = outward_code(project, parts, |function| function.is_test);
    let mut units = HashMap::new();
    for (unit, _) in observed.traces {
        let batch = Batch { binary: unit.binary, tests: unit.test.map(|test| vec![test]) };
        // A doctest's text is in the rest, and its line does not matter.
        let names =
            observed.tests.names(&batch).filter_map(|it| it.as_str().split(" (line ").next());
        let target = observed.targets[unit.binary.0];
        // A binary with one test is another unit than that test.
        let mut parts = vec![target.as_str(), if unit.test.is_some() { "test" } else { "binary" }];
        for name in names {
            parts.push(name);
            for namesakes in name.split("::").filter_map(|part| test_texts.get(part)) {
                // Another target's namesake counts only where this one is not known to have its own.
                let has_own = namesakes.iter().any(|(_, roots)| roots.contains(target));
                let own = namesakes.iter().filter(|(_, roots)| !has_own || roots.contains(target));
                parts.extend(own.map(|(text, _)| text));
            }
        }
        if observed.opaque.contains(&unit.binary) {
            parts.extend(BTreeSet::from_iter(test_texts.values().flatten().map(|(text, _)| text)));
        }
        // What a macro makes in one test holds for all that are compiled with it, which no doctest is.
        for (source, code) in outward.iter().filter(|_| !observed.tests[unit.binary].is_doc) {
            if source.roots.is_empty() || source.roots.contains(target) {
                parts.push(code);
            }
        }
        parts.push(&unrecorded);
        parts.extend(observed.behaviours.get(unit).map(String::as_str));
        units.insert(*unit, TestKey::new(parts));
    }
    units
}

fn separate_parts<'a>(project: &'a Project, observed: &Observed<'_>) -> Parts<'a> {
    let called = names_used_in_tests(project);
    let mut parts = Parts::new();
    for (file, source) in &project.sources {
        let is_woven = observed.woven_files.contains(file.as_path());
        let part = |function: &'a Function| {
            if function.is_test {
                // A macro's test cannot be found by its name, other tests may run this one, and
                // an `impl` in it holds for them too.
                let name = last_name(function);
                let is_apart = !name.starts_with('$')
                    && !called.contains(name)
                    && !names_used(&source.text[function.body.range()]).any(|it| it == "impl");
                return is_apart.then_some((function, function.span));
            }
            let is_apart = is_woven
                && !source.outline.is_test_only(function.span)
                && !observed.exporting.contains(&(file.as_path(), function.body));
            is_apart.then_some((function, function.body))
        };
        parts.insert(file, source.outline.functions.iter().filter_map(part).collect());
    }
    parts
}

/// Every word of test code that may name a function, other than where one is defined.
fn names_used_in_tests(project: &Project) -> HashSet<&str> {
    let mut names = HashSet::new();
    for source in project.sources.values() {
        let tests = source.outline.functions.iter().filter(|it| it.is_test).map(|it| it.span);
        let spans = match source.role {
            Role::Test => vec![Span::new(0, source.text.len())],
            _ => source.outline.test_only.iter().copied().chain(tests).collect(),
        };
        for span in spans {
            names.extend(names_used(&source.text[span.range()]));
        }
    }
    names
}

fn names_used(code: &str) -> impl Iterator<Item = &str> {
    let words =
        code.split(|it: char| !(it.is_alphanumeric() || it == '_')).filter(|it| !it.is_empty());
    words.filter(move |word| {
        let before = &code[..word.as_ptr().addr() - code.as_ptr().addr()];
        let is_method = before.ends_with('.') && !before.ends_with("..");
        !is_method && !before.trim_end().ends_with("fn")
    })
}

fn last_name(function: &Function) -> &str {
    function.path.rsplit("::").next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_used_however_it_is_called_but_not_where_it_is_defined() {
        let code = "fn own() { a(); m::b().method(); let c = [d]; 0..e() }";
        assert_eq!(
            Vec::from_iter(names_used(code)),
            ["fn", "a", "m", "b", "let", "c", "d", "0", "e"]
        );
    }
}
