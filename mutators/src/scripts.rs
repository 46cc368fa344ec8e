//! The catalog for languages other than Rust: the same names, selectors, skips and ids.

use camino::Utf8Path;
use redden_model::{Anatomy, Item, ItemKind, Language, RejectedCause, Span, Verdict};
use redden_scripts::{Pattern, Script};
use redden_syntax::SyntaxError;

use crate::edit::{Edit, Mutator, Set};
use crate::naming::Namer;
use crate::precheck::{Grammar, Pieces};
use crate::propose::name_edits;
use crate::sift::{Gathered, Proposal};
use crate::site::Passed;
use crate::unmutated::{Census, Function};
use crate::{
    Candidate, Catalog, Config, CustomEdit, DELETE_GUARD, Examined, Guard, Proposals, Rule,
    filters, foreign_skips,
};

/// In Rust the compiler would refuse most of these. They make no edit there.
pub(crate) const MUTATORS: &[Mutator] = &[
    Mutator {
        name: "return-value",
        set: Set::Default,
        summary: "In Python, TypeScript and JavaScript, returns nothing in place of a value.",
        example: ("return total", &["return None"]),
        advice: "Check what this path returns.",
        propose: |_| Vec::new(),
    },
    Mutator {
        name: "exit-code",
        set: Set::Default,
        summary: "In shell, Python, TypeScript and JavaScript, swaps success and failure.",
        example: ("exit(3)", &["exit(0)"]),
        advice: "Check the exit code on this path.",
        propose: |_| Vec::new(),
    },
    Mutator {
        name: "regex",
        set: Set::Default,
        summary: "In Python, TypeScript and JavaScript, changes the first anchor, repeat or class of each kind in a regular expression.",
        example: ("find(/^[a-z]+/);", &["find(/[a-z]+/);", "find(/^[^a-z]+/);", "find(/^[a-z]/);"]),
        advice: "Pass a text that only one of the two patterns matches.",
        propose: |_| Vec::new(),
    },
    Mutator {
        name: "optional-chain",
        set: Set::Default,
        summary: "In TypeScript and JavaScript, takes for granted what `?.` asks.",
        example: ("greet(user?.name);", &["greet(user.name);"]),
        advice: "Add a case in which the value before `?.` is missing.",
        propose: |_| Vec::new(),
    },
    Mutator {
        name: "drop-argument",
        set: Set::Default,
        summary: "In Python, TypeScript and JavaScript, drops a keyword argument, or the last of several.",
        example: ("sorted(rows, key=age)", &["sorted(rows)"]),
        advice: "Add a case in which that argument makes a difference.",
        propose: |_| Vec::new(),
    },
    Mutator {
        name: "drop-await",
        set: Set::Default,
        summary: "In Python, TypeScript and JavaScript, goes on without waiting.",
        example: ("await save(row)", &["save(row)"]),
        advice: "Check that the work is done, or its failure is seen, when the function returns.",
        propose: |_| Vec::new(),
    },
];

fn parse<'a>(
    path: &Utf8Path,
    text: &'a str,
    language: Language,
) -> Result<Script<'a>, SyntaxError> {
    Script::parse(language, path.as_str(), text)
        .map_err(|error| SyntaxError { line: error.line, message: error.message })
}

fn namer<'a>(path: &'a Utf8Path, text: &'a str, anatomy: &Anatomy) -> Namer<'a> {
    let statements = anatomy.statements.iter().map(|&span| (span, Grammar::Body));
    let pieces = Pieces {
        text,
        edition: None,
        nest: anatomy
            .items
            .iter()
            .map(|item| (item.span, Grammar::Items))
            .chain(statements)
            .collect(),
    };
    let named = anatomy.items.iter().filter(|item| is_named_function(item));
    Namer::new(path, pieces, named.map(|item| (item.span, item.path.clone())).collect())
}

fn is_named_function(item: &Item) -> bool {
    item.kind == ItemKind::Function && !item.path.starts_with('(')
}

/// Shell and Python are checked by their own parsers, in the runner.
fn pre_check(script: &Script<'_>, language: Language, candidates: &mut [Candidate]) {
    let is_checked = matches!(language, Language::TypeScript | Language::JavaScript);
    for Candidate { mutant, verdict } in
        candidates.iter_mut().filter(|it| is_checked && it.verdict.is_none())
    {
        let message = || format!("the edited file is not {language}");
        *verdict = script
            .is_broken_by(mutant.span, &mutant.replacement)
            .then(|| Verdict::Rejected { cause: RejectedCause::Syntax, message: message() });
    }
}

pub(crate) fn pattern(rule: &Rule, language: Language) -> Result<Pattern<'_>, String> {
    Pattern::new(language, &rule.name, &rule.pattern, &rule.replacement)
}

