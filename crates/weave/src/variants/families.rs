//! Finds the families whose every use seems to be one that can be switched.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::Span;
use redden_syntax::{ConstItem, ConstKind, Edition, in_parallel, on_big_stack, parse};

use super::items::{can_copy, can_copy_item, may_vary_at, sees};
use super::mentions::{Mention, Role, mentions};
use super::sight::Sight;
use super::{Family, Member, Use, UseKind};
use crate::file_plan::FilePlan;
use crate::tree::Owner;
use crate::words::words;
use crate::{Obstacle, Weave};

/// The most bytes of copies in one family.
pub(super) const COPY_LIMIT: usize = 1 << 20;
/// The most bytes that the compiler may quote in its warnings about one name.
const QUOTE_LIMIT: usize = 8 << 20;

/// An item with all that names it.
struct Named {
    item: ConstItem,
    /// The items of its file that are computed straight from it.
    users: BTreeSet<usize>,
    /// Each with its file.
    uses: Vec<(usize, Span, UseKind)>,
    /// Code that may run while compiling has its name, and is only guessed to mean a namesake.
    may_have_unseen_users: bool,
}

/// By the item's index in its file.
type NamedItems = BTreeMap<usize, Named>;

impl Weave<'_> {
    /// Gives variants to the mutants that may have them. `unwoven` are the texts of all other files.
    pub fn add_variants(&mut self, unwoven: &[&str]) {
        // A switched use moves the rest of its line.
        if self.plans.iter().any(|plan| plan.locations.has_columns) {
            return;
        }
        let items = in_parallel(&self.plans, FilePlan::copyable_items);
        let names = items.iter().flatten().map(|it| it.name.as_str());
        let names = BTreeSet::from_iter(names.filter(|&name| name != "_"));
        let mentions = in_parallel(&self.plans, |plan| {
            let is_needed = words(plan.file.text).any(|word| names.contains(word));
            let parsed = is_needed.then(|| parse(plan.file.text, plan.file.edition).ok());
            parsed.flatten().map(|file| mentions(&file, &names)).unwrap_or_default()
        });
        let mut by_name = BTreeMap::<&str, Vec<_>>::new();
        for (file, mentions) in mentions.iter().enumerate() {
            for mention in mentions {
                by_name.entry(&mention.name).or_default().push((file, mention));
            }
        }
        let elsewhere = in_parallel(unwoven, |text| used_in(text, &names));
        let elsewhere = BTreeSet::from_iter(elsewhere.into_iter().flatten());
        let too_quoted = self.too_often_quoted(&names);

        let mut changed = BTreeSet::new();
        for (file, items) in items.iter().enumerate() {
            let mut named = NamedItems::new();
            for (at, item) in items.iter().enumerate() {
                let name = item.name.as_str();
                let is_used_unwoven = !item.visibility.is_empty() && elsewhere.contains(name);
                if !is_used_unwoven && !too_quoted.contains(name) {
                    let mentions = by_name.get(name).map_or(&[][..], Vec::as_slice);
                    named.extend(self.named(file, item, items, mentions).map(|it| (at, it)));
                }
            }
            keep_closed(&mut named);
            for members in self.plans[file].groups(&named) {
                self.add_family(file, &named, &members, &mut changed);
            }
        }
        self.number_slots();
        // Later files have other slots now.
        if let Some(&first) = changed.first() {
            self.render(&(first..self.plans.len()).collect());
        }
    }

    /// Each use in an edited copy gets a warning, which quotes the line with all its neighbours.
    fn too_often_quoted<'n>(&self, names: &BTreeSet<&'n str>) -> BTreeSet<&'n str> {
        if names.is_empty() {
            return BTreeSet::new();
        }
        let mut quoted = BTreeMap::<&str, usize>::new();
        for woven in &self.woven {
            let breaks = Vec::from_iter(woven.text.match_indices('\n').map(|(at, _)| at));
            for (copy, _) in &woven.copies {
                let line = breaks.partition_point(|&at| at < copy.start);
                let start = breaks[..line].last().copied().unwrap_or(0);
                let length = breaks.get(line).unwrap_or(&woven.text.len()) - start;
                for name in words(&woven.text[copy.range()]).filter_map(|it| names.get(it)) {
                    *quoted.entry(name).or_default() += length;
                }
            }
        }
        quoted.into_iter().filter(|&(_, bytes)| bytes > QUOTE_LIMIT).map(|(it, _)| it).collect()
    }

    /// `None` if the item is named where neither a switch nor a copy can stand.
    fn named(
        &self,
        file: usize,
        item: &ConstItem,
        items: &[ConstItem],
        mentions: &[(usize, &Mention)],
    ) -> Option<Named> {
        let mut named = Named {
            item: item.clone(),
            users: BTreeSet::new(),
            uses: Vec::new(),
            may_have_unseen_users: false,
        };
        let sight = Sight::of(file, item, items, mentions);
        for &(other, mention) in mentions {
            match mention.role {
                Role::InAttribute => return None,
                Role::Definition | Role::DefinitionInAType => {}
                _ if other == file && mention.span == item.name_span => {}
                // This seems to be a namesake. If it is none, the compiler lists it as a use.
                role if !sight.may_name_it(other, mention) => {
                    named.may_have_unseen_users |= !matches!(role, Role::Read(_) | Role::Import);
                }
                Role::Import => named.uses.push((other, mention.span, UseKind::Import)),
                Role::Read(path) if item.kind != ConstKind::Function => {
                    if self.plans[other].file.text[path.range()].contains('\n') {
                        return None;
                    }
                    let kind = match item.of_type {
                        Some(_) => UseKind::ReadOfAType(mention.span.start),
                        None => UseKind::Read,
                    };
                    named.uses.push((other, path, kind));
                }
                // A pointer to a copy of a function or a static would differ from the original's.
                Role::Bare { is_call } if other == file => {
                    let user = items.iter().position(|it| may_vary_at(it, mention.span))?;
                    let is_by_value = item.kind == ConstKind::Constant
                        || item.kind == ConstKind::Function && is_call;
                    let is_copied_beside_it =
                        items[user].of_type.is_none() && sees(&items[user].home, &item.home);
                    if !is_by_value || !is_copied_beside_it {
                        return None;
                    }
                    named.users.insert(user);
                }
                _ => return None,
            }
        }
        Some(named)
    }

    fn add_family(
        &mut self,
        file: usize,
        named: &NamedItems,
        members: &BTreeSet<usize>,
        changed: &mut BTreeSet<usize>,
    ) {
        let plan = &mut self.plans[file];
        let id = (file, plan.families.len());
        let Some(family) = plan.family(named, members) else { return };
        for member in &family.members {
            let is_its_owner = |it: &Owner| it.span.start == member.item.name_span.start;
            if let Some(owner) = plan.tree.owners.iter().position(is_its_owner) {
                plan.give_up(owner, Obstacle::Evaluated);
            }
        }
        plan.families.push(family);
        changed.insert(file);
        for &(other, span, kind) in members.iter().flat_map(|at| &named[at].uses) {
            self.plans[other].uses.push(Use { family: id, span, kind });
            changed.insert(other);
        }
    }
}

