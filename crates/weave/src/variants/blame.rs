//! Turns the errors in variants into verdicts, and takes back a family that does not compile.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::Span;

use super::FamilyId;
use super::copies::is_turns_check;
use crate::file_plan::State;
use crate::render::VariantPart;
use crate::{Diagnostic, Place, Weave};

enum Culprit {
    /// The error is that of this mutant's plain edit.
    Edit(usize),
    /// A loop in this mutant's variant has had too many turns.
    LongLoop(usize),
    /// This mutant of an enum may change the size of a type.
    Size(usize),
    /// The error is our own doing.
    Weaving,
}

impl Weave<'_> {
    /// Takes out of `errors` those that are about variants, and returns the files that change.
    pub(crate) fn blame_variants(&mut self, errors: &mut BTreeSet<&Diagnostic>) -> BTreeSet<usize> {
        let mut by_family = BTreeMap::<FamilyId, Vec<_>>::new();
        errors.retain(|&error| {
            let Some((family, culprit)) = self.culprit(error) else { return true };
            by_family.entry(family).or_default().push((culprit, error));
            false
        });
        let mut files = BTreeSet::new();
        for (id, errors) in by_family {
            files.insert(id.0);
            // The same error may then be in every variant.
            if errors.iter().any(|(culprit, _)| matches!(culprit, Culprit::Weaving)) {
                self.give_up_family(id);
                continue;
            }
            let plan = &mut self.plans[id.0];
            for (culprit, error) in errors {
                let (Culprit::Edit(mutant) | Culprit::LongLoop(mutant) | Culprit::Size(mutant)) =
                    culprit
                else {
                    continue;
                };
                plan.blamed.insert(plan.file.mutants[mutant].span);
                if matches!(culprit, Culprit::LongLoop(_)) {
                    plan.unvaried.insert(mutant);
                    plan.long_loops.insert(mutant);
                } else if matches!(culprit, Culprit::Size(_))
                    || !plan.families[id.1].errs_as_the_plain_edit(mutant)
                {
                    plan.unvaried.insert(mutant);
                } else if !matches!(plan.states[mutant], State::Killed(_)) {
                    plan.states[mutant] = State::Killed(error.verdict());
                }
            }
        }
        files
    }

    /// For an error that points at nothing woven. Returns the files that change.
    pub(crate) fn give_up_families(&mut self) -> BTreeSet<usize> {
        let live = Vec::from_iter(self.live_families());
        for &id in &live {
            self.give_up_family(id);
        }
        live.into_iter().map(|(file, _)| file).collect()
    }

    pub(super) fn give_up_family(&mut self, (file, family): FamilyId) {
        let plan = &mut self.plans[file];
        for &mutant in plan.families[family].mutants.keys() {
            plan.unvaried.insert(mutant);
            plan.blamed.insert(plan.file.mutants[mutant].span);
        }
    }

    fn culprit(&self, error: &Diagnostic) -> Option<(FamilyId, Culprit)> {
        let places = || error.places.iter().chain(&error.related);
        if let Some(family) = self.seal_at_fault(error).or(self.evaluated_enum(error)) {
            return Some((family, Culprit::Weaving));
        }
        // A variant has called a `const fn` that is still woven, which is then given up.
        let is_in_woven_const_fn = |place: &Place| {
            let owner = self.owner_at(place);
            owner.is_some_and(|(file, owner)| self.plans[file].tree.owners[owner].may_be_const)
        };
        if error.evaluated_a_switch() || error.code == "E0080" && places().any(is_in_woven_const_fn)
        {
            return None;
        }
        // Only an error of evaluation can lie in other code than that which has caused it.
        let is_of_evaluation = error.code == "E0080" || error.is_slow_constant();
        let related = if is_of_evaluation { &error.related[..] } else { &[] };
        let causes = error.places.iter().chain(related);
        let parts = Vec::from_iter(causes.filter_map(|place| self.variant_part_at(place)));
        for &(_, family, part) in &parts {
            if let VariantPart::SizeCheck(mutant) = part {
                return Some((family, Culprit::Size(mutant)));
            }
            if let VariantPart::Variant(mutant) = part {
                return Some(match places().any(|place| self.is_in_turns_check(place)) {
                    // Each such constant would cost a build of its own to find.
                    _ if error.is_slow_constant() => (family, Culprit::Weaving),
                    true => (family, Culprit::LongLoop(mutant)),
                    false => (family, Culprit::Edit(mutant)),
                });
            }
        }
        let is_ours = |part| !matches!(part, VariantPart::Original);
        let family = match parts.iter().find(|&&(.., part)| is_ours(part)) {
            Some(&(_, family, _)) => family,
            None => places().find_map(|place| self.read_at_fault(error, place))?,
        };
        Some((family, Culprit::Weaving))
    }

    /// The enum whose switched cast has run while compiling, in a `const fn`.
    fn evaluated_enum(&self, error: &Diagnostic) -> Option<FamilyId> {
        let mut parts = error.related.iter().filter_map(|place| self.variant_part_at(place));
        let (_, id, _) = parts.find(|&(_, (file, family), part)| {
            part == VariantPart::Readers && self.plans[file].families[family].of_enum.is_some()
        })?;
        (error.code == "E0080").then_some(id)
    }

    /// The family of a switched read that is in `place`, where the error may come of the switch.
    fn read_at_fault(&self, error: &Diagnostic, place: &Place) -> Option<FamilyId> {
        let needs_a_constant =
            ["E0015", "E0435", "E0515", "E0596", "E0597", "E0716"].contains(&&*error.code);
        if !needs_a_constant || self.copies(&error.places).next().is_some() {
            return None;
        }
        let mut parts = self.woven[self.file_index(&place.file)?].variant_parts.iter();
        let read =
            parts.find(|&&(span, _, part)| part == VariantPart::Read && place.span.contains(span));
        read.map(|&(_, family, _)| family)
    }

    fn is_in_turns_check(&self, place: &Place) -> bool {
        let text = self.file_index(&place.file).map(|file| &self.woven[file].text);
        text.and_then(|it| it.get(place.span.range())).is_some_and(is_turns_check)
    }

    /// The innermost part that holds a place.
    pub(super) fn variant_part_at(&self, place: &Place) -> Option<(Span, FamilyId, VariantPart)> {
        let parts = &self.woven[self.file_index(&place.file)?].variant_parts;
        parts.iter().copied().find(|(span, ..)| span.contains(place.span))
    }
}
