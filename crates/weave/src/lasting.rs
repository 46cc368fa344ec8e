//! The blame that still holds after an edit elsewhere, so that the first build can pass.
//!
//! It is kept by *piece*: an owner, a constant or an enum that is in no other. It holds for as long as the
//! piece is unchanged, with those whose constants evaluate it, and so is all code but the hidden bodies.

use std::collections::BTreeSet;
use std::ops::Range;

use camino::Utf8Path;
use redden_model::{Span, Verdict};
use serde::{Deserialize, Serialize};

use crate::file_plan::{FilePlan, State};
use crate::variants::Family;
use crate::{Diagnostic, Obstacle, Weave};

/// What errors have taken back in one piece of a file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Blamed {
    /// For each of its mutants, the state that it has, if errors can lead to that.
    moves: Vec<Option<State>>,
    /// Counted from its first node, and from its first owner.
    unprobed: Vec<usize>,
    given_up: Vec<usize>,
    /// Those of its mutants whose variants were taken back, counted from its first.
    #[serde(default)]
    unvaried: Vec<usize>,
    /// Those of them that were taken back for a long loop.
    #[serde(default)]
    long_loops: Vec<usize>,
}

struct Piece {
    span: Span,
    mutants: Vec<usize>,
    nodes: Range<usize>,
    owners: Range<usize>,
    /// The functions that hold the constants in which its mutants are evaluated. Each has the text
    /// before it too, where a `cfg` may stand.
    evaluators: BTreeSet<Span>,
}

impl<'a> Weave<'a> {
    /// The function bodies that cannot decide whether any other code compiles.
    pub fn hidden_bodies(&self) -> impl Iterator<Item = (&'a Utf8Path, Span)> {
        self.plans.iter().flat_map(|plan| {
            pieces(plan).into_iter().filter_map(|piece| {
                let owner = plan.tree.owners[piece.owners].first()?;
                if owner.span != piece.span {
                    return None;
                }
                let function = owner.function?;
                let shows_its_type = function.opaque.is_some() || function.is_async;
                (!owner.may_be_const && !shows_its_type && !owner.exports.any_in(function.body))
                    .then_some((plan.file.path, function.body))
            })
        })
    }

    /// The function bodies that other code can notice without running them: they hold an item such
    /// as an `impl`, or decide the type behind `impl Trait`.
    pub fn exporting_bodies(&self) -> impl Iterator<Item = (&'a Utf8Path, Span)> {
        self.plans.iter().flat_map(|plan| {
            plan.tree.owners.iter().filter_map(|owner| {
                let function = owner.function?;
                let exports = function.opaque.is_some() || owner.exports.any_in(function.body);
                exports.then_some((plan.file.path, function.body))
            })
        })
    }

    /// What [`Self::blame`] has done, each under the texts that name its piece.
    pub fn lasting_blame(&self) -> impl Iterator<Item = (Vec<&'a str>, Blamed)> {
        let plans = self.plans.iter().filter(|plan| !self.has_guessed && !plan.blamed.is_empty());
        plans.flat_map(|plan| {
            let pieces = pieces(plan).into_iter();
            pieces.filter_map(|piece| Some((piece.key(plan), piece.blamed(plan)?)))
        })
    }

    /// Does again what an earlier weave's [`Self::lasting_blame`] has given.
    pub fn recall_blame<'b>(&mut self, find: impl Fn(&[&str]) -> Option<&'b Blamed>) {
        let mut files = BTreeSet::new();
        for (file, plan) in self.plans.iter_mut().enumerate() {
            for piece in pieces(plan) {
                if let Some(blamed) = find(&piece.key(plan)) {
                    piece.apply(blamed, plan);
                    files.insert(file);
                }
            }
        }
        files.extend(self.drop_idle_uses());
        self.render(&files);
    }
}

