//! Finds the enums whose discriminants nothing but a cast can read. Each is a family by itself.
//!
//! A mutant's variant is an edited copy of the enum, so its errors are those of the plain edit.
//! The enum itself keeps its values, and [`super::casts`] switches the casts.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use quote::ToTokens;
use redden_model::Span;
use redden_syntax::{ItemKind, expr_span, in_parallel, parse, parse_fragment, span};
use syn::punctuated::Punctuated;

use super::Family;
use super::casts::Casts;
use super::families::COPY_LIMIT;
use crate::Weave;
use crate::constant::is_arithmetic;
use crate::file_plan::FilePlan;
use crate::words::words;

/// The derives that tell variants apart, and never look at their values.
const BLIND_DERIVES: [&str; 6] = ["Clone", "Copy", "Debug", "Default", "Eq", "PartialEq"];
/// The attributes that generate no code.
#[rustfmt::skip]
const BLIND_ATTRIBUTES: [&str; 10] = [
    "allow", "default", "deny", "deprecated", "doc", "expect", "must_use", "non_exhaustive", "repr",
    "warn",
];
/// With these, code can read a discriminant with no cast, or pass it to another language. Such code
/// may also be in a dependency, so only a plain build can show that a mutant survives.
const OTHER_WAYS_TO_READ: [&str; 4] = ["discriminant", "export_name", "no_mangle", "unsafe"];

/// A file of the project that may hold code: a source, or a page that one includes as its docs.
pub struct CodeText<'t> {
    pub path: &'t Utf8Path,
    pub text: &'t str,
    /// The root files of the targets that compile it.
    pub roots: &'t BTreeSet<Utf8PathBuf>,
}

/// An enum with no fields, which stands in no other item of its file.
pub(crate) struct Enum {
    pub(crate) name: String,
    /// Its `repr` attributes, on one line.
    pub(crate) representation: String,
    /// Its variants, braces included.
    pub(crate) body: Span,
    pub(crate) cases: Vec<Case>,
    pub(super) ends_with_a_comma: bool,
    is_pub: bool,
    /// The case that is marked `#[non_exhaustive]`. No other crate can then cast the enum, or name
    /// that case, and so the build shows that none does.
    pub(crate) sealed: Option<usize>,
    pub(super) casts: Casts,
}

/// What Rust calls a variant of an enum.
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) start: usize,
    pub(crate) value: Option<Span>,
}

impl Weave<'_> {
    /// Gives variants to the mutants of discriminants. `texts` has all the files, the woven ones too.
    pub fn add_enums(&mut self, texts: &[CodeText<'_>]) {
        // A switched cast moves the rest of its line.
        if self.plans.iter().any(|plan| plan.locations.has_columns) {
            return;
        }
        let found = in_parallel(&self.plans, FilePlan::edited_enums);
        let can_read_otherwise = |it: &CodeText<'_>| {
            let mut code = lines_of_code(it.text).flat_map(|line| words(line.text));
            code.any(|word| OTHER_WAYS_TO_READ.contains(&word))
        };
        if found.iter().all(Vec::is_empty) || texts.iter().any(can_read_otherwise) {
            return;
        }
        for (plan, enums) in self.plans.iter_mut().zip(found) {
            for (mut definition, mutants) in enums {
                if definition.is_pub {
                    let named = words_of_other_crates(plan.file.path, texts);
                    definition.sealed =
                        definition.cases.iter().rposition(|it| !named.contains(&*it.name));
                    if definition.sealed.is_none() {
                        continue;
                    }
                }
                plan.families.push(Family {
                    note: plan.next_note(),
                    members: Vec::new(),
                    of_enum: Some(definition),
                    mutants,
                    may_have_unseen_users: false,
                    is_proved: false,
                });
            }
        }
        let changed = self.live_enums().next();
        if let Some(((first, _), _)) = changed {
            self.number_slots();
            self.render(&(first..self.plans.len()).collect());
        }
    }
}

