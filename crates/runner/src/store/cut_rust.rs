//! Cuts Rust code into function bodies, `#[test]` functions, and the rest.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8Path;
use redden_model::{Lines, Span, TestName};
use redden_project::{Project, Role, Source};
use redden_syntax::Function;
use redden_weave::Weave;

use super::digest;
use super::parts::{Parts, leave_rest, outward_code};
use super::pieces::{PieceKey, Pieces, TestKey};
use crate::doctest_name;
use crate::judge::{Batch, BinaryId, SiteId, TestList, Unit};

/// All of the cut that the woven build decides. The baseline adds only the keys of the tests.
pub(crate) struct RustCut<'a> {
    /// With no tests yet.
    pub(super) pieces: Pieces,
    /// By the last part of their names, the texts of the `#[test]` functions that are set apart.
    test_functions: HashMap<&'a str, Vec<(&'a str, &'a Source)>>,
    /// A digest of the functions that do not record their entries. Any test may have run those.
    pub(super) unrecorded: String,
    /// For each file that has any, a digest of the code in its tests of which a macro may make items.
    outward: Vec<(&'a Source, String)>,
}

/// The tests of a woven build.
pub(crate) struct RustTests<'a> {
    pub(crate) list: TestList,
    /// The root file of each binary's target.
    pub(crate) targets: Vec<&'a Utf8Path>,
    /// Binaries with a harness of their own, which may run any `#[test]` function.
    pub(crate) opaque: BTreeSet<BinaryId>,
}

/// By file and body, the site that records a function's entry.
type Entries<'a> = HashMap<(&'a Utf8Path, Span), SiteId>;

impl<'a> RustCut<'a> {
    pub(crate) fn new(project: &'a Project, weave: &Weave<'_>) -> Self {
        let entries = weave.entries().map(|(file, body, slot)| ((file, body), SiteId(slot)));
        let entries = Entries::from_iter(entries);
        let parts = separate_parts(project, weave);
        let mut pieces = Pieces::default();
        add_functions(project, &entries, &mut pieces);
        leave_rest(project, weave, &parts, &mut pieces);
        let mut test_functions = HashMap::<_, Vec<_>>::new();
        let mut unrecorded = Vec::new();
        for (file, source) in &project.sources {
            for &(function, part) in &parts[file.as_path()] {
                let text = &source.text[part.range()];
                if function.is_test {
                    test_functions.entry(last_name(function)).or_default().push((text, source));
                } else if !entries.contains_key(&(file.as_path(), function.body)) {
                    unrecorded.push(text);
                }
            }
        }
        let outward = outward_code(project, &parts, |function| function.is_test);
        Self { pieces, test_functions, unrecorded: digest(unrecorded), outward }
    }

    /// Completes the cut with the sites that each unit has hit in the baseline, and with what it was
    /// seen to do, where its reads could not be seen.
    pub(crate) fn with_traces(
        mut self,
        tests: &RustTests<'_>,
        traces: &[(Unit, Vec<(SiteId, u16)>)],
        behaviours: &BTreeMap<Unit, String>,
    ) -> Pieces {
        for (unit, hits) in traces {
            let behaviour = behaviours.get(unit).map(String::as_str);
            let text = self.key_of_text(tests, *unit, behaviour);
            let key = self.key_with_entered_code(text, hits);
            self.pieces.test_texts.insert(*unit, text);
            self.pieces.tests.insert(*unit, key);
        }
        self.pieces.test_names = Pieces::of_tests(&tests.list).test_names;
        self.pieces.doctests = doctests_by_item(&tests.list);
        self.pieces.do_keys_cover_entered_code = true;
        self.pieces
    }

