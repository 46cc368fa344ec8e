//! Weaves the mutants of constants, statics, and the `const fn`s that only compute those.
//!
//! No switch can run while compiling. So the compiler computes a *variant* of the constants for each
//! mutant, from edited copies, and each use of a constant picks its value at run time. The items
//! that are computed from each other are a *family*.
//!
//! Names only suggest which uses there are. The proof is the compiler's: each member is marked as
//! deprecated, so a use that was not switched gets a warning.
//!
//! An enum with discriminants is a family too. Its uses are its casts, which the compiler lists.

mod blame;
mod casts;
mod copies;
mod enums;
mod families;
mod items;
mod mentions;
mod proof;
mod sight;

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Mutant, Span};
use redden_syntax::{ConstItem, ConstKind};

pub use self::casts::Listed;
pub(crate) use self::copies::copy_of;
pub use self::enums::CodeText;
pub(crate) use self::enums::Enum;
pub(crate) use self::items::without_self;
use crate::file_plan::{FilePlan, State};
use crate::{Obstacle, Weave};

/// Starts the note of each member's deprecation, and the name of the function with the variants.
pub const VARIANTS_MARK: &str = "__rd_variants";

/// The lint by which rustc names the `pub` items that no other crate can name.
pub const UNREACHABLE_PUB: &str = "unreachable_pub";

/// A file's index, and that of a family in it.
pub(crate) type FamilyId = (usize, usize);

pub(crate) struct Family {
    /// It tells this family's warnings from others', and stays when other files change.
    pub(crate) note: String,
    /// In the order of the text.
    pub(crate) members: Vec<Member>,
    /// An enum's family has no members.
    pub(crate) of_enum: Option<Enum>,
    /// By mutant, the member or the enum's case that it edits.
    pub(crate) mutants: BTreeMap<usize, usize>,
    /// Some constant outside it may be computed from a member, and have the unedited value in a variant.
    may_have_unseen_users: bool,
    /// The last build has shown that every use is switched.
    pub(crate) is_proved: bool,
}

pub(crate) struct Member {
    pub(crate) item: ConstItem,
    /// Itself, and the members that are computed from it.
    pub(crate) affected: BTreeSet<usize>,
    /// Some code reads it at run time.
    pub(crate) is_read: bool,
}

/// A place where some code names a member, in any file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Use {
    pub(crate) family: FamilyId,
    /// The whole path or cast, or for an import its last name.
    pub(crate) span: Span,
    pub(crate) kind: UseKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UseKind {
    Import,
    Read,
    /// A read of a type's constant, whose own name starts here.
    ReadOfAType(usize),
    /// A cast of an enum, whose operand ends here.
    Cast(usize),
}

impl Family {
    /// Its constants and statics, which all stand in one scope.
    pub(crate) fn values(&self) -> impl Iterator<Item = &ConstItem> {
        self.members.iter().map(|it| &it.item).filter(|it| it.kind != ConstKind::Function)
    }

    /// Whether an error in this mutant's variant is one of its plain edit. An associated constant is
    /// evaluated only if it is used. An unseen user can feed the members that follow the edited one.
    fn errs_as_the_plain_edit(&self, mutant: usize) -> bool {
        let edited = self.mutants.get(&mutant).and_then(|&at| self.members.get(at));
        let feeds_no_member = edited.is_some_and(|it| it.affected.len() == 1);
        !self.is_of_a_type() && (feeds_no_member || !self.may_have_unseen_users)
    }

    /// Whether it is an associated constant, which is a family by itself.
    pub(crate) fn is_of_a_type(&self) -> bool {
        self.values().any(|it| it.of_type.is_some())
    }
}

impl FilePlan<'_> {
    /// The mutants of a family that get a variant, each with the member that it edits.
    pub(crate) fn varied(&self, family: &Family) -> Vec<(usize, usize)> {
        let all = family.mutants.iter().map(|(&mutant, &member)| (mutant, member));
        all.filter(|&(mutant, _)| self.may_vary(mutant)).collect()
    }

    fn may_vary(&self, mutant: usize) -> bool {
        !self.unvaried.contains(&mutant)
            && matches!(
                self.states[mutant],
                State::ConstCompared(_)
                    | State::Plain(Obstacle::OutsideFunction | Obstacle::Evaluated)
            )
    }

    /// The note of the family that is added next.
    fn next_note(&self) -> String {
        format!("{VARIANTS_MARK} {} {}.", self.file.path, self.families.len())
    }

    pub(crate) fn family_of(&self, mutant: usize) -> Option<&Family> {
        self.families.iter().find(|family| family.mutants.contains_key(&mutant))
    }

    pub(crate) fn has_proved_variant(&self, mutant: usize) -> bool {
        self.may_vary(mutant) && self.family_of(mutant).is_some_and(|it| it.is_proved)
    }
}

impl<'a> Weave<'a> {
    /// The mutants that have lost their variants, since those took a loop round too often.
    pub fn long_loops(&self) -> impl Iterator<Item = &'a Mutant> {
        self.plans.iter().flat_map(|plan| plan.long_loops.iter().map(|&it| plan.file.mutants[it]))
    }

    /// Whether the build must list the uses of deprecated items, for [`Self::prove_variants`].
    pub fn has_variants(&self) -> bool {
        self.live_families().count() > self.live_enums().count()
    }

    fn live_families(&self) -> impl Iterator<Item = FamilyId> {
        self.plans.iter().enumerate().flat_map(|(file, plan)| {
            let families = plan.families.iter().enumerate();
            families.filter(|(_, it)| !plan.varied(it).is_empty()).map(move |(at, _)| (file, at))
        })
    }

    /// Stops switching the uses of families that have no variant left. Returns the files that change.
    pub(crate) fn drop_idle_uses(&mut self) -> BTreeSet<usize> {
        let live = BTreeSet::from_iter(self.live_families());
        let mut changed = BTreeSet::new();
        for (file, plan) in self.plans.iter_mut().enumerate() {
            let before = plan.uses.len();
            plan.uses.retain(|it| live.contains(&it.family));
            if plan.uses.len() < before {
                changed.insert(file);
            }
        }
        changed
    }
}
