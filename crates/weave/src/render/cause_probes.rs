//! Writes the probes that tell why a mutant survives.

use std::collections::BTreeMap;

use super::sites::OperatorProbes;
use super::{CAUSE_LEVEL, LEVELS, Label, Region, Renderer};
use crate::CauseRule;
use crate::cause_probes::Probe;
use crate::shape::Position;
use crate::splice::At;
use crate::tree::Kind;

impl Renderer<'_> {
    /// Mutants share a probe where they can. Those of comparisons are added to `operators`.
    pub(super) fn cause_probes(&mut self, mutants: &[usize], operators: &mut OperatorProbes) {
        let plan = self.plan;
        let mut slots = BTreeMap::new();
        for mutant in mutants.iter().filter(|&&mutant| plan.states[mutant].is_woven()) {
            let Some(found) = plan.cause_probes.get(mutant) else { continue };
            if found.probes.iter().any(|(node, ..)| plan.unprobed.contains(node)) {
                continue;
            }
            let mut rule = CauseRule { readings: [None; 2], if_silent: found.if_silent };
            for (at, &(node, ref probe, reading)) in found.probes.iter().enumerate() {
                let slot = match probe {
                    &Probe::Comparison(sign) => {
                        operators.entry(node).or_insert_with(|| (self.new_slot(), sign, false)).0
                    }
                    _ => *slots.entry((node, probe)).or_insert_with(|| self.new_slot()),
                };
                rule.readings[at] = Some((slot, reading));
            }
            if let Some(switch) = self.woven.switches.get(mutant) {
                self.woven.cause_rules.insert(switch.slot, rule);
            }
        }
        let mut around = Vec::new();
        for (&(node, probe), &slot) in &slots {
            around.push((node, self.open_cause_probe(node, probe, slot)));
        }
        // Two probes of one node must close in the other order.
        for (index, close) in around.into_iter().rev() {
            let node = &plan.tree.nodes[index];
            let at = At::end(node.span.end, node.depth * LEVELS + CAUSE_LEVEL);
            if let Some(close) = close {
                self.splicer.insert_labelled(at, close, Label::Close(Region::CauseProbe(index)));
            }
        }
    }

    fn new_slot(&mut self) -> u32 {
        self.next_slot += 1;
        self.next_slot - 1
    }

    /// Gives what is still to be put after the node.
    fn open_cause_probe(&mut self, index: usize, probe: &Probe, slot: u32) -> Option<String> {
        let node = &self.plan.tree.nodes[index];
        let runtime = self.runtime.clone();
        let region = Region::CauseProbe(index);
        let (open, close) = match probe {
            Probe::Truth => (format!("{runtime}::truth({slot},"), ")".into()),
            Probe::Failure => (format!("{runtime}::failure({slot},"), ")".into()),
            Probe::DiffersFrom(other) => {
                (format!("{runtime}::differs({slot},"), format!(",{other})"))
            }
            Probe::FindsText { text, needle, places: [one, other] } => {
                let call = format!("{runtime}::finds_text({slot},{text},{needle:?},{one},{other})");
                (format!("{runtime}::after({call},"), ")".into())
            }
            Probe::Changes { place, value, is_variant } => {
                let call = match is_variant {
                    Some(it) => format!("changes_to_constant({slot},{place},&{value},{it})"),
                    None => format!("changes({slot},{place},&{value})"),
                };
                (format!("{{{runtime}::{call};"), "}".into())
            }
            // In no block, which would hide what a macro of the user's declares.
            Probe::LeftEarly => {
                (format!("let __s={runtime}::Statement({slot});"), "__s.finish();".into())
            }
            &Probe::SecondTurn(body) => {
                let turn = format!("{runtime}::truth({slot},__t);__t=true;");
                self.splicer.insert(At::start(body, 0), turn);
                match node.kind {
                    Kind::Expression(_, Position::Statement) => {
                        ("{let mut __t=false;".into(), "}".into())
                    }
                    _ => ("({let mut __t=false;".into(), "})".into()),
                }
            }
            &Probe::Entered(block) => {
                let call = format!("{runtime}::truth({slot},true);");
                self.insert_region(At::start(block, 0), call, region);
                return None;
            }
            Probe::Matches(pattern) => {
                let arm = format!("{pattern} if {runtime}::matched({slot})=>loop{{}},");
                self.insert_region(At::start(node.span.start, node.depth * LEVELS), arm, region);
                return None;
            }
            Probe::Comparison(_) => return None,
        };
        let at = At::start(node.span.start, node.depth * LEVELS + CAUSE_LEVEL);
        self.splicer.insert_labelled(at, open, Label::Open(region));
        Some(close)
    }

    fn insert_region(&mut self, at: At, text: String, region: Region) {
        self.splicer.insert_labelled(at, text, Label::Open(region));
        self.splicer.insert_labelled(at, "", Label::Close(region));
    }
}
