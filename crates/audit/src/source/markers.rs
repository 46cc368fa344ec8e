//! `@invariant ID: statement` and `@risk text`, in a comment on a function, an impl or a module.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Finding, ItemKind, JudgedMutant, Mutant, Severity, Span, SurvivalCause, Token};
use redden_project::Project;

use crate::source::code::{self, File};
use crate::wording::{Rule, Subject};

pub(crate) const MALFORMED: &str = "marker-malformed";
const MALFORMED_RULE: Rule =
    Rule { name: MALFORMED, impact: "The code that it was meant for counts as unmarked." };

const SYNTAX: &str = "Write `@invariant ID: statement` or `@risk text`, \
                      in a comment on a function, an impl or a module.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Marker {
    /// `None` for a risk.
    pub(crate) id: Option<String>,
    pub(crate) statement: String,
    pub(crate) location: String,
    file: Utf8PathBuf,
    span: Span,
    /// For a module, its own file less the extension, which is also the folder of its modules.
    module: Option<Utf8PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) struct Markers {
    pub(crate) all: Vec<Marker>,
    pub(crate) malformed: Vec<Finding>,
}

impl Marker {
    pub(crate) fn covers(&self, file: &Utf8Path, span: Span) -> bool {
        let in_module =
            |module: &Utf8PathBuf| file.starts_with(module) || file.with_extension("") == *module;
        self.file == file && self.span.contains(span) || self.module.as_ref().is_some_and(in_module)
    }
}

impl Markers {
    pub(crate) fn of(project: &Project) -> Self {
        let may_have = |_: &Utf8Path, text: &str| {
            text.match_indices('@')
                .any(|(at, _)| text[at + 1..].trim_start().starts_with(['i', 'I', 'r', 'R']))
        };
        let mut markers = Self::default();
        for file in code::read(project, may_have).values() {
            markers.read(file);
        }
        markers
    }

    fn read(&mut self, file: &File<'_>) {
        let lines = comment_lines(file);
        for (index, &(comment, offset, line)) in lines.iter().enumerate() {
            let Some((word, rest)) = keyword(line) else { continue };
            let mut text = rest.trim().to_owned();
            for pair in lines[index..].windows(2) {
                let previous = pair[0];
                let (_, next_offset, next) = pair[1];
                let is_adjacent = file.text[previous.1..next_offset].matches('\n').count() == 1;
                if !is_adjacent
                    || previous.2.ends_with('.')
                    || !next.starts_with(char::is_lowercase)
                    || keyword(next).is_some()
                {
                    break;
                }
                text = format!("{text} {next}");
            }
            let location = file.place(offset);
            let scope = || {
                scope(file, comment)
                    .ok_or("it is not on a function, an impl or a module".to_owned())
            };
            match parse(&word, &text).and_then(|parsed| Ok((parsed, scope()?))) {
                Ok(((id, statement), (span, module))) => {
                    let file = file.path.into();
                    self.all.push(Marker { id, statement, location, file, span, module });
                }
                Err(why) => self.malformed.push(MALFORMED_RULE.finding(
                    Severity::Major,
                    Subject { reference: file.path.as_str(), location: &location },
                    format!("`{line}` is not a marker: {why}."),
                    SYNTAX,
                )),
            }
        }
    }