/// Nothing but comments is known of a file that is past a limit.
pub fn script_anatomy(path: &Utf8Path, text: &str, language: Language) -> Anatomy {
    parse(path, text, language).map(|script| script.anatomy()).unwrap_or_default()
}

/// As [`script_anatomy`], for a file that a test tool collects.
pub fn script_test_anatomy(path: &Utf8Path, text: &str, language: Language) -> Anatomy {
    parse(path, text, language).map(|script| script.anatomy_of_tests()).unwrap_or_default()
}

/// As [`crate::guards`].
pub fn script_guards(
    path: &Utf8Path,
    text: &str,
    language: Language,
) -> Result<Vec<Guard>, SyntaxError> {
    let script = parse(path, text, language)?;
    let catalog = Catalog::new(&[DELETE_GUARD.into()], Config::default()).expect("it is built in");
    let candidates = catalog.propose_script(path, text, language)?.0.candidates;
    let guard = |Candidate { mutant, verdict }| {
        if verdict.is_some() {
            return None;
        }
        let condition = script.condition_of_guard(mutant.span)?;
        Some(Guard { condition, deletion: mutant })
    };
    Ok(candidates.into_iter().filter_map(guard).collect())
}

/// As [`crate::candidates_from`].
pub fn script_candidates_from(
    path: &Utf8Path,
    text: &str,
    language: Language,
    edits: Vec<CustomEdit>,
) -> Result<Vec<Candidate>, SyntaxError> {
    let script = parse(path, text, language)?;
    let mut candidates = name_edits(namer(path, text, &script.anatomy()), edits);
    pre_check(&script, language, &mut candidates);
    Ok(candidates)
}

impl Catalog {
    /// As [`Catalog::propose`]. Also gives the first line that the grammar cannot read.
    pub fn propose_script(
        &self,
        path: &Utf8Path,
        text: &str,
        language: Language,
    ) -> Result<(Proposals, Option<usize>), SyntaxError> {
        let (examined, unread_line) = self.examine_script(path, text, language)?;
        Ok((examined.proposals, unread_line))
    }

    /// As [`Catalog::examine`]. Also gives the first line that the grammar cannot read.
    pub fn examine_script(
        &self,
        path: &Utf8Path,
        text: &str,
        language: Language,
    ) -> Result<(Examined, Option<usize>), SyntaxError> {
        let script = parse(path, text, language)?;
        let rules = self.config.rules.iter().filter(|rule| rule.language == Some(language));
        let edits =
            script.edits(&Vec::from_iter(rules.filter_map(|rule| pattern(rule, language).ok())));
        let anatomy = script.anatomy();
        let proposal = |edit: redden_scripts::Edit| {
            let (mutator, _) = self.selected.get_key_value(&edit.mutator)?;
            let plain = Edit::replace(text, edit.span, edit.replacement);
            let edit = Edit { description: edit.description.unwrap_or(plain.description), ..plain };
            Some(Proposal { mutator, edit, is_beyond_classic: false, passed: Passed::Directly })
        };
        let mut filtered = script.noise();
        let whole = Span::new(0, text.len());
        filtered.extend(
            filters::is_generated(text, &['/', '*', '#', '"']).then_some((whole, "generated")),
        );
        filtered.extend(path.iter().any(|it| it == "__mocks__").then_some((whole, "mocks")));
        filtered.retain(|(_, name)| !self.config.filters_off.iter().any(|off| off == name));
        let gathered = Gathered {
            filtered,
            foreign_skips: foreign_skips::of_comments(text, &anatomy.comments, &anatomy.statements),
            proposals: edits.into_iter().filter_map(proposal).collect(),
            comments: anatomy.comments.clone(),
            ..Gathered::default()
        };
        let (mut proposals, unwanted) = self.sift(path, namer(path, text, &anatomy), gathered);
        // Test code is dropped once the ids are made, so that what counts as a test changes no id.
        let tests = script.in_source_tests();
        proposals.candidates.retain(|Candidate { mutant, .. }| {
            !anatomy.item_at(mutant.span).is_some_and(|item| item.is_test_code)
                && !tests.iter().any(|test| test.contains(mutant.span))
        });
        pre_check(&script, language, &mut proposals.candidates);
        let functions = anatomy.items.iter().filter(|it| is_named_function(it) && !it.is_test_code);
        let functions = functions
            .map(|it| {
                // The edit of a Python body starts at its colon.
                let start =
                    if language == Language::Python { it.span.start } else { it.body.start };
                Function { path: &it.path, body: Span::new(start, it.body.end) }
            })
            .collect();
        let census = Census { path, text, functions, hidden: Vec::new(), unwanted: &unwanted };
        let unmutated = census.unmutated(&proposals.candidates);
        Ok((Examined { proposals, unmutated }, script.unread_line()))
    }
}
