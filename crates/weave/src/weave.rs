//! All the woven files of a project.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use camino::Utf8Path;
use redden_model::{Lines, Mutant, MutantId, Span, Verdict};
use redden_syntax::in_parallel;

use crate::file_plan::{FilePlan, State};
use crate::render::{EditedCode, Woven, render};
use crate::slots::Blocks;
use crate::survey::Survey;
use crate::{CauseRule, File, Obstacle, Switch};

pub struct Weave<'a> {
    /// Sorted by path.
    pub(crate) plans: Vec<FilePlan<'a>>,
    pub(crate) woven: Vec<Woven>,
    /// For each file.
    pub(crate) blocks: Vec<Blocks>,
    /// By its first slot, the file of each block.
    pub(crate) files_by_slot: BTreeMap<u32, usize>,
    /// Some error pointed at nothing woven, so what was taken back for it may have been in vain.
    pub(crate) has_guessed: bool,
}

/// What has become of a mutant so far.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Placement {
    Switch(Switch),
    /// The compiler refuses it.
    Killed(Verdict),
    /// It edits a constant, which has the same value as before in every compilation.
    SameValue,
    Plain(Obstacle),
}

impl<'a> Weave<'a> {
    /// `tests` are the texts of the files that hold only tests, which may read lines and columns.
    pub fn new(mut files: Vec<File<'a>>, tests: &[&str]) -> Self {
        files.sort_by_key(|file| file.path);
        let Survey { exporting_macros, quoting_macros, locations } = Survey::of(&files, tests);
        let located = Vec::from_iter(files.iter().zip(locations));
        let plans = in_parallel(&located, |(file, locations)| {
            FilePlan::new((*file).clone(), &exporting_macros, &quoting_macros, locations.clone())
        });
        let woven = plans.iter().map(|_| Woven::default()).collect();
        let mut weave = Self {
            plans,
            woven,
            blocks: Vec::new(),
            files_by_slot: BTreeMap::new(),
            has_guessed: false,
        };
        weave.number_slots();
        weave.render(&(0..files.len()).collect());
        weave
    }

    /// The mutants that have a mark among a macro's arguments, which another crate's macro may quote.
    pub fn marked_arguments(&self) -> Vec<(&'a MutantId, Switch)> {
        let mut marked = Vec::new();
        for (plan, woven) in self.plans.iter().zip(&self.woven) {
            for mutant in plan.argument_marks.keys() {
                let id = &plan.file.mutants[*mutant].id;
                marked.extend(woven.switches.get(mutant).map(|&switch| (id, switch)));
            }
        }
        marked
    }

    pub fn drop_argument_marks(&mut self, mutants: &HashSet<&MutantId>) {
        let mut changed = BTreeSet::new();
        for (file, plan) in self.plans.iter_mut().enumerate() {
            let before = plan.argument_marks.len();
            plan.argument_marks.retain(|&it, _| !mutants.contains(&plan.file.mutants[it].id));
            if plan.argument_marks.len() < before {
                changed.insert(file);
            }
        }
        self.render(&changed);
    }

    pub(crate) fn render(&mut self, files: &BTreeSet<usize>) {
        let files = Vec::from_iter(files.iter().copied());
        let rendered =
            in_parallel(&files, |&file| render(&self.plans[file], file, &self.blocks[file]));
        for (file, woven) in files.into_iter().zip(rendered) {
            self.woven[file] = woven;
        }
    }

    pub(crate) fn file_index(&self, path: &Utf8Path) -> Option<usize> {
        self.plans.binary_search_by_key(&path, |plan| plan.file.path).ok()
    }

    /// Each file's woven text.
    pub fn texts(&self) -> impl Iterator<Item = (&'a Utf8Path, &str)> {
        self.plans
            .iter()
            .zip(&self.woven)
            .map(|(plan, woven)| (plan.file.path, woven.text.as_str()))
    }

