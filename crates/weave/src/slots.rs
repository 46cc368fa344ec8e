//! Which slots each owner has. They outlast an edit of any other, whose woven text then stays the
//! same, so that rustc can keep its code and the runner what it has measured there.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use redden_model::MutantId;
use serde::{Deserialize, Serialize};

use crate::Weave;
use crate::file_plan::FilePlan;
use crate::render::{Region, VariantPart};

/// The slots of a weave, by the names of their blocks.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slots(BTreeMap<String, Range<u32>>);

/// The slots of one owner, or of all the families of one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Block {
    name: String,
    pub(crate) slots: Range<u32>,
}

/// One file's blocks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Blocks {
    pub(crate) owners: Vec<Block>,
    pub(crate) families: Block,
}

/// The woven code, less the tests. A run's hits and marks come of this alone.
#[derive(Default)]
pub struct CodeBySlot<'w> {
    /// Each function that records its entry: its slots, its name and its woven text.
    pub functions: Vec<(Range<u32>, [&'w str; 2])>,
    /// The code that a test can run and leave no trace, and that would leave one if woven otherwise.
    pub shared: Vec<&'w str>,
}

impl Blocks {
    /// Each starts at 0, and has room for its mutants wherever errors may move them.
    fn needed_by(plan: &FilePlan<'_>) -> Self {
        let path = plan.file.path;
        let mut namesakes = HashMap::<&str, usize>::new();
        let mut owners = Vec::new();
        for (owner, mutants) in plan.tree.owners.iter().zip(&plan.owned) {
            let head_end = owner.function.map_or(owner.span.start, |it| it.body.start);
            let head = &plan.file.text[owner.span.start..head_end];
            let ordinal = namesakes.entry(head).or_default();
            *ordinal += 1;
            let needed = mutants.as_ref().map_or(0, |mutants| {
                let cause_probes = mutants.iter().filter_map(|it| plan.cause_probes.get(it));
                let cause_probes: usize = cause_probes.map(|it| it.probes.len()).sum();
                let marks = mutants.iter().filter(|it| plan.argument_marks.contains_key(it));
                // One is for the entry. Each mutant may need a second, to mark its site.
                1 + 2 * mutants.len() + cause_probes + marks.count()
            });
            // The names are stored, so they hold no source text.
            let name =
                MutantId::from_parts([path.as_str(), &ordinal.to_string(), head]).to_string();
            owners.push(Block { name, slots: 0..needed as u32 });
        }
        let needed: usize = plan.families.iter().map(|family| 1 + family.mutants.len()).sum();
        Self { owners, families: Block { name: path.to_string(), slots: 0..needed as u32 } }
    }

    fn all(&self) -> impl Iterator<Item = &Block> {
        self.owners.iter().chain([&self.families]).filter(|block| !block.slots.is_empty())
    }
}

/// Moves each block to its earlier slots if it fits there, and the others into the gaps that are left.
fn place(blocks: Vec<&mut Block>, earlier: &Slots) {
    // By its start, the end of each range that is taken.
    let mut taken = BTreeMap::new();
    let mut homeless = Vec::new();
    for block in blocks.into_iter().filter(|block| !block.slots.is_empty()) {
        // Two blocks that shared a slot would turn on each other's mutants, so the record is not trusted.
        let is_free = |slots: &Range<u32>| {
            taken.range(..slots.end).next_back().is_none_or(|(_, &end)| end <= slots.start)
        };
        match earlier.0.get(&block.name) {
            Some(slots) if slots.len() >= block.slots.len() && is_free(slots) => {
                taken.insert(slots.start, slots.end);
                block.slots = slots.clone();
            }
            _ => homeless.push(block),
        }
    }
    let mut gaps = Vec::new();
    let mut last_end = 0;
    for (start, end) in taken {
        if last_end < start {
            gaps.push(last_end..start);
        }
        last_end = end;
    }
    gaps.push(last_end..u32::MAX);
    for block in homeless {
        let needed = block.slots.end;
        let gap = gaps.iter_mut().find(|gap| gap.end - gap.start >= needed);
        let gap = gap.expect("the last gap has no end");
        block.slots = gap.start..gap.start + needed;
        gap.start += needed;
    }
}

impl Weave<'_> {
    /// Numbers them from 0. The families come last, so that to add those moves no owner.
    pub(crate) fn number_slots(&mut self) {
        self.number_slots_after(&Slots::default());
    }

    fn number_slots_after(&mut self, earlier: &Slots) {
        self.blocks = self.plans.iter().map(Blocks::needed_by).collect();
        let mut owners = Vec::new();
        let mut families = Vec::new();
        for blocks in &mut self.blocks {
            owners.extend(&mut blocks.owners);
            families.push(&mut blocks.families);
        }
        owners.append(&mut families);
        place(owners, earlier);
        self.files_by_slot.clear();
        for (file, blocks) in self.blocks.iter().enumerate() {
            self.files_by_slot.extend(blocks.all().map(|block| (block.slots.start, file)));
        }
    }

    /// Gives each owner the slots that it had in an earlier weave. Call it before anything is blamed.
    pub fn keep_slots(&mut self, earlier: &Slots) {
        let before = std::mem::take(&mut self.blocks);
        self.number_slots_after(earlier);
        let moved = (0..before.len()).filter(|&file| before[file] != self.blocks[file]);
        self.render(&BTreeSet::from_iter(moved));
    }

    /// What a later weave can keep.
    pub fn lasting_slots(&self) -> Slots {
        let blocks = self.blocks.iter().flat_map(Blocks::all);
        Slots(blocks.map(|block| (block.name.clone(), block.slots.clone())).collect())
    }

    pub fn slots(&self) -> u32 {
        let ends = self.blocks.iter().flat_map(Blocks::all).map(|block| block.slots.end);
        ends.max().unwrap_or(0)
    }

    pub fn code_by_slot(&self) -> CodeBySlot<'_> {
        let mut code = CodeBySlot::default();
        for ((plan, woven), blocks) in self.plans.iter().zip(&self.woven).zip(&self.blocks) {
            let texts = woven.regions.iter().map(|&(span, it)| (it, &woven.text[span.range()]));
            let texts = BTreeMap::from_iter(texts.filter(|it| matches!(it.0, Region::Owner(_))));
            for (index, (owner, block)) in plan.tree.owners.iter().zip(&blocks.owners).enumerate() {
                match texts.get(&Region::Owner(index)) {
                    Some(text) if owner.function.is_some() => {
                        code.functions.push((block.slots.clone(), [&block.name, text]));
                    }
                    Some(text) => code.shared.extend([&*block.name, text]),
                    None if plan.file.outline.is_test_only(owner.span) => {}
                    None => code.shared.push(&block.name),
                }
            }
            for &(span, _, part) in &woven.variant_parts {
                // These hold no slot, and come and go with the edit of a body or a test.
                if !matches!(part, VariantPart::Read | VariantPart::Import) {
                    code.shared.push(&woven.text[span.range()]);
                }
            }
        }
        code
    }
}
