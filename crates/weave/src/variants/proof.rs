//! Shows from the compiler's warnings that each use of a family's members is switched, and no other.
//!
//! The warnings are those of a build that has passed, about the uses of deprecated items.

use std::collections::{BTreeMap, BTreeSet};

use super::FamilyId;
use crate::render::VariantPart;
use crate::{Diagnostic, Place, Weave};

impl Weave<'_> {
    /// Gives up each family that would be read in place of another item of the same name. True if
    /// there is any, so that the weave must be built again.
    pub fn blame_namesakes(&mut self, warnings: &[Diagnostic]) -> bool {
        self.give_up_families_if(|weave, id| {
            let mut at_reads = BTreeMap::<_, BTreeSet<&Place>>::new();
            for place in weave.own_warnings(id, warnings).filter_map(|it| it.places.first()) {
                if let Some((read, _, VariantPart::Read)) = weave.variant_part_at(place) {
                    at_reads.entry((&place.file, read)).or_default().insert(place);
                }
            }
            // A read names both a member and its reader, unless one of the two is a namesake.
            at_reads.values().any(|places| places.len() != 2)
        })
    }

    /// For a doctest that does not compile: it may deny the use of deprecated items. True if the
    /// weave must be built again.
    pub fn blame_public_variants(&mut self) -> bool {
        self.give_up_families_if(Self::is_public)
    }

    fn is_public(&self, (file, family): FamilyId) -> bool {
        self.plans[file].families[family].members.iter().any(|it| it.item.visibility == "pub")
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

    /// Code whose warnings are not seen, such as a doctest, can name only what is `pub`.
    pub fn prove_variants(&mut self, warnings: &[Diagnostic], has_unseen_code: bool) {
        for id in Vec::from_iter(self.live_families()) {
            let is_proved =
                !(has_unseen_code && self.is_public(id)) && self.has_no_use_left(id, warnings);
            self.plans[id.0].families[id.1].is_proved = is_proved;
        }
    }

    fn has_no_use_left(&self, id: FamilyId, warnings: &[Diagnostic]) -> bool {
        let mut are_warnings_on = false;
        for warning in self.own_warnings(id, warnings) {
            let part = warning.places.first().and_then(|place| self.variant_part_at(place));
            match part.filter(|&(_, family, _)| family == id).map(|(.., part)| part) {
                Some(VariantPart::Readers) => are_warnings_on = true,
                Some(VariantPart::Original | VariantPart::Import | VariantPart::Read) => {}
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
