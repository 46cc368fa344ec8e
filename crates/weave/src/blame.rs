//! Turns the errors of a woven build into verdicts, and into a weave that is nearer to compiling.
//!
//! Only an error in an edited copy kills. Any other is our own doing, and takes back the least
//! that could have caused it: a probe, a switch, a function, and at last everything.

use std::collections::BTreeSet;

use crate::file_plan::{FilePlan, State};
use crate::render::{EditedCode, Region};
use crate::tree::Kind;
use crate::{Diagnostic, Obstacle, Place, Weave};

/// A file's index, and something in it.
type In<T> = (usize, T);

impl Weave<'_> {
    /// Returns false if nothing woven is left to blame: the errors are the project's own.
    pub fn blame(&mut self, errors: &[Diagnostic]) -> bool {
        let mut errors = BTreeSet::from_iter(errors);
        let mut files = self.blame_variants(&mut errors);
        let mut in_copies = Vec::new();
        let mut ours = Vec::new();
        for error in errors {
            if let Some(file) = self.blame_const_comparison(error) {
                files.insert(file);
            } else if !error.evaluated_a_switch() && self.copies(&error.places).next().is_some() {
                in_copies.push(error);
            } else {
                ours.push(error);
            }
        }
        let mut changed = BTreeSet::new();
        // An error in a macro's body also shows in every copy that calls the macro.
        let faulty: BTreeSet<_> = ours.iter().filter_map(|error| error.places.first()).collect();
        for error in in_copies.into_iter().filter(|error| !faulty.contains(&error.places[0])) {
            changed.extend(self.blame_copy(error));
        }
        let explained = changed.clone();
        let mut widened = BTreeSet::new();
        for error in ours {
            changed.extend(self.blame_weave(error, &explained, &mut widened));
        }
        for (file, owner) in changed {
            let plan = &mut self.plans[file];
            plan.blamed.insert(plan.tree.owners[owner].span);
            files.insert(file);
        }
        self.has_guessed |= files.is_empty();
        if files.is_empty() {
            files = self.give_up_families();
        }
        for only_far_reaching in [true, false] {
            if files.is_empty() {
                files = self.give_up_all(only_far_reaching);
            }
        }
        files.extend(self.drop_idle_uses());
        self.render(&files);
        !files.is_empty()
    }

    pub(crate) fn copies<'s>(
        &'s self,
        places: &'s [Place],
    ) -> impl Iterator<Item = In<&'s EditedCode>> {
        places.iter().filter_map(|place| {
            let file = self.file_index(&place.file)?;
            Some((
                file,
                &self.woven[file]
                    .copy_at(place.span.start)
                    .filter(|(span, _)| span.contains(place.span))?
                    .1,
            ))
        })
    }

    /// The regions round a place, innermost first, as far as its owner.
    fn regions(&self, place: &Place) -> Vec<In<Region>> {
        let Some(file) = self.file_index(&place.file) else { return Vec::new() };
        let mut regions = Vec::new();
        for &(_, region) in
            self.woven[file].regions.iter().filter(|(span, _)| span.contains(place.span))
        {
            regions.push((file, region));
            if matches!(region, Region::Owner(_)) {
                break;
            }
        }
        regions
    }

    pub(crate) fn owner_at(&self, place: &Place) -> Option<In<usize>> {
        match self.regions(place).pop()? {
            (file, Region::Owner(owner)) => Some((file, owner)),
            _ => None,
        }
    }

    /// Decides the edit of a constant that an error is about, if any, and returns its file.
    fn blame_const_comparison(&mut self, error: &Diagnostic) -> Option<usize> {
        if error.evaluated_a_switch() {
            return None;
        }
        let Place { file: path, span } = error.places.first()?;
        let file = self.file_index(path)?;
        let (&mutant, (value, _)) = self.woven[file]
            .const_comparisons
            .iter()
            .find(|(_, (_, whole))| whole.contains(*span))?;
        let plan = &mut self.plans[file];
        plan.blamed.insert(plan.file.mutants[mutant].span);
        let state = &mut plan.states[mutant];
        if !matches!(state, State::Killed(_)) {
            *state = match value.contains(*span) {
                true => State::Killed(error.verdict()),
                false => State::Plain(Obstacle::OutsideFunction),
            };
        }
        Some(file)
    }

    /// Returns the owner in which something changed.
    fn blame_copy(&mut self, error: &Diagnostic) -> Option<In<usize>> {
        let copies: BTreeSet<_> = (self.copies(&error.places))
            .map(|(file, copy)| (file, copy.owner, copy.mutant, copy.is_twin))
            .collect();
        // With an edited macro called from an edited copy, each one's own errors show elsewhere.
        if copies.len() > 1 {
            return None;
        }
        let &(file, owner, mutant, is_twin) = copies.first()?;
        let plan = &mut self.plans[file];
        // There a twin does not give the function's type, but a part of it.
        let is_bracketed = is_twin && plan.tree.owners[owner].opaque().is_some();
        if matches!(plan.states[mutant], State::Killed(_)) {
            return Some((file, owner));
        }
        if error.is_duplicate() {
            plan.states[mutant] = State::Plain(Obstacle::Refused);
        } else if is_bracketed && (!error.is_local() || error.message.contains("Either<")) {
            plan.states[mutant] = State::Plain(Obstacle::OpaqueType);
        } else if is_twin || error.is_local() {
            plan.states[mutant] = State::Killed(error.verdict());
        } else {
            plan.move_to_twin(owner, mutant);
        }
        Some((file, owner))
    }

    /// Returns the owners in which something changed. Those in `explained` already have.
    fn blame_weave(
        &mut self,
        error: &Diagnostic,
        explained: &BTreeSet<In<usize>>,
        widened: &mut BTreeSet<In<Region>>,
    ) -> Vec<In<usize>> {
        let places = || error.places.iter().chain(&error.related);
        let owners: Vec<_> = places().filter_map(|place| self.owner_at(place)).collect();
        // Elsewhere the switch itself is in a constant, as the last argument of some intrinsics is.
        let may_be_const =
            |&(file, owner): &In<usize>| self.plans[file].tree.owners[owner].may_be_const;
        if error.evaluated_a_switch() && owners.iter().any(may_be_const) {
            let mut evaluated = Vec::new();
            for (file, owner) in owners {
                let plan = &mut self.plans[file];
                if plan.tree.owners[owner].may_be_const && plan.give_up(owner, Obstacle::Evaluated)
                {
                    evaluated.push((file, owner));
                }
            }
            return evaluated;
        }
        let Some(&(file, owner)) = owners.first() else { return Vec::new() };
        let in_related_copy = self.copies(&error.related).find(|(_, copy)| !copy.is_twin);
        if let Some((file, &EditedCode { owner, mutant, .. })) = in_related_copy {
            let plan = &mut self.plans[file];
            if plan.states[mutant].is_woven() {
                plan.move_to_twin(owner, mutant);
            }
            return vec![(file, owner)];
        }
        let mut nearest = places().filter_map(|place| self.regions(place).first().copied());
        let (file, region) = (nearest.find(|(_, region)| !matches!(region, Region::Owner(_))))
            .unwrap_or((file, Region::Owner(owner)));
        let plan = &mut self.plans[file];
        let owner = match region {
            Region::Probe(node) | Region::CauseProbe(node) | Region::Host(node) => {
                plan.tree.nodes[node].owner.unwrap_or(owner)
            }
            Region::Owner(owner) => owner,
        };
        // The error may go with the edit that was just blamed; if not, the next build shows it again.
        let is_probe = matches!(region, Region::Probe(_) | Region::CauseProbe(_));
        let may_follow = explained.contains(&(file, owner)) && !is_probe;
        if !may_follow && widened.insert((file, region)) {
            match region {
                Region::Probe(node) | Region::CauseProbe(node) => _ = plan.unprobed.insert(node),
                Region::Host(node) => _ = plan.move_to_twins(owner, |host, _| host == node),
                Region::Owner(_) => plan.widen(owner),
            }
        }
        vec![(file, owner)]
    }

    /// For errors that point at nothing woven. Weaving reaches beyond a function only if that runs
    /// while compiling, or hides its type. Returns the files that changed.
    fn give_up_all(&mut self, only_far_reaching: bool) -> BTreeSet<usize> {
        let mut changed = BTreeSet::new();
        for (index, (plan, woven)) in self.plans.iter_mut().zip(&self.woven).enumerate() {
            for &(_, region) in &woven.regions {
                if let Region::Owner(owner) = region
                    && let it = &plan.tree.owners[owner]
                    && (it.may_be_const || it.opaque().is_some() || !only_far_reaching)
                    && plan.give_up(owner, Obstacle::Refused)
                {
                    changed.insert(index);
                }
            }
            if only_far_reaching {
                continue;
            }
            for &mutant in woven.const_comparisons.keys() {
                plan.states[mutant] = State::Plain(Obstacle::OutsideFunction);
                changed.insert(index);
            }
        }
        changed
    }
}

impl FilePlan<'_> {
    /// For an error that is in no switch, such as a use of what a deleted statement assigned.
    fn widen(&mut self, owner: usize) {
        let changes_flow =
            |_, kind| !matches!(kind, Kind::Expression(shape, _) if shape.operator.is_some());
        let _ = self.drop_opaque_twins(owner)
            || self.move_to_twins(owner, |_, kind| matches!(kind, Kind::Statement))
            || self.move_to_twins(owner, changes_flow)
            || self.move_to_twins(owner, |_, _| true)
            || self.drop_cause_probes(owner)
            || self.give_up(owner, Obstacle::Refused);
    }

    fn move_to_twins(&mut self, owner: usize, picks: impl Fn(usize, Kind) -> bool) -> bool {
        let is_picked = |&mutant: &usize| match self.states[mutant] {
            State::Switched { host } => picks(host, self.tree.nodes[host].kind),
            _ => false,
        };
        let picked = Vec::from_iter(self.owned[owner].iter().flatten().copied().filter(is_picked));
        for &mutant in &picked {
            self.move_to_twin(owner, mutant);
        }
        !picked.is_empty()
    }
}
