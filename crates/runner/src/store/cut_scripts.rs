//! Cuts a suite's code into function bodies, files of tests, and the rest.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Language, Mutant, Span};
use redden_project::{Project, Suite};
use redden_scripts::Script;

use super::digest;
use super::pieces::{PieceKey, Pieces, TestKey};
use crate::judge::{SiteId, TestList, Unit};

/// An outermost function of a woven file.
pub(crate) struct ScriptFunction<'a> {
    pub(crate) file: &'a Utf8Path,
    pub(crate) body: Span,
    pub(crate) entry: SiteId,
    /// No type outside it can depend on its body.
    pub(crate) is_typed: bool,
}

/// What weaving a suite and its baseline have shown.
pub(crate) struct ObservedScripts<'a> {
    /// Sorted by file and place.
    pub(crate) functions: &'a [ScriptFunction<'a>],
    /// Each mutant that has a switch, with the code that the switch goes round.
    pub(crate) hosts: Vec<(&'a Mutant, Span)>,
    /// The sites that are reached before any run.
    pub(crate) loaded: BTreeSet<SiteId>,
    /// Each binary is a file of tests.
    pub(crate) tests: &'a TestList,
}

/// The function that a mutant ends in. They are sorted by file and place.
pub(crate) fn function_at<'f, 'a>(
    functions: &'f [ScriptFunction<'a>],
    mutant: &Mutant,
) -> Option<&'f ScriptFunction<'a>> {
    let at =
        functions.partition_point(|it| (it.file, it.body.end) < (&mutant.file, mutant.span.end));
    functions.get(at).filter(|it| it.file == mutant.file && it.body.overlaps(mutant.span))
}

/// For each file that is cut, a digest of what is left of it, if anything is.
type Rest<'a> = BTreeMap<&'a Utf8Path, Option<String>>;

pub(crate) fn cut_scripts(
    project: &Project,
    suite: &Suite,
    observed: &ObservedScripts<'_>,
) -> Pieces {
    let mut pieces = Pieces::of_tests(observed.tests);
    let mut rest = Rest::new();
    cut_off_tests(project, suite, observed.tests, &mut pieces, &mut rest);
    cut_off_functions(project, suite, observed, &mut pieces, &mut rest);
    // A copy of a host has no sites in it, so its text stands for what is in it.
    for &(mutant, host) in &observed.hosts {
        let text = project.text_of(&mutant.file).unwrap_or_default();
        let body = function_at(observed.functions, mutant).map_or("", |it| &text[it.body.range()]);
        pieces.add_function(PieceKey::round(mutant), &[&text[host.range()], body]);
    }
    let left = rest.iter().filter_map(|(file, left)| Some([file.as_str(), left.as_ref()?]));
    pieces.rest = digest(left.flatten());
    pieces.files = rest.into_keys().map(Utf8Path::to_owned).collect();
    pieces
}

fn cut_off_functions<'a>(
    project: &Project,
    suite: &Suite,
    observed: &ObservedScripts<'a>,
    pieces: &mut Pieces,
    rest: &mut Rest<'a>,
) {
    for of_file in observed.functions.chunk_by(|a, b| a.file == b.file) {
        let file = of_file[0].file;
        let text = project.text_of(file).unwrap_or_default();
        let mut between_bodies = Vec::new();
        let mut done = 0;
        for (ordinal, function) in of_file.iter().enumerate() {
            let key = PieceKey::new(file, "", ordinal);
            pieces.add_function(key, &[&text[function.body.range()]]);
            pieces.entries.insert(function.entry, key);
            let can_change_a_type = suite.check.is_some() && !function.is_typed;
            if !observed.loaded.contains(&function.entry) && !can_change_a_type {
                between_bodies.push(&text[done..function.body.start]);
                done = function.body.end;
            }
        }
        between_bodies.push(&text[done..]);
        rest.insert(file, Some(digest(between_bodies)));
    }
}

fn cut_off_tests<'a>(
    project: &Project,
    suite: &Suite,
    tests: &'a TestList,
    pieces: &mut Pieces,
    rest: &mut Rest<'a>,
) {
    let mentions = mentions_of_test_files(project);
    for (id, binary) in tests.binaries() {
        let file = Utf8Path::new(binary.name.as_str());
        let text = std::fs::read_to_string(project.root.join(file)).unwrap_or_default();
        let whole = digest([file.as_str(), &text]);
        pieces.tests.insert(Unit { binary: id, test: None }, TestKey::new([&whole]));
        for test in binary.test_ids() {
            let key = TestKey::new([&whole, binary[test].name.as_str()]);
            pieces.tests.insert(Unit { binary: id, test: Some(test) }, key);
        }

        let stem = file.file_stem().unwrap_or_default();
        let is_named_elsewhere = mentions.get(stem).into_iter().flatten().any(|it| it != file);
        if !is_named_as_a_test(stem) || is_named_elsewhere {
            // Other code may import it, so it stays in the rest.
            continue;
        }
        // Python's files of tests share the process that runs them.
        let on_import =
            if suite.language == Language::Python { run_on_import(&text) } else { String::new() };
        rest.insert(file, (!on_import.is_empty()).then(|| digest([on_import])));
    }
}

/// A file that does not parse counts as a whole.
fn run_on_import(text: &str) -> String {
    redden_syntax::on_big_stack(|| match Script::parse(Language::Python, "", text) {
        Ok(script) if script.unread_line().is_none() => script.loose_statements().join("\n"),
        _ => text.to_owned(),
    })
}

/// For each word that may be the name of a file of tests, the files of code that hold it.
fn mentions_of_test_files(project: &Project) -> HashMap<String, BTreeSet<Utf8PathBuf>> {
    let mut mentions = HashMap::<String, BTreeSet<Utf8PathBuf>>::new();
    for (file, text) in project.script_texts() {
        let words = text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it));
        let parts_of_paths = text.split(['/', '"', '\'']);
        for name in words.chain(parts_of_paths).filter(|name| is_named_as_a_test(name)) {
            let stem = name.strip_suffix(".js").or(name.strip_suffix(".ts")).unwrap_or(name);
            mentions.entry(stem.into()).or_default().insert(file.to_owned());
        }
    }
    mentions
}

fn is_named_as_a_test(name: &str) -> bool {
    name.contains("test") || name.contains("spec")
}