fn pieces(plan: &FilePlan<'_>) -> Vec<Piece> {
    let tree = &plan.tree;
    let owners = tree.owners.iter();
    let constants = tree.constants.iter();
    let mut spans = Vec::from_iter(owners.map(|it| it.span).chain(constants.map(|it| it.value)));
    spans.extend(plan.families.iter().flat_map(Family::values).map(|it| it.code));
    spans.extend(plan.families.iter().filter_map(|it| Some(it.of_enum.as_ref()?.body)));
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by(|inner, outer| outer.contains(*inner));
    let piece = |&span: &Span| {
        let nodes = |offset| tree.nodes.partition_point(|it| it.span.start < offset);
        let owners = |offset| tree.owners.partition_point(|it| it.span.start < offset);
        let nodes = nodes(span.start)..nodes(span.end);
        let owners = owners(span.start)..owners(span.end);
        Piece { span, mutants: Vec::new(), nodes, owners, evaluators: BTreeSet::new() }
    };
    let mut pieces = Vec::from_iter(spans.iter().map(piece));
    for (index, mutant) in plan.file.mutants.iter().enumerate() {
        let begun = spans.partition_point(|span| span.start <= mutant.span.start);
        if let Some(piece) = pieces[..begun].last_mut().filter(|it| it.span.contains(mutant.span)) {
            piece.mutants.push(index);
            let values = plan.family_of(index).into_iter().flat_map(Family::values);
            for value in values.filter(|it| it.home.block.is_some()) {
                if let Some(at) = spans.iter().position(|span| span.contains(value.code)) {
                    let start = spans[..at].last().map_or(0, |before| before.end);
                    piece.evaluators.insert(Span::new(start, spans[at].end));
                }
            }
        }
    }
    pieces
}

impl Piece {
    fn key<'a>(&self, plan: &FilePlan<'a>) -> Vec<&'a str> {
        let mutants = self.mutants.iter().map(|&mutant| plan.file.mutants[mutant]);
        let edits = mutants.flat_map(|it| [it.id.as_str(), &it.replacement]);
        [plan.file.path.as_str(), &plan.file.text[self.span.range()]]
            .into_iter()
            .chain(self.evaluators.iter().map(|span| &plan.file.text[span.range()]))
            .chain(edits)
            .collect()
    }

    /// `None` if nothing was blamed, or an error may have come of how other code uses the piece.
    fn blamed(&self, plan: &FilePlan<'_>) -> Option<Blamed> {
        let first = plan.blamed.range(Span::new(self.span.start, self.span.start)..).next();
        first.filter(|&&blamed| self.span.contains(blamed))?;
        let owner = plan.tree.owners[self.owners.clone()].first();
        let mut moves = Vec::new();
        for &mutant in &self.mutants {
            // The constants of a module or a block are evaluated whether or not any code uses them.
            let is_always_evaluated = plan.family_of(mutant).is_some();
            moves.push(match &plan.states[mutant] {
                State::Killed(it)
                    if !is_always_evaluated
                        && owner.is_some_and(|at| at.is_rule || !is_of_definition(it)) =>
                {
                    return None;
                }
                State::Switched { .. } | State::ConstCompared(_) => None,
                moved => Some(moved.clone()),
            });
        }
        let unprobed = plan.unprobed.range(self.nodes.clone());
        let given_up = self.owners.clone().filter(|&owner| plan.owned[owner].is_none());
        let own = |mutants: &BTreeSet<usize>| {
            (0..self.mutants.len()).filter(|&at| mutants.contains(&self.mutants[at])).collect()
        };
        Some(Blamed {
            moves,
            unvaried: own(&plan.unvaried),
            long_loops: own(&plan.long_loops),
            unprobed: unprobed.map(|node| node - self.nodes.start).collect(),
            given_up: given_up.map(|owner| owner - self.owners.start).collect(),
        })
    }

    /// Nothing is moved to a place that it could not have come to from where it stands now.
    fn apply(&self, blamed: &Blamed, plan: &mut FilePlan<'_>) {
        for (&mutant, moved) in self.mutants.iter().zip(&blamed.moves) {
            match (moved, &plan.states[mutant]) {
                (Some(killed @ State::Killed(_)), _) if plan.family_of(mutant).is_some() => {
                    plan.states[mutant] = killed.clone();
                }
                (None, _) | (_, State::Plain(_)) => {}
                (Some(State::Twin), &State::Switched { host }) => {
                    if let Some(owner) = plan.tree.nodes[host].owner {
                        plan.move_to_twin(owner, mutant);
                    }
                }
                (Some(State::Twin), _) => {}
                (Some(moved), _) => plan.states[mutant] = moved.clone(),
            }
        }
        plan.unvaried.extend(blamed.unvaried.iter().filter_map(|&at| self.mutants.get(at)));
        plan.long_loops.extend(blamed.long_loops.iter().filter_map(|&at| self.mutants.get(at)));
        plan.unprobed.extend(blamed.unprobed.iter().map(|node| self.nodes.start + node));
        for owner in &blamed.given_up {
            plan.give_up(self.owners.start + owner, Obstacle::Refused);
        }
    }
}

fn is_of_definition(verdict: &Verdict) -> bool {
    let Verdict::KilledByCompiler { code, message, .. } = verdict else { return false };
    let error =
        Diagnostic { code: code.clone(), message: message.clone(), ..Diagnostic::default() };
    error.is_of_definition()
}