    /// A digest of the key of a unit's text, and of the functions that it enters.
    fn key_with_entered_code(&self, text: TestKey, hits: &[(SiteId, u16)]) -> TestKey {
        // The order of the hits is that of their slots, which another weave may give out otherwise.
        let entered = hits.iter().filter_map(|(site, _)| self.pieces.entries.get(site));
        let entered = BTreeSet::from_iter(entered);
        let digests = entered.into_iter().filter_map(|&piece| self.pieces.digest_of(piece));
        TestKey::new([text.to_string().as_str()].into_iter().chain(digests))
    }

    /// A digest of the names and texts of a unit's tests, and of the functions that leave no trace.
    pub(super) fn key_of_text(
        &self,
        tests: &RustTests<'_>,
        unit: Unit,
        behaviour: Option<&str>,
    ) -> TestKey {
        let batch = Batch { binary: unit.binary, tests: unit.test.map(|test| vec![test]) };
        // A doctest's text is in the rest, and its line does not matter.
        let names = tests.list.names(&batch).filter_map(|it| it.as_str().split(" (line ").next());
        let target = tests.targets[unit.binary.0];
        // A binary with one test is another unit than that test.
        let mut parts = vec![target.as_str(), if unit.test.is_some() { "test" } else { "binary" }];
        for name in names {
            parts.push(name);
            for namesakes in name.split("::").filter_map(|part| self.test_functions.get(part)) {
                // Another target's namesake counts only where this one is not known to have its own.
                let has_own = namesakes.iter().any(|(_, source)| source.roots.contains(target));
                let own = namesakes.iter().filter(|(_, it)| !has_own || it.roots.contains(target));
                parts.extend(own.map(|(text, _)| text));
            }
        }
        if tests.opaque.contains(&unit.binary) {
            let texts = self.test_functions.values().flatten().map(|(text, _)| text);
            parts.extend(BTreeSet::from_iter(texts));
        }
        // What a macro makes in one test holds for all that are compiled with it, which no doctest is.
        if !tests.list[unit.binary].is_doc {
            for (source, code) in &self.outward {
                if source.roots.is_empty() || source.roots.contains(target) {
                    parts.push(code);
                }
            }
        }
        parts.push(&self.unrecorded);
        parts.extend(behaviour);
        TestKey::new(parts)
    }
}

fn doctests_by_item(tests: &TestList) -> HashMap<String, Vec<TestName>> {
    let cases = tests.0.iter().filter(|binary| binary.is_doc).flat_map(|binary| &binary.tests);
    let placed =
        cases.filter_map(|case| Some((doctest_name::place(case.name.as_str())?, &case.name)));
    let mut by_item = HashMap::<_, Vec<_>>::new();
    for (_, name) in BTreeSet::from_iter(placed) {
        by_item.entry(doctest_name::item(name.as_str()).to_owned()).or_default().push(name.clone());
    }
    by_item
}

/// A file as a whole is a piece too, for the lines that are in no function.
fn add_functions(project: &Project, entries: &Entries<'_>, pieces: &mut Pieces) {
    for (file, source) in &project.sources {
        let mut spans = vec![(PieceKey::new(file, "", 0), Span::new(0, source.text.len()))];
        let mut namesakes = HashMap::<&str, usize>::new();
        for function in &source.outline.functions {
            let ordinal = namesakes.entry(&function.path).or_default();
            *ordinal += 1;
            let key = PieceKey::new(file, &function.path, *ordinal);
            spans.push((key, function.span));
            if let Some(&site) = entries.get(&(file.as_path(), function.body)) {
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

fn separate_parts<'a>(project: &'a Project, weave: &Weave<'_>) -> Parts<'a> {
    let woven_files = BTreeSet::from_iter(weave.texts().map(|(file, _)| file));
    // Other code can notice these bodies without running them, so they belong to the rest.
    let exporting = HashSet::<_>::from_iter(weave.exporting_bodies());
    let called = names_used_in_tests(project);
    let mut parts = Parts::new();
    for (file, source) in &project.sources {
        let is_woven = woven_files.contains(file.as_path());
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
                && !exporting.contains(&(file.as_path(), function.body));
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