    pub fn placements(&self) -> impl Iterator<Item = (&'a Mutant, Placement)> {
        self.plans.iter().zip(&self.woven).flat_map(|(plan, woven)| {
            plan.states.iter().enumerate().map(|(mutant, state)| {
                let placement = match state {
                    State::Switched { .. } | State::Twin => {
                        Placement::Switch(woven.switches[&mutant])
                    }
                    State::ConstCompared(_) => Placement::SameValue,
                    State::Killed(verdict) => Placement::Killed(verdict.clone()),
                    State::Plain(_) if plan.has_proved_variant(mutant) => {
                        Placement::Switch(woven.switches[&mutant])
                    }
                    State::Plain(obstacle) => Placement::Plain(*obstacle),
                };
                (plan.file.mutants[mutant], placement)
            })
        })
    }

    /// The slot that records whether a test ran the edited code itself.
    ///
    /// It differs from [`Switch::site`] for an edit that may change a type or a capture. A test can
    /// notice that without reaching the edit, so `site` then records a wider piece of code.
    pub fn own_site(&self, switch: Switch) -> u32 {
        let own = self.woven_with(switch).and_then(|woven| woven.own_sites.get(&switch.slot));
        own.copied().unwrap_or(switch.site)
    }

    /// False if the tests that reach the mutant's site are only known to run a macro's call round it.
    pub fn measures_reach(&self, switch: Switch) -> bool {
        self.woven_with(switch).is_none_or(|woven| !woven.unmeasured_reach.contains(&switch.slot))
    }

    /// How to tell why the mutant survives, where [`Switch::infection`] does not.
    pub fn cause_rule(&self, switch: Switch) -> Option<CauseRule> {
        self.woven_with(switch)?.cause_rules.get(&switch.slot).copied()
    }

    fn woven_with(&self, switch: Switch) -> Option<&Woven> {
        let (_, &file) = self.files_by_slot.range(..=switch.slot).next_back()?;
        self.woven.get(file)
    }

    /// The edits of constants to which the compiler has given another value than the original's.
    pub fn changed_constants(&self) -> impl Iterator<Item = &'a Mutant> {
        let plans = if self.has_guessed { &[] } else { &self.plans[..] };
        plans.iter().flat_map(|plan| {
            let differs = |&mutant: &usize| {
                let edit = plan.edit(mutant);
                plan.states[mutant] == State::Plain(Obstacle::OutsideFunction)
                    && plan.tree.constant(edit.mutant.span).is_some()
                    && !plan.locations.are_moved_by(&edit)
            };
            (0..plan.states.len()).filter(differs).map(|mutant| plan.file.mutants[mutant])
        })
    }

    /// The file, body and slot of each function that records being entered.
    pub fn entries(&self) -> impl Iterator<Item = (&'a Utf8Path, Span, u32)> {
        let plans = self.plans.iter().zip(&self.woven);
        plans.flat_map(|(plan, woven)| {
            woven.entries.iter().map(|&(body, slot)| (plan.file.path, body, slot))
        })
    }

    /// The offset of a line and column in a file's woven text.
    pub fn offset(&self, path: &Utf8Path, line: usize, column: usize) -> Option<usize> {
        Lines::new(&self.woven[self.file_index(path)?].text).offset(line, column)
    }

    /// The line of the original that a place in a woven text stands for.
    pub fn original_line(&self, path: &Utf8Path, line: usize, column: usize) -> usize {
        let moved = || {
            let offset = self.offset(path, line, column)?;
            let woven = &self.woven[self.file_index(path)?];
            if let Some((span, copy)) = woven.copy_at(offset) {
                return Some(
                    copy.line + copy.breaks.partition_point(|&start| start <= offset - span.start),
                );
            }
            // A probe applies its operator after the operands, and the original starts before them.
            woven.text[offset..].trim_start_matches('*').strip_prefix("__l ")?;
            let (probe, _) =
                woven.regions.iter().find(|(span, _)| span.range().contains(&offset))?;
            Some(line - woven.text[probe.start..offset].matches('\n').count())
        };
        moved().unwrap_or(line)
    }
}

impl Woven {
    pub(crate) fn copy_at(&self, offset: usize) -> Option<&(Span, EditedCode)> {
        let after = self.copies.partition_point(|(span, _)| span.end <= offset);
        self.copies.get(after).filter(|(span, _)| span.start <= offset)
    }
}
