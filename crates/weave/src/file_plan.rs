//! One file, and where each of its mutants stands.
//!
//! A mutant starts in the smallest switch that is safe. If none is, or it does not compile, it gets
//! a *twin*: a whole edited copy of its function's body, whose errors are those of the plain edit.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use camino::Utf8Path;
use redden_model::{Mutant, Span, Verdict};
use redden_syntax::{Edition, Outline};
use serde::{Deserialize, Serialize};

use crate::Infection;
use crate::argument_marks::{ArgumentMark, QuotingMacros, arguments_in};
use crate::cause_probes::CauseProbes;
use crate::host::Edit;
use crate::items::ExportingMacros;
use crate::locations::Locations;
use crate::tree::Tree;
use crate::variants::{Family, Use};

/// The most bytes of edited copies that one function may hold.
const COPY_LIMIT: usize = 4 << 20;

/// A file to weave. One without mutants only gets a mark in each function.
#[derive(Debug, Clone)]
pub struct File<'a> {
    pub path: &'a Utf8Path,
    pub text: &'a str,
    pub edition: Edition,
    /// The code that it lists as only for tests is left as it is.
    pub outline: &'a Outline,
    pub mutants: Vec<&'a Mutant>,
}

/// Why a mutant cannot be woven.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    Unparsed,
    /// It is in a constant, a type or a signature.
    OutsideFunction,
    Evaluated,
    OpaqueType,
    TooLarge,
    /// A switch does not compile, or may change the program, and no twin can stand in.
    Refused,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unparsed => "its file does not parse",
            Self::OutsideFunction => "it is in a constant or a type",
            Self::Evaluated => "its code runs while compiling",
            Self::OpaqueType => "it may change the type behind an `impl Trait`",
            Self::TooLarge => "its function is too large to copy",
            Self::Refused => "a switch there does not compile, or may change the program",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum State {
    /// In a switch round this node.
    Switched {
        host: usize,
    },
    Twin,
    /// In this constant, beside which it compiles only if its value is the same.
    ConstCompared(usize),
    Killed(Verdict),
    Plain(Obstacle),
}

/// The smallest code that an edit changes. Its switch or twin may copy more.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Site {
    pub(crate) node: usize,
    pub(crate) infection: Infection,
    /// The edit changes no type and no capture, so a test has to run this code to notice it.
    pub(crate) is_only_effect: bool,
}

pub(crate) struct FilePlan<'a> {
    pub(crate) file: File<'a>,
    pub(crate) tree: Tree,
    /// One for each of the file's mutants.
    pub(crate) states: Vec<State>,
    /// By mutant, for those in an owner.
    pub(crate) sites: BTreeMap<usize, Site>,
    /// By mutant, for those that have any.
    pub(crate) cause_probes: BTreeMap<usize, CauseProbes>,
    /// By mutant, where the arguments start of the innermost macro that may leave its edit unrun.
    pub(crate) enclosing_arguments: BTreeMap<usize, usize>,
    /// By mutant, for those among a macro's arguments.
    pub(crate) argument_marks: BTreeMap<usize, ArgumentMark>,
    pub(crate) locations: Locations,
    /// For each owner its mutants, or `None` where it is left as it is.
    pub(crate) owned: Vec<Option<Vec<usize>>>,
    /// Nodes whose probe does not compile.
    pub(crate) unprobed: BTreeSet<usize>,
    /// The owners, and the edits of constants, that an error has changed.
    pub(crate) blamed: BTreeSet<Span>,
    pub(crate) families: Vec<Family>,
    /// The mutants in those whose variants an error has taken back.
    pub(crate) unvaried: BTreeSet<usize>,
    /// Those of them whose variants took a loop round too often.
    pub(crate) long_loops: BTreeSet<usize>,
    /// The places in this file that name a member of any file's family.
    pub(crate) uses: Vec<Use>,
}

impl<'a> FilePlan<'a> {
    pub(crate) fn new(
        file: File<'a>,
        macros: &ExportingMacros,
        quoting: &QuotingMacros,
        locations: Locations,
    ) -> Self {
        let parsed = redden_syntax::parse(file.text, file.edition);
        let tree = parsed
            .as_ref()
            .map(|parsed| Tree::of(parsed, file.edition, macros))
            .unwrap_or_default();
        let obstacle = if parsed.is_ok() { Obstacle::OutsideFunction } else { Obstacle::Unparsed };
        let states = vec![State::Plain(obstacle); file.mutants.len()];
        let is_product = |span| !file.outline.is_test_only(span);
        let owned = tree.owners.iter().map(|owner| is_product(owner.span).then(Vec::new)).collect();
        let mut plan = Self {
            file,
            tree,
            states,
            locations,
            owned,
            sites: BTreeMap::new(),
            cause_probes: BTreeMap::new(),
            enclosing_arguments: BTreeMap::new(),
            argument_marks: BTreeMap::new(),
            unprobed: BTreeSet::new(),
            blamed: BTreeSet::new(),
            families: Vec::new(),
            unvaried: BTreeSet::new(),
            long_loops: BTreeSet::new(),
            uses: Vec::new(),
        };
        let mut copied = vec![0; plan.owned.len()];
        let mut arguments = BTreeMap::new();
        for mutant in 0..plan.states.len() {
            plan.place(mutant, quoting, &mut copied, &mut arguments);
        }
        plan
    }

