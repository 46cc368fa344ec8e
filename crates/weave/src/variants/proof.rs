//! Shows from the compiler's warnings that each use of a family's members is switched, and no other.
//!
//! The warnings are those of a build that has passed, about the uses of deprecated items.

use std::collections::{BTreeMap, BTreeSet};

use super::casts::Casts;
use super::{FamilyId, UNREACHABLE_PUB};
use crate::render::VariantPart;
use crate::words::words;
use crate::{Diagnostic, Place, Weave};

impl Weave<'_> {
    /// Gives up each family that would be read in place of another item of the same name. True if
    /// there is any, so that the weave must be built again.
    pub fn blame_namesakes(&mut self, warnings: &[Diagnostic]) -> bool {
        self.give_up_families_if(|weave, id| {
            let mut at_reads = BTreeMap::<_, BTreeMap<&Place, usize>>::new();
            for place in weave.own_warnings(id, warnings).filter_map(|it| it.places.first()) {
                if let Some((read, _, VariantPart::Read)) = weave.variant_part_at(place) {
                    *at_reads.entry((&place.file, read)).or_default().entry(place).or_default() +=
                        1;
                }
            }
            // In each compilation a read names both a member and its reader, unless one of the two
            // is a namesake there, as one under `cfg(test)` can be.
            at_reads
                .values()
                .any(|counts| counts.len() != 2 || counts.values().min() != counts.values().max())
        })
    }

    /// For a doctest that does not compile: it may deny the use of deprecated items, or cast a
    /// sealed enum. True if the weave must be built again.
    pub fn blame_public_variants(&mut self) -> bool {
        self.give_up_families_if(Self::is_public)
    }

    fn is_public(&self, (file, family): FamilyId) -> bool {
        let family = &self.plans[file].families[family];
        family.members.iter().any(|it| it.item.visibility == "pub")
            || family.of_enum.as_ref().is_some_and(|it| it.sealed.is_some())
    }

    fn give_up_families_if(&mut self, is_blamed: impl Fn(&Self, FamilyId) -> bool) -> bool {
        let mut files = BTreeSet::new();
        for id in Vec::from_iter(self.live_families().filter(|&id| is_blamed(self, id))) {
            self.give_up_family(id);
            files.insert(id.0);
        }
        files.extend(self.drop_idle_uses());
        self.render(&files);
        !files.is_empty()
    }

    /// Code whose warnings are not seen, such as a doctest, can name only what other crates can.
    pub fn prove_variants(&mut self, warnings: &[Diagnostic], has_unseen_code: bool) {
        for id in Vec::from_iter(self.live_families()) {
            let may_be_named_unseen = has_unseen_code && self.is_exported(id, warnings);
            let is_proved = match &self.plans[id.0].families[id.1].of_enum {
                Some(definition) => definition.casts == Casts::Switched,
                None => !may_be_named_unseen && self.has_no_use_left(id, warnings),
            };
            self.plans[id.0].families[id.1].is_proved = is_proved;
        }
    }

    /// A `pub` member is, unless each compilation of its file has said that no other crate reaches it.
    fn is_exported(&self, id: FamilyId, warnings: &[Diagnostic]) -> bool {
        let is_in = |place: &Place, wanted| {
            self.variant_part_at(place).is_some_and(|(_, at, part)| (at, part) == (id, wanted))
        };
        // Each compilation gives the same warnings about the readers.
        let mut repeats = BTreeMap::<&Place, usize>::new();
        let own = self.own_warnings(id, warnings).filter_map(|it| it.places.first());
        for place in own.filter(|place| is_in(place, VariantPart::Readers)) {
            *repeats.entry(place).or_default() += 1;
        }
        let compilations = repeats.into_values().max().unwrap_or(1);
        let unreachable = warnings.iter().filter(|warning| warning.code == UNREACHABLE_PUB);
        let places = unreachable.filter_map(|warning| warning.places.first());
        let name_at = |place: &Place| {
            let head = self.woven[id.0].text.get(place.span.range())?;
            words(head).find(|word| !["pub", "const", "static", "unsafe", "fn"].contains(word))
        };
        let originals = places.filter(|place| is_in(place, VariantPart::Original));
        let names = Vec::from_iter(originals.filter_map(name_at));
        let items = self.plans[id.0].families[id.1].members.iter().map(|member| &member.item);
        items
            .filter(|item| item.visibility == "pub")
            .any(|item| names.iter().filter(|&&name| name == item.name).count() < compilations)
    }

    fn has_no_use_left(&self, id: FamilyId, warnings: &[Diagnostic]) -> bool {
        let mut are_warnings_on = false;
        for warning in self.own_warnings(id, warnings) {
            let part = warning.places.first().and_then(|place| self.variant_part_at(place));
            match part.map(|(_, family, part)| (family == id, part)) {
                Some((true, VariantPart::Readers)) => are_warnings_on = true,
                Some((true, VariantPart::Original)) => {}
                // Namesakes may share a place, where the compiler finds each one's own reader.
                Some((_, VariantPart::Import | VariantPart::Read)) => {}
                // An edited copy runs only with its own mutant, and so rightly reads the original.
                _ if self.copies(&warning.places).next().is_some() => {}
                _ => return false,
            }
        }
        are_warnings_on
    }

    fn own_warnings<'d>(
        &self,
        (file, family): FamilyId,
        warnings: &'d [Diagnostic],
    ) -> impl Iterator<Item = &'d Diagnostic> {
        let note = &self.plans[file].families[family].note;
        warnings.iter().filter(move |warning| warning.message.ends_with(note))
    }
}