    pub(crate) fn on<'a>(
        &'a self,
        file: &Utf8Path,
        span: Span,
    ) -> impl Iterator<Item = &'a Marker> {
        self.all.iter().filter(move |marker| marker.covers(file, span))
    }

    /// The ids of the invariants on some code.
    pub(crate) fn invariants_on(&self, file: &Utf8Path, span: Span) -> BTreeSet<&str> {
        self.on(file, span).filter_map(|marker| marker.id.as_deref()).collect()
    }

    pub(crate) fn is_marked(&self, mutant: &Mutant) -> bool {
        self.on(&mutant.file, mutant.span).any(|marker| marker.id.is_some())
    }

    /// By id, its statements and where each is first made. More than one is a contradiction.
    pub(crate) fn invariants(&self) -> BTreeMap<&str, BTreeMap<&str, &str>> {
        let mut invariants = BTreeMap::<_, BTreeMap<_, _>>::new();
        for Marker { id, statement, location, .. } in &self.all {
            if let Some(id) = id {
                let statements = invariants.entry(id.as_str()).or_default();
                statements.entry(statement.as_str()).or_insert(location.as_str());
            }
        }
        invariants
    }

    /// A row for each statement of these invariants: id, status, statement and place.
    pub(crate) fn rows(&self, ids: &BTreeSet<&str>, entries: &[&JudgedMutant]) -> Vec<[String; 4]> {
        let mut rows = Vec::new();
        for (id, statements) in self.invariants().into_iter().filter(|(id, _)| ids.contains(id)) {
            let is_under = |entry: &&JudgedMutant| {
                self.invariants_on(&entry.mutant.file, entry.mutant.span).contains(id)
            };
            let own: Vec<&JudgedMutant> = entries.iter().copied().filter(is_under).collect();
            let is_reached = |entry: &&JudgedMutant| match entry.survival_cause() {
                Some(cause) => cause != SurvivalCause::Unreached,
                None => code::tests_of(entry).next().is_some(),
            };
            let status = if statements.len() > 1 {
                "contradicted"
            } else if !own.iter().any(is_reached) {
                "inferred"
            } else if own.iter().any(|entry| entry.is_open() || code::is_unjudged(entry)) {
                "weak"
            } else {
                "tested"
            };
            rows.extend(
                statements
                    .into_iter()
                    .map(|(statement, place)| [id, status, statement, place].map(String::from)),
            );
        }
        rows
    }
}

/// Each line of each comment, without its signs: the comment, the line's offset, and its text.
fn comment_lines<'a>(file: &File<'a>) -> Vec<(Span, usize, &'a str)> {
    let mut lines = Vec::new();
    for &comment in &file.anatomy.comments {
        let mut offset = comment.start;
        for line in file.text[comment.range()].split_inclusive('\n') {
            let text = line
                .trim()
                .trim_start_matches(['/', '*', '!', '#', '"'])
                .trim_end_matches("*/")
                .trim_end_matches("\"\"\"");
            lines.push((comment, offset, text.trim()));
            offset += line.len();
        }
    }
    lines
}

/// The word after an `@` that is, or nearly is, a marker's; and the rest of the line.
fn keyword(line: &str) -> Option<(String, &str)> {
    let (before, after) = line.split_once('@')?;
    let (word, rest) =
        after.split_at(after.find(|it: char| !it.is_alphabetic()).unwrap_or(after.len()));
    let word = word.to_lowercase();
    // In a code span it is being described, and after a letter it is an address.
    let is_quoted = before.matches('`').count() % 2 == 1 || before.ends_with(char::is_alphanumeric);
    (!is_quoted
        && (strsim::damerau_levenshtein(&word, "invariant") <= 2
            || word == "risk"
            || word == "risks"))
        .then_some((word, rest))
}

fn parse(word: &str, text: &str) -> Result<(Option<String>, String), String> {
    let tidy = |text: &str| {
        Vec::from_iter(text.trim_start_matches(':').trim_end_matches('.').split_whitespace())
            .join(" ")
    };
    let (id, statement) = match word {
        "risk" => (None, tidy(text)),
        "invariant" => {
            let (id, statement) = text.split_once(':').ok_or("it has no `:` after its id")?;
            if id.trim().is_empty() || id.trim().contains(char::is_whitespace) {
                return Err("it needs an id of one word before the `:`".into());
            }
            (Some(id.trim().to_owned()), tidy(statement))
        }
        word => return Err(format!("`@{word}` is misspelt")),
    };
    if statement.is_empty() { Err("it states nothing".into()) } else { Ok((id, statement)) }
}

