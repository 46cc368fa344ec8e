//! Has the compiler list the casts of the enums that have variants, and switches them.
//!
//! An enum with a field cannot be cast. So in the *listing*, which is the unwoven text with such a
//! case added to each enum, rustc gives an error for every cast, whatever macro or alias hides it.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Mutant, Span};
use redden_syntax::{on_big_stack, parse};

use super::enums::Enum;
use super::mentions::{InFunctions, in_functions};
use super::{FamilyId, Use, UseKind};
use crate::splice::{At, Splicer};
use crate::{Diagnostic, Place, Weave};

/// The errors that the added case causes in the enum itself.
const ERRORS_OF_THE_CASE: [&str; 3] = ["E0081", "E0370", "E0732"];
/// That of a `match` that lacks it. It can have no value, so only one behind a reference needs it.
const ERROR_OF_A_MATCH: &str = "E0004";

/// What is known of the casts of one enum.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Casts {
    Unlisted,
    /// Some compilation has listed them, and all that any has listed are switched.
    Switched,
    /// One cannot be switched, or may have been missed.
    Doubted,
}

/// What the errors of a listing have shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    /// Every cast that was compiled is now switched.
    All,
    /// Some enum is now left out of the listing. Its errors may have hidden the casts of others.
    Again,
    /// Something else is wrong with it.
    Unclear,
}

impl<'a> Weave<'a> {
    pub(super) fn live_enums(&self) -> impl Iterator<Item = (FamilyId, &Enum)> {
        self.plans.iter().enumerate().flat_map(|(file, plan)| {
            plan.families.iter().enumerate().filter_map(move |(at, family)| {
                let definition = family.of_enum.as_ref()?;
                (!plan.varied(family).is_empty()).then_some(((file, at), definition))
            })
        })
    }

