//! The files of a project as the gates see them, whatever their language.

use std::collections::BTreeMap;

use camino::Utf8Path;
use redden_model::{
    Anatomy, Item, JudgedMutant, Lines, Span, Test, TestName, UntriedCause, Verdict,
};
use redden_mutators::{Candidate, CustomEdit, script_anatomy};
use redden_project::{Project, Role};
use redden_scripts::Script;

use crate::Error;

pub(crate) struct File<'a> {
    pub(crate) path: &'a Utf8Path,
    pub(crate) text: &'a str,
    pub(crate) anatomy: Anatomy,
    lines: Lines<'a>,
}

pub(crate) type Files<'a> = BTreeMap<&'a Utf8Path, File<'a>>;

/// The files that `is_wanted` picks by their name and text.
pub(crate) fn read<'a>(
    project: &'a Project,
    is_wanted: impl Fn(&Utf8Path, &str) -> bool,
) -> Files<'a> {
    let of_rust = project.sources.iter().map(|(path, source)| (path, &source.text));
    let all = of_rust.chain(project.scripts.iter().map(|(path, script)| (path, &script.text)));
    let wanted = Vec::from_iter(all.filter(|(path, text)| is_wanted(path, text)));
    let files = redden_syntax::in_parallel(&wanted, |&(path, text)| {
        if let Some(script) = project.scripts.get(path) {
            return File::new(path, text, script_anatomy(path, text, script.language));
        }
        let source = &project.sources[path];
        let mut anatomy = redden_syntax::anatomy(text, source.edition, &source.outline);
        for item in &mut anatomy.items {
            item.is_test_code |= source.role == Role::Test;
        }
        File::new(path, text, anatomy)
    });
    files.into_iter().map(|file| (file.path, file)).collect()
}

/// As [`read`], but two scripts have the same tokens only if they mean the same.
pub(crate) fn read_exactly<'a>(
    project: &'a Project,
    is_wanted: impl Fn(&Utf8Path, &str) -> bool,
) -> Files<'a> {
    let mut files = read(project, is_wanted);
    let scripts =
        Vec::from_iter(files.keys().copied().filter(|it| project.scripts.contains_key(*it)));
    let tokens = redden_syntax::in_parallel(&scripts, |path| {
        parse_script(project, path).map(|script| script.exact_tokens()).unwrap_or_default()
    });
    for (path, tokens) in scripts.into_iter().zip(tokens) {
        files.get_mut(path).expect("the script was read").anatomy.tokens = tokens;
    }
    files
}

pub(crate) fn script_imports(project: &Project, file: &Utf8Path) -> Vec<redden_scripts::Import> {
    parse_script(project, file).map(|script| script.imports()).unwrap_or_default()
}

/// `None` for a file that is past a limit.
fn parse_script<'a>(project: &'a Project, file: &Utf8Path) -> Option<Script<'a>> {
    let script = project.scripts.get(file)?;
    Script::parse(script.language, file.as_str(), &script.text).ok()
}

impl<'a> File<'a> {
    pub(crate) fn new(path: &'a Utf8Path, text: &'a str, anatomy: Anatomy) -> Self {
        Self { path, text, anatomy, lines: Lines::new(text) }
    }

    pub(crate) fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path, self.lines.line(offset))
    }

    pub(crate) fn lines_of(&self, span: Span) -> std::ops::RangeInclusive<usize> {
        self.lines.line(span.start)..=self.lines.line(span.end)
    }

    /// The place of an item's body, past any comments and attributes.
    pub(crate) fn place_of(&self, item: &Item) -> String {
        self.place(item.body.start)
    }

    pub(crate) fn code(&self) -> impl Iterator<Item = &Item> {
        self.anatomy.items.iter().filter(|item| item.is_code())
    }

    /// The comments above an item and inside it.
    pub(crate) fn comments_of(&self, item: &Item) -> impl Iterator<Item = &'a str> {
        let comments = &self.anatomy.comments;
        let mut first = comments.partition_point(|comment| comment.start < item.span.start);
        let mut start = item.span.start;
        while let Some(above) = first.checked_sub(1).map(|at| comments[at])
            && self.text[above.end.min(start)..start].trim().is_empty()
            && self.text[above.end.min(start)..start].matches('\n').count() <= 1
        {
            first -= 1;
            start = above.start;
        }
        let text = self.text;
        let end = item.span.end;
        comments[first..]
            .iter()
            .take_while(move |comment| comment.start < end)
            .map(move |comment| &text[comment.range()])
    }
}

/// Names and pre-checks edits of one of the project's files.
pub(crate) fn candidates(
    project: &Project,
    file: &Utf8Path,
    edits: Vec<CustomEdit>,
) -> Result<Vec<Candidate>, Error> {
    let named = redden_syntax::on_big_stack(|| match project.scripts.get(file) {
        Some(script) => {
            redden_mutators::script_candidates_from(file, &script.text, script.language, edits)
        }
        None => {
            let source = &project.sources[file];
            redden_mutators::candidates_from(file, &source.text, source.edition, edits)
        }
    });
    named.map_err(|error| Error::Usage(format!("{file} cannot be mutated: {error}")))
}

/// The tests that reach a mutant or kill it.
pub(crate) fn tests_of(entry: &JudgedMutant) -> impl Iterator<Item = &TestName> {
    let killers = entry.judgement.verdict.kills().iter().map(|kill| &kill.test);
    entry.judgement.reached_by.iter().chain(killers)
}

/// It should have had a verdict, and has none.
pub(crate) fn is_unjudged(entry: &JudgedMutant) -> bool {
    use UntriedCause::{NotBuilt, Skipped};
    match entry.judgement.verdict {
        Verdict::Untried { cause, .. } => !matches!(cause, NotBuilt | Skipped),
        Verdict::Inconclusive { repeats, .. } => !repeats,
        _ => false,
    }
}

/// The tests that a test function gives rise to: itself, or the cases of a parameterised one.
pub(crate) fn instances<'t>(
    project: &Project,
    file: &Utf8Path,
    item: &Item,
    tests: &'t [Test],
) -> Vec<&'t TestName> {
    let Some(roots) = project.sources.get(file).map(|source| &source.roots) else {
        let own = tests.iter().filter(|test| super::suite_tests::is_instance(file, item, test));
        return own.map(|test| &test.name).collect();
    };
    let ending = format!("::{}", item.path);
    let middle = format!("::{}::", item.path);
    let is_instance = |test: &&Test| {
        let name = test.name.as_str();
        roots.contains(&test.target) && name.contains(&item.path) && {
            let name = format!("::{name}");
            name.ends_with(&ending) || name.contains(&middle)
        }
    };
    let mut found: Vec<_> = tests.iter().filter(is_instance).map(|test| &test.name).collect();
    // Two modules of one target may each have a `tests::parses`.
    let module = file
        .file_stem()
        .filter(|stem| *stem != "mod")
        .or(file.parent().and_then(Utf8Path::file_name));
    let own = format!("{}{ending}", module.unwrap_or_default());
    if found.iter().any(|name| name.as_str().contains(&own)) {
        found.retain(|name| name.as_str().contains(&own));
    }
    found
}

pub(crate) fn start_of(span: Span) -> Span {
    Span::new(span.start, span.start + 1)
}