impl FilePlan<'_> {
    /// Each enum with its mutants, and for each of those the case that it edits.
    fn edited_enums(&self) -> Vec<(Enum, BTreeMap<usize, usize>)> {
        let types = self.file.outline.items.iter().filter(|it| it.kind == ItemKind::Type);
        let is_in_a_type = |&mutant: &usize| {
            self.may_vary(mutant)
                && types.clone().any(|it| it.span.contains(self.file.mutants[mutant].span))
        };
        let candidates = Vec::from_iter((0..self.states.len()).filter(is_in_a_type));
        let mut enums = Vec::new();
        if !candidates.is_empty()
            && let Ok(file) = parse(self.file.text, self.file.edition)
        {
            enums.extend(file.items.iter().filter_map(Enum::of));
        }
        let mut edited = Vec::new();
        for definition in enums {
            let copied = definition.cases.iter().map(|it| {
                2 * it.name.len()
                    + definition.name.len()
                    + it.value.map_or(0, |it| it.range().len())
            });
            let most = COPY_LIMIT / copied.sum::<usize>().max(1);
            let own = candidates.iter().filter_map(|&it| Some((it, self.case(&definition, it)?)));
            let mutants = BTreeMap::from_iter(own.take(most));
            if !mutants.is_empty() {
                edited.push((definition, mutants));
            }
        }
        edited
    }

    /// The case whose value the mutant edits, if a copy can stand for that edit.
    fn case(&self, definition: &Enum, mutant: usize) -> Option<usize> {
        let edit = self.edit(mutant);
        let holds_it = |case: &Case| case.value.is_some_and(|it| it.contains(edit.mutant.span));
        let case = definition.cases.iter().position(holds_it)?;
        let value = edit.applied(definition.cases[case].value?);
        let value = parse_fragment(&value, self.file.edition).ok()?;
        (is_arithmetic(&value) && !self.locations.are_moved_by(&edit)).then_some(case)
    }
}

impl Enum {
    fn of(item: &syn::Item) -> Option<Self> {
        let syn::Item::Enum(item) = item else { return None };
        if !item.generics.params.is_empty() || !item.attrs.iter().all(is_blind) {
            return None;
        }
        let mut cases = Vec::new();
        for case in &item.variants {
            let value = case.discriminant.as_ref().map(|(_, value)| value);
            let is_plain = matches!(case.fields, syn::Fields::Unit)
                && case.attrs.iter().all(is_blind)
                && value.is_none_or(is_arithmetic);
            if !is_plain {
                return None;
            }
            let start = span(&case.ident).start;
            cases.push(Case { name: case.ident.to_string(), start, value: value.map(expr_span) });
        }
        let representation = item.attrs.iter().filter(|it| it.path().is_ident("repr"));
        Some(Self {
            name: item.ident.to_string(),
            representation: representation.map(|it| it.to_token_stream().to_string()).collect(),
            body: item.brace_token.span.join().byte_range().into(),
            cases,
            ends_with_a_comma: item.variants.empty_or_trailing(),
            is_pub: matches!(item.vis, syn::Visibility::Public(_)),
            sealed: None,
            casts: Casts::Unlisted,
        })
    }
}

fn is_blind(attribute: &syn::Attribute) -> bool {
    let is_among = |path: &syn::Path, names: &[&str]| names.iter().any(|it| path.is_ident(it));
    if !attribute.path().is_ident("derive") {
        return is_among(attribute.path(), &BLIND_ATTRIBUTES);
    }
    let derives =
        attribute.parse_args_with(Punctuated::<syn::Path, syn::Token![,]>::parse_terminated);
    derives.is_ok_and(|derives| derives.iter().all(|it| is_among(it, &BLIND_DERIVES)))
}

/// The words of the code that may be compiled in another crate than the file at `path`.
fn words_of_other_crates<'t>(path: &Utf8Path, texts: &[CodeText<'t>]) -> BTreeSet<&'t str> {
    let own_roots = texts.iter().find(|it| it.path == path).map(|it| it.roots);
    let mut found = BTreeSet::new();
    for CodeText { text, roots, .. } in texts {
        let stays_in_its_crate = Some(*roots) == own_roots && !text.contains("macro_export");
        let lines = lines_of_code(text).filter(|line| line.is_doctest || !stays_in_its_crate);
        found.extend(lines.flat_map(|line| words(line.text)));
    }
    found
}

struct Line<'t> {
    text: &'t str,
    is_doctest: bool,
}

/// All lines but the comments that are in no block of code, be that fenced or indented.
fn lines_of_code(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut is_fenced = false;
    text.lines().filter_map(move |text| {
        let comment = text.trim_start().strip_prefix("//");
        let content = comment.unwrap_or(text).trim_start_matches(['/', '!']);
        let start = content.trim_start_matches([' ', '\t', '*']);
        is_fenced ^= start.starts_with("```") || start.starts_with("~~~");
        let is_indented = comment.is_some() && content.starts_with("    ");
        let is_doctest = is_fenced || is_indented;
        (is_doctest || comment.is_none()).then_some(Line { text, is_doctest })
    })
}