/// Those of the `names` that a text has, less those that it gives to a constant or a static of its own.
/// The compiler lists a use that is missed so, unless it is in an attribute.
fn used_in<'t>(text: &'t str, names: &BTreeSet<&str>) -> BTreeSet<&'t str> {
    let mut used = BTreeSet::from_iter(words(text).filter(|word| names.contains(word)));
    // What reads the 2018 edition reads the later ones too.
    let parsed = (!used.is_empty()).then(|| parse(text, Edition::E2018).ok()).flatten();
    let found = parsed.map(|file| mentions(&file, names)).unwrap_or_default();
    let has = |name: &str, role| found.iter().any(|it| it.name == name && it.role == role);
    used.retain(|name| !has(name, Role::Definition) || has(name, Role::InAttribute));
    used
}

/// Keeps the items whose users are all kept, and of the functions those that compute some value.
fn keep_closed(named: &mut NamedItems) {
    loop {
        let is_closed = |at: usize| {
            let is_value =
                |it: &usize| named.get(it).is_some_and(|it| it.item.kind != ConstKind::Function);
            named[&at].users.iter().all(|user| named.contains_key(user))
                && with_users(named, at).iter().any(is_value)
        };
        let open = Vec::from_iter(named.keys().copied().filter(|&at| !is_closed(at)));
        if open.is_empty() {
            return;
        }
        named.retain(|at, _| !open.contains(at));
    }
}