    pub(crate) fn edit(&self, mutant: usize) -> Edit<'a> {
        Edit { text: self.file.text, edition: self.file.edition, mutant: self.file.mutants[mutant] }
    }

    /// `arguments` has those of the macros in each node that has held an edit so far.
    fn place(
        &mut self,
        mutant: usize,
        quoting: &QuotingMacros,
        copied: &mut [usize],
        arguments: &mut BTreeMap<usize, Vec<Span>>,
    ) {
        let edit = self.edit(mutant);
        let holder = self.tree.holder(edit.mutant.span);
        let Some((holder, owner)) = holder.and_then(|it| Some((it, self.tree.nodes[it].owner?)))
        else {
            if let Some(constant) = self.tree.constant(edit.mutant.span)
                && !self.locations.are_moved_by(&edit)
            {
                self.states[mutant] = State::ConstCompared(constant);
            }
            return;
        };
        let (state, site) = self.first_place(mutant, holder, owner);
        copied[owner] += match state {
            State::Switched { host } => self.tree.nodes[host].span.range().len(),
            State::Twin => {
                self.tree.owners[owner].span.range().len() - edit.mutant.span.range().len()
            }
            _ => 0,
        };
        self.sites.insert(mutant, site);
        let Span { start, end } = edit.mutant.span;
        let find = || arguments_in(edit.text, self.tree.nodes[holder].span);
        let in_holder = arguments.entry(holder).or_insert_with(find);
        let innermost = in_holder.iter().rfind(|it| it.start < start && end < it.end);
        self.enclosing_arguments.extend(innermost.map(|it| (mutant, it.start)));
        // A probe moves the rest of its line.
        if !site.infection.needs_probe() && !self.locations.has_columns {
            let probes = CauseProbes::of(&edit, &self.tree, holder, &self.tree.owners[owner]);
            self.cause_probes.extend(probes.map(|it| (mutant, it)));
            if !self.tree.owners[owner].may_be_const {
                let mark = ArgumentMark::of(&edit, &self.tree, holder, quoting);
                self.argument_marks.extend(mark.map(|it| (mutant, it)));
            }
        }
        self.states[mutant] =
            if copied[owner] > COPY_LIMIT { State::Plain(Obstacle::TooLarge) } else { state };
        self.owned[owner].get_or_insert_default().push(mutant);
    }

    /// For a mutant whose switch does not compile, so that its edit may well change a type.
    pub(crate) fn move_to_twin(&mut self, owner: usize, mutant: usize) {
        self.states[mutant] = self.twin(owner, mutant);
        if let Some(site) = self.sites.get_mut(&mutant) {
            site.infection = Infection::Unmeasured;
            site.is_only_effect = false;
        }
    }

    /// Hands over the twins of a function that returns `impl Trait`. False if it has none.
    pub(crate) fn drop_opaque_twins(&mut self, owner: usize) -> bool {
        if self.tree.owners[owner].opaque().is_none() {
            return false;
        }
        let mut has_dropped = false;
        for &mutant in self.owned[owner].iter().flatten() {
            if self.states[mutant] == State::Twin {
                self.states[mutant] = State::Plain(Obstacle::OpaqueType);
                has_dropped = true;
            }
        }
        has_dropped
    }

    /// Takes an owner's cause probes out. False if it has none left.
    pub(crate) fn drop_cause_probes(&mut self, owner: usize) -> bool {
        let before = self.unprobed.len();
        let found = self.owned[owner].iter().flatten().filter_map(|it| self.cause_probes.get(it));
        self.unprobed.extend(found.flat_map(|it| &it.probes).map(|&(node, ..)| node));
        let marks = self.owned[owner].iter().flatten().filter_map(|it| self.argument_marks.get(it));
        self.unprobed.extend(marks.map(|mark| mark.call));
        self.unprobed.len() > before
    }

    /// Leaves an owner as it is. False if it already was.
    pub(crate) fn give_up(&mut self, owner: usize, obstacle: Obstacle) -> bool {
        let Some(mutants) = self.owned[owner].take() else { return false };
        for mutant in mutants {
            if self.states[mutant].is_woven() {
                self.states[mutant] = State::Plain(obstacle);
            }
        }
        true
    }
}

impl State {
    pub(crate) fn is_woven(&self) -> bool {
        matches!(self, Self::Switched { .. } | Self::Twin)
    }
}
