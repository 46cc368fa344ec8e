//! Turns the errors of a woven build into verdicts, and into a weave that is nearer to compiling.
//!
//! Only an error in an edited copy kills. Any other is our own doing, and takes back the least
//! that could have caused it: a probe, a switch, a function, and at last everything.

use std::collections::BTreeSet;

use crate::render::{Copy, Region};
use crate::sheet::State;
use crate::tree::Kind;
use crate::{Diagnostic, Obstacle, Place, Weave};

/// A sheet's index, and something in it.
type In<T> = (usize, T);

impl Weave<'_> {
    /// Returns false if nothing woven is left to blame: the errors are the project's own.
    pub fn blame(&mut self, errors: &[Diagnostic]) -> bool {
        let mut errors: BTreeSet<_> = errors.iter().collect();
        let mut sheets = BTreeSet::new();
        errors.retain(|error| self.blame_scale(error).map(|sheet| sheets.insert(sheet)).is_none());
        let (in_copies, ours): (Vec<_>, Vec<_>) = errors.into_iter().partition(|error| {
            !error.evaluated_a_switch() && self.copies(&error.places).next().is_some()
        });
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
        sheets.extend(changed.into_iter().map(|(sheet, _)| sheet));
        for only_far_reaching in [true, false] {
            if sheets.is_empty() {
                sheets = self.give_up_all(only_far_reaching);
            }
        }
        self.render(&sheets);
        !sheets.is_empty()
    }

    fn copies<'s>(&'s self, places: &'s [Place]) -> impl Iterator<Item = In<&'s Copy>> {
        places.iter().filter_map(|place| {
            let sheet = self.sheet_of(&place.file)?;
            Some((
                sheet,
                &self.woven[sheet]
                    .copy_at(place.span.start)
                    .filter(|(span, _)| span.contains(place.span))?
                    .1,
            ))
        })
    }

    /// The regions round a place, innermost first, as far as its owner.
    fn regions(&self, place: &Place) -> Vec<In<Region>> {
        let Some(sheet) = self.sheet_of(&place.file) else { return Vec::new() };
        let mut regions = Vec::new();
        for &(_, region) in
            self.woven[sheet].regions.iter().filter(|(span, _)| span.contains(place.span))
        {
            regions.push((sheet, region));
            if matches!(region, Region::Owner(_)) {
                break;
            }
        }
        regions
    }

    fn owner_at(&self, place: &Place) -> Option<In<usize>> {
        match self.regions(place).pop()? {
            (sheet, Region::Owner(owner)) => Some((sheet, owner)),
            _ => None,
        }
    }

    /// Settles the weighed mutant that an error is about, if any, and returns its sheet.
    fn blame_scale(&mut self, error: &Diagnostic) -> Option<usize> {
        let Place { file, span } = error.places.first().filter(|_| !error.evaluated_a_switch())?;
        let sheet = self.sheet_of(file)?;
        let (&mutant, (value, _)) =
            self.woven[sheet].scales.iter().find(|(_, (_, whole))| whole.contains(*span))?;
        let state = &mut self.sheets[sheet].states[mutant];
        if !matches!(state, State::Killed(_)) {
            *state = match value.contains(*span) {
                true => State::Killed(error.verdict()),
                false => State::Plain(Obstacle::OutsideFunction),
            };
        }
        Some(sheet)
    }

    /// Returns the owner in which something changed.
    fn blame_copy(&mut self, error: &Diagnostic) -> Option<In<usize>> {
        let copies: BTreeSet<_> = (self.copies(&error.places))
            .map(|(sheet, copy)| (sheet, copy.owner, copy.mutant, copy.is_twin))
            .collect();
        // With an edited macro called from an edited copy, each one's own errors show elsewhere.
        let &(sheet, owner, mutant, is_twin) = copies.first().filter(|_| copies.len() == 1)?;
        let sheet_state = &mut self.sheets[sheet];
        // There a twin does not give the function's type, but a part of it.
        let is_bracketed = is_twin && sheet_state.tree.owners[owner].opaque().is_some();
        if !matches!(sheet_state.states[mutant], State::Killed(_)) {
            sheet_state.states[mutant] = match () {
                () if error.is_duplicate() => State::Plain(Obstacle::Refused),
                () if is_bracketed && (!error.is_local() || error.message.contains("Either<")) => {
                    State::Plain(Obstacle::OpaqueType)
                }
                () if is_twin || error.is_local() => State::Killed(error.verdict()),
                () => sheet_state.twin(owner),
            };
        }
        Some((sheet, owner))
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
        if error.evaluated_a_switch() {
            let mut evaluated = owners;
            evaluated.retain(|&(sheet, owner)| {
                let sheet = &mut self.sheets[sheet];
                sheet.tree.owners[owner].may_be_const && sheet.give_up(owner, Obstacle::Evaluated)
            });
            return evaluated;
        }
        let Some(&(sheet, owner)) = owners.first() else { return Vec::new() };
        let in_related_copy = self.copies(&error.related).find(|(_, copy)| !copy.is_twin);
        if let Some((sheet, &Copy { owner, mutant, .. })) = in_related_copy {
            let sheet_state = &mut self.sheets[sheet];
            if sheet_state.states[mutant].is_woven() {
                sheet_state.states[mutant] = sheet_state.twin(owner);
            }
            return vec![(sheet, owner)];
        }
        let mut nearest = places().filter_map(|place| self.regions(place).first().copied());
        let (sheet, region) = (nearest.find(|(_, region)| !matches!(region, Region::Owner(_))))
            .unwrap_or((sheet, Region::Owner(owner)));
        let sheet_state = &mut self.sheets[sheet];
        let owner = match region {
            Region::Probe(node) | Region::Host(node) => {
                sheet_state.tree.nodes[node].owner.unwrap_or(owner)
            }
            Region::Owner(owner) => owner,
        };
        // The error may go with the edit that was just blamed; if not, the next build shows it again.
        let may_follow = explained.contains(&(sheet, owner)) && !matches!(region, Region::Probe(_));
        if !may_follow && widened.insert((sheet, region)) {
            match region {
                Region::Probe(node) => _ = sheet_state.unprobed.insert(node),
                Region::Host(node) => _ = self.move_to_twins(sheet, owner, |host, _| host == node),
                Region::Owner(_) => self.widen(sheet, owner),
            }
        }
        vec![(sheet, owner)]
    }

    /// For an error that is in no switch, such as a use of what a deleted statement assigned.
    fn widen(&mut self, sheet: usize, owner: usize) {
        let changes_flow =
            |_, kind| !matches!(kind, Kind::Expression(shape, _) if shape.operator.is_some());
        let is_statement = |_, kind| matches!(kind, Kind::Statement);
        let _ = self.sheets[sheet].drop_opaque_twins(owner)
            || self.move_to_twins(sheet, owner, is_statement)
            || self.move_to_twins(sheet, owner, changes_flow)
            || self.move_to_twins(sheet, owner, |_, _| true)
            || self.sheets[sheet].give_up(owner, Obstacle::Refused);
    }

    fn move_to_twins(
        &mut self,
        sheet: usize,
        owner: usize,
        picks: impl Fn(usize, Kind) -> bool,
    ) -> bool {
        let sheet = &mut self.sheets[sheet];
        let twin = sheet.twin(owner);
        let mut moved = false;
        for &mutant in sheet.owned[owner].iter().flatten() {
            if let State::Switched { host, .. } = sheet.states[mutant]
                && picks(host.node, sheet.tree.nodes[host.node].kind)
            {
                sheet.states[mutant] = twin.clone();
                moved = true;
            }
        }
        moved
    }

    /// For errors that point at nothing woven. Weaving reaches beyond a function only if that runs
    /// while compiling, or hides its type. Returns the sheets that changed.
    fn give_up_all(&mut self, only_far_reaching: bool) -> BTreeSet<usize> {
        let mut changed = BTreeSet::new();
        for (index, (sheet, woven)) in self.sheets.iter_mut().zip(&self.woven).enumerate() {
            for &(_, region) in &woven.regions {
                if let Region::Owner(owner) = region
                    && let it = &sheet.tree.owners[owner]
                    && (it.may_be_const || it.opaque().is_some() || !only_far_reaching)
                    && sheet.give_up(owner, Obstacle::Refused)
                {
                    changed.insert(index);
                }
            }
            for &mutant in woven.scales.keys().filter(|_| !only_far_reaching) {
                sheet.states[mutant] = State::Plain(Obstacle::OutsideFunction);
                changed.insert(index);
            }
        }
        changed
    }
}