/// The item, and all that are computed from it.
fn with_users(named: &NamedItems, first: usize) -> BTreeSet<usize> {
    let mut all = BTreeSet::from([first]);
    let mut pending = vec![first];
    while let Some(used) = pending.pop() {
        for &user in named.get(&used).iter().flat_map(|it| &it.users) {
            if all.insert(user) {
                pending.push(user);
            }
        }
    }
    all
}

impl FilePlan<'_> {
    /// None, unless some mutant of the file is in code that may run while compiling.
    fn copyable_items(&self) -> Vec<ConstItem> {
        let is_in_const_fn = |mutant: usize| {
            let owner = self.sites.get(&mutant).and_then(|site| self.tree.nodes[site.node].owner);
            owner.is_some_and(|owner| self.tree.owners[owner].may_be_const)
        };
        if !(0..self.states.len()).any(|it| self.may_vary(it) || is_in_const_fn(it)) {
            return Vec::new();
        }
        let mut found = self.file.outline.const_items.clone();
        found.retain(|it| can_copy_item(it, self.file.text) && !self.locations.are_in(it.whole));
        found
    }

    /// The mutants of an item that a variant can stand for.
    fn mutants_in(&self, item: &ConstItem) -> impl Iterator<Item = usize> {
        (0..self.states.len()).filter(move |&mutant| {
            let edit = self.edit(mutant);
            let is_switched = item.kind == ConstKind::Function && self.states[mutant].is_woven();
            may_vary_at(item, edit.mutant.span)
                && (is_switched || self.may_vary(mutant))
                && !self.locations.are_moved_by(&edit)
        })
    }

    /// The edited items with all that are computed from them, in groups that share none.
    fn groups(&self, named: &NamedItems) -> Vec<BTreeSet<usize>> {
        let mut groups = Vec::<BTreeSet<usize>>::new();
        for (&at, _) in named.iter().filter(|(_, it)| self.mutants_in(&it.item).next().is_some()) {
            let mut group = with_users(named, at);
            let joined;
            (groups, joined) = groups.into_iter().partition(|it| it.is_disjoint(&group));
            group.extend(joined.into_iter().flatten());
            groups.push(group);
        }
        groups
    }

    /// `None` if the copies have no one place in which they mean what their originals do.
    fn family(&self, named: &NamedItems, group: &BTreeSet<usize>) -> Option<Family> {
        let member = |&at: &usize| Member {
            item: named[&at].item.clone(),
            affected: with_users(named, at).iter().map(|it| group.range(..it).count()).collect(),
            is_read: named[&at].uses.iter().any(|&(.., kind)| kind != UseKind::Import),
        };
        let mut family = Family {
            note: self.next_note(),
            members: group.iter().map(member).collect(),
            of_enum: None,
            mutants: BTreeMap::new(),
            may_have_unseen_users: group.iter().any(|at| named[at].may_have_unseen_users),
            is_proved: false,
        };
        let home = family.values().next()?.home.clone();
        let is_shadowed = |Member { item, .. }: &Member| {
            let mut used = words(&self.file.text[item.definition.range()]);
            let declared = if item.home == home { None } else { home.block.as_ref() };
            declared.is_some_and(|(_, names)| used.any(|word| names.contains(word)))
        };
        if family.values().any(|it| it.home != home) || family.members.iter().any(is_shadowed) {
            return None;
        }
        let mut copied = 0;
        for (at, Member { item, affected, .. }) in family.members.iter().enumerate() {
            let sizes = affected.iter().map(|&it| family.members[it].item.definition.range().len());
            let size: usize = sizes.sum();
            for mutant in self.mutants_in(item) {
                copied += size;
                if copied <= COPY_LIMIT && self.keeps_its_family(mutant, item, named) {
                    family.mutants.insert(mutant, at);
                }
            }
        }
        (!family.mutants.is_empty()).then_some(family)
    }

    /// Whether the edited code can be copied too, and names no item that the original does not.
    fn keeps_its_family(&self, mutant: usize, item: &ConstItem, named: &NamedItems) -> bool {
        let edit = self.edit(mutant);
        let is_new = |word: &str| !words(&edit.text[item.code.range()]).any(|it| it == word);
        let declared = named.values().filter_map(|it| it.item.home.block.as_ref());
        let is_item = |word: &str| {
            named.values().any(|it| it.item.name == word)
                || declared.clone().any(|(_, names)| names.contains(word))
        };
        !words(&edit.mutant.replacement).any(|word| is_item(word) && is_new(word))
            && on_big_stack(|| can_copy(&edit.applied(item.code)))
    }
}
