//! What a case has reached, and whether any case before it has done as much.

use redden_runtime::driven;
use redden_runtime::layout::{CHARACTER, EQUAL, GREATER, INTEGER, LESS, SEEN};

use crate::Term;
use crate::random::Random;

#[derive(Default)]
pub(crate) struct Trace(Vec<Hit>);

#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub(crate) slot: u32,
    count: u8,
    pub(crate) marks: u16,
    /// At a comparison of integers or characters, the two that came nearest.
    pub(crate) operands: Option<(i128, i128)>,
}

impl Trace {
    /// Moves the last case's records here from the map.
    pub(crate) fn take(&mut self) {
        const STRIDE: usize = 32;
        self.0.clear();
        // SAFETY: no woven code is running.
        let Some(records) = (unsafe { driven::records() }) else { return };
        for (index, chunk) in records.hits.chunks_mut(STRIDE).enumerate() {
            if *chunk == [0; STRIDE] {
                continue;
            }
            for (slot, count) in (index * STRIDE..).zip(chunk).filter(|(_, count)| **count > 0) {
                let marks = std::mem::take(&mut records.marks[slot]);
                let closest = records.closest[slot];
                let is_compared = marks & SEEN == 0 && marks & (LESS | EQUAL | GREATER) != 0;
                let operands = (is_compared && matches!(closest.kind, INTEGER | CHARACTER))
                    .then_some((closest.left, closest.right));
                self.0.push(Hit {
                    slot: slot as u32,
                    count: std::mem::take(count),
                    marks,
                    operands,
                });
            }
        }
    }

    pub(crate) fn at(&self, slot: u32) -> Option<Hit> {
        self.0.binary_search_by_key(&slot, |hit| hit.slot).ok().map(|at| self.0[at])
    }

    /// The operands of comparisons that were never equal.
    pub(crate) fn near_misses(&self) -> Vec<(i128, i128)> {
        self.0.iter().filter_map(|hit| hit.operands).filter(|(left, right)| left != right).collect()
    }

    /// It differs where a mutant has taken another way through the code, or met other values.
    pub(crate) fn digest(&self, but: u32) -> u64 {
        let others = self.0.iter().filter(|hit| hit.slot != but);
        others.fold(0, |digest: u64, hit| {
            let (left, right) = hit.operands.unwrap_or_default();
            let parts = [hit.slot.into(), hit.count.into(), left as u64, right as u64];
            parts.iter().fold(digest, |it, part| (it ^ part).wrapping_mul(0x100_0000_01b3))
        })
    }
}

/// A case that is kept, to be varied.
pub(crate) struct Kept {
    pub(crate) case: Term,
    /// The operands that came near each other when it ran.
    pub(crate) misses: Vec<(i128, i128)>,
    pub(crate) steps: u64,
}

impl Kept {
    /// The quicker and smaller of two, as a rule, so that a few large cases do not take all the work.
    pub(crate) fn pick<'k>(all: &'k [Self], random: &mut Random) -> Option<&'k Self> {
        let one = random.pick(all)?;
        let other = random.pick(all)?;
        let weight = |it: &Self| it.steps + 10 * it.case.size() as u64;
        Some(if 2 * weight(one) > 3 * weight(other) { other } else { one })
    }
}

#[derive(Clone, Copy)]
struct Best {
    /// A bit for each order of magnitude of the hits in one case.
    counts: u8,
    marks: u16,
    /// The binary digits of the least distance between a comparison's operands.
    distance: u32,
    /// Of the cheapest case that was kept.
    cost: u32,
}

#[derive(Default)]
pub(crate) struct Coverage(Vec<Best>);

impl Coverage {
    /// Whether the trace has anything new, or reaches a site with a much simpler case.
    pub(crate) fn add(&mut self, trace: &Trace, cost: u32) -> bool {
        let mut is_new = false;
        for hit in &trace.0 {
            let slot = hit.slot as usize;
            if self.0.len() <= slot {
                self.0.resize(slot + 1, Best { counts: 0, marks: 0, distance: 129, cost: 1 << 24 });
            }
            let best = &mut self.0[slot];
            let counts =
                1 << if hit.count < 4 { hit.count - 1 } else { hit.count.ilog2().min(6) as u8 + 1 };
            let distance = hit.operands.map_or(129, |(a, b)| 128 - a.abs_diff(b).leading_zeros());
            let is_simpler = 3 * cost < 2 * best.cost;
            is_new |= counts & !best.counts != 0
                || hit.marks & !best.marks != 0
                || distance < best.distance
                || is_simpler;
            *best = Best {
                counts: best.counts | counts,
                marks: best.marks | hit.marks,
                distance: best.distance.min(distance),
                cost: if is_simpler { cost } else { best.cost },
            };
        }
        is_new
    }
}