/// What a comment is on: a span of this file, and perhaps a module in other files.
fn scope(file: &File<'_>, comment: Span) -> Option<(Span, Option<Utf8PathBuf>)> {
    let anatomy = &file.anatomy;
    let text = &file.text[comment.range()];
    let is_root = matches!(file.path.file_stem(), Some("mod" | "lib" | "main"));
    let folder =
        if is_root { file.path.parent()?.to_owned() } else { file.path.with_extension("") };
    // A doc comment that a macro can read is a token too.
    let is_code = |token: &&Token| !token.text.starts_with("//") && !token.text.starts_with("/*");
    let after = &anatomy.tokens[anatomy.tokens.partition_point(|it| it.span.start < comment.end)..];
    let next_code = after.iter().find(is_code).map_or(file.text.len(), |token| token.span.start);
    let is_first_code = |span: Span| {
        anatomy.tokens_in(span).iter().find(is_code).is_some_and(|it| it.span.start == next_code)
    };
    let is_inner = text.starts_with("//!") || text.starts_with("/*!") || text.starts_with("\"\"\"");
    let on_own_line = file.text[..comment.start]
        .rsplit('\n')
        .next()
        .is_some_and(|before| before.trim_start_matches('\u{feff}').trim().is_empty());
    let below = anatomy.items.iter().rfind(|item| {
        !is_inner
            && on_own_line
            && is_first_code(item.span)
            && !(item.path.starts_with('(') && anatomy.tokens[0].span.start == next_code)
    });
    match below.or_else(|| anatomy.items.iter().rfind(|item| item.span.contains(comment))) {
        Some(item) if item.kind == ItemKind::Other => None,
        Some(item) if item.kind == ItemKind::Link => {
            Some((item.span, Some(folder.join(&item.path))))
        }
        Some(item) => Some((item.span, None)),
        None if is_inner
            || anatomy.tokens.first().is_none_or(|first| first.span.start >= comment.end) =>
        {
            Some((Span::new(0, file.text.len()), Some(folder)))
        }
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use redden_syntax::{Edition, Outline, anatomy};

    use super::*;

    fn read(text: &str) -> Markers {
        let outline = Outline::of(text, Edition::E2021).unwrap();
        let mut markers = Markers::default();
        markers.read(&File::new("src/a.rs".into(), text, anatomy(text, Edition::E2021, &outline)));
        markers
    }

    #[test]
    fn a_marker_covers_what_it_stands_on() {
        let text = "//! @invariant file: all\r\n// @Invariant imp : it\r\n//   goes on.\r\n// not this\r\nimpl A {\r\n\
                    /** @invariant one: x\r\n * @risk fire */ #[inline] fn f() { 1 }\r\nfn g() { 2 // @invariant two: y\r\n} }\r\n\
                    /// @invariant far: z\r\nmod b;\r\nfn h() { 3; \"@invariant no: string\" }";
        let markers = read(text);
        let on = |file: &str, sign| {
            let at = text.find(sign).unwrap();
            Vec::from_iter(markers.invariants_on(file.into(), Span::new(at, at + 1))).join(" ")
        };
        assert_eq!(
            ['1', '2', '3'].map(|sign| on("src/a.rs", sign)),
            ["file imp one", "file imp two", "file"]
        );
        assert_eq!([on("src/a/b.rs", '3'), on("src/b.rs", '3')], ["far file", ""]);
        assert_eq!(markers.all[1].statement, "it goes on");
        assert_eq!(markers.malformed, []);
    }

    #[test]
    fn a_malformed_marker_says_why() {
        for (comment, expected) in [
            ("@invariant never overbooked", "it has no `:` after its id"),
            ("@invariant: never", "it needs an id of one word"),
            ("@invariant a:", "it states nothing"),
            ("@invarient a: b", "`@invarient` is misspelt"),
            ("@invariant a: b\nstruct S;", "it is not on a function"),
        ] {
            let message = &read(&format!("/// {comment}\nfn f() {{}}")).malformed[0].message;
            assert!(message.contains(expected), "{message}");
        }
        assert_eq!(
            read("/// Write `@invariant` or mail me@risk.example.\nfn f() {}").malformed,
            []
        );
    }
}