    /// The mutants that are switched at the casts of their enums.
    pub fn discriminants(&self) -> impl Iterator<Item = &'a Mutant> {
        self.live_enums().flat_map(|((file, family), _)| {
            let plan = &self.plans[file];
            let all = plan.families[family].mutants.keys();
            all.filter(|&&it| plan.has_proved_variant(it)).map(|&it| plan.file.mutants[it])
        })
    }

    fn listed_enums(&self) -> impl Iterator<Item = (FamilyId, &Enum)> {
        self.live_enums().filter(|(_, it)| it.casts != Casts::Doubted)
    }

    /// Each compilation of one of these must be listed before [`Self::prove_variants`].
    pub fn files_with_listed_enums(&self) -> BTreeSet<&'a Utf8Path> {
        self.listed_enums().map(|((file, _), _)| self.plans[file].file.path).collect()
    }

    /// Each file's text in the listing.
    pub fn listing_texts(&self) -> impl Iterator<Item = (&'a Utf8Path, String)> {
        (0..self.plans.len()).map(|file| (self.plans[file].file.path, self.listing(file).0))
    }

    /// The text, and each insertion with its enum.
    fn listing(&self, file: usize) -> (String, Vec<(Span, FamilyId)>) {
        let mut splicer = Splicer::new();
        for (id, definition) in self.listed_enums().filter(|(id, _)| id.0 == file) {
            let Enum { name, body, ends_with_a_comma, .. } = definition;
            // It comes last, so that the others keep their values. Its array gives the enum a size
            // that no number has, so that a `transmute` is an error too.
            let comma = if *ends_with_a_comma { "" } else { "," };
            let nothing = format!("__RdNothing{}", id.1);
            let case = format!("{comma}__RdField([u8;33],{nothing})");
            splicer.insert_labelled(At::end(body.end - 1, 0), case, id);
            // This cast is sure to be listed, which shows that any are.
            let cast = format!(
                "#[derive(Clone,Copy,Debug,Eq,PartialEq)]pub enum {nothing}{{}}\
                 const _:fn({name})->u8=|__rd_cast|__rd_cast as u8;"
            );
            splicer.insert_labelled(At::end(body.end, 0), cast, id);
        }
        splicer.apply(self.plans[file].file.text)
    }

    /// How many casts are switched. The weave must be built again if that changes.
    pub fn switched_casts(&self) -> usize {
        let uses = self.plans.iter().flat_map(|plan| &plan.uses);
        uses.filter(|it| matches!(it.kind, UseKind::Cast(_))).count()
    }

    /// Leaves the mutants of all enums to the plain engine, unless the compiler has refused them.
    pub fn doubt_casts(&mut self) {
        let all = self.live_enums().map(|(id, _)| id).collect();
        self.set_casts(all, Casts::Doubted);
    }

    fn set_casts(&mut self, enums: BTreeSet<FamilyId>, casts: Casts) {
        for (file, family) in enums {
            if let Some(definition) = &mut self.plans[file].families[family].of_enum {
                definition.casts = casts;
            }
        }
    }

    /// Reads the errors of a compilation of [`Self::listing_texts`] that has failed.
    pub fn switch_casts(&mut self, errors: &[Diagnostic]) -> Listed {
        let mut files = BTreeMap::new();
        let mut shown = BTreeSet::new();
        let mut doubted = BTreeSet::new();
        let mut found = Vec::new();
        let mut is_clear = true;
        for error in errors.iter().filter(|it| !ERRORS_OF_THE_CASE.contains(&&*it.code)) {
            if error.code == ERROR_OF_A_MATCH {
                // A constant that cannot be evaluated hides every error in code whose types need it.
                is_clear &=
                    error.places.iter().all(|place| self.is_never_evaluated(place, &mut files));
                continue;
            }
            let enums = self.listed_enums().filter(|(_, it)| is_cast_of(error, "E0605", it));
            let enums = Vec::from_iter(enums.map(|(id, _)| id));
            is_clear &= !enums.is_empty();
            // With more places than one, a macro has written the cast.
            let place = if let [only] = &error.places[..] { Some(only) } else { None };
            match place.and_then(|place| self.cast_at(place, &mut files)) {
                Some(Cast::Ours(id)) => _ = shown.insert(id),
                Some(Cast::Switchable { file, span, kind }) => {
                    found.extend(enums.iter().map(|&family| (file, Use { family, span, kind })));
                }
                None => doubted.extend(enums),
            }
        }
        let mut changed = BTreeSet::new();
        for (file, cast) in found {
            let uses = &mut self.plans[file].uses;
            if !doubted.contains(&cast.family) && !uses.contains(&cast) {
                uses.push(cast);
                changed.insert(file);
            }
        }
        self.render(&changed);
        if !doubted.is_empty() {
            self.set_casts(doubted, Casts::Doubted);
            Listed::Again
        } else if is_clear && !shown.is_empty() {
            self.set_casts(shown, Casts::Switched);
            Listed::All
        } else {
            Listed::Unclear
        }
    }

    /// `files` keeps what has been worked out for each file.
    fn listed_file<'f>(
        &self,
        file: usize,
        files: &'f mut BTreeMap<usize, ListedFile>,
    ) -> &'f ListedFile {
        files.entry(file).or_insert_with(|| {
            let source = &self.plans[file].file;
            let found = on_big_stack(|| {
                parse(source.text, source.edition).map(|it| in_functions(&it)).ok()
            });
            ListedFile { insertions: self.listing(file).1, in_functions: found.unwrap_or_default() }
        })
    }

    /// `None` if no switch can stand there.
    fn cast_at(&self, place: &Place, files: &mut BTreeMap<usize, ListedFile>) -> Option<Cast> {
        let file = self.file_index(&place.file)?;
        let listed = self.listed_file(file, files);
        if let Some(&(_, id)) = listed.insertions.iter().find(|(it, _)| it.contains(place.span)) {
            return Some(Cast::Ours(id));
        }
        let &(span, operand_end) = listed.in_functions.casts.get(&listed.as_written(place.span))?;
        Some(Cast::Switchable { file, span, kind: UseKind::Cast(operand_end) })
    }

    /// Whether a place in the listing is the value of a `match` that cannot run while compiling.
    fn is_never_evaluated(&self, place: &Place, files: &mut BTreeMap<usize, ListedFile>) -> bool {
        let Some(file) = self.file_index(&place.file) else { return false };
        let listed = self.listed_file(file, files);
        let span = listed.as_written(place.span);
        listed.in_functions.matched.contains(&span)
            && self.plans[file].file.outline.function_at(span).is_some_and(|it| !it.is_const)
    }

    /// The enum whose seal may have caused this error in another crate.
    pub(super) fn seal_at_fault(&self, error: &Diagnostic) -> Option<FamilyId> {
        let sealed = || self.live_enums().filter(|(_, it)| it.sealed.is_some());
        let is_named = |(_, it): &(_, &Enum)| {
            let case = it.sealed.map_or("", |case| &it.cases[case].name);
            is_cast_of(error, "E0606", it) || error.message.contains(&format!("`{case}`"))
        };
        // Another crate may know the enum by another name. It is no reference and no number.
        let is_of_some_enum = error.code == "E0606"
            && cast_type(error).is_some_and(|it| it.starts_with(char::is_uppercase));
        let found = sealed().find(is_named).or_else(|| sealed().find(|_| is_of_some_enum));
        found.map(|(id, _)| id)
    }
}

struct ListedFile {
    insertions: Vec<(Span, FamilyId)>,
    in_functions: InFunctions,
}

impl ListedFile {
    /// Where a span of the listing, which is in no insertion, lies in the file.
    fn as_written(&self, listed: Span) -> Span {
        let earlier = self.insertions.iter().filter(|(span, _)| span.end <= listed.start);
        let shift: usize = earlier.map(|(span, _)| span.range().len()).sum();
        Span::new(listed.start - shift, listed.end - shift)
    }
}

enum Cast {
    /// The one that the listing has added for this enum.
    Ours(FamilyId),
    Switchable {
        file: usize,
        span: Span,
        kind: UseKind,
    },
}

/// Namesakes both claim a cast, and the compiler then finds the reader of the one that it is of.
fn is_cast_of(error: &Diagnostic, code: &str, definition: &Enum) -> bool {
    error.code == code && cast_type(error) == Some(&definition.name)
}

/// The last name of the first type that the message quotes, unless that is a reference or a pointer.
fn cast_type(error: &Diagnostic) -> Option<&str> {
    let written = error.message.split('`').nth(1)?;
    if written.starts_with(['&', '*']) { None } else { written.rsplit("::").next() }
}
