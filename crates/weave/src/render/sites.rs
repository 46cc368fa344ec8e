//! Writes the marks and probes that tell whether a test reaches and infects each site.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::Span;

use super::{LEVELS, Label, Region, Renderer};
use crate::argument_marks::ArgumentMark;
use crate::file_plan::{Site, State};
use crate::infection::operator_index;
use crate::shape::Position;
use crate::splice::At;
use crate::tree::Kind;

/// By node: the slot, the operator, and whether a switch stands right round it.
pub(super) type OperatorProbes = BTreeMap<usize, (u32, Span, bool)>;

impl Renderer<'_> {
    /// Gives each mutant's site a slot, and a probe if it has use for one. `recorded` holds the
    /// nodes that have a slot already.
    pub(super) fn sites(&mut self, mutants: &[usize], mut recorded: BTreeMap<usize, u32>) {
        let plan = self.plan;
        let mut probes = OperatorProbes::new();
        for &mutant in mutants.iter().filter(|&&mutant| plan.states[mutant].is_woven()) {
            let Site { node, infection, is_only_effect } = plan.sites[&mutant];
            let Some(slot) = recorded.get(&node).copied().or_else(|| self.mark(node)) else {
                continue;
            };
            recorded.insert(node, slot);
            let Some(switch) = self.woven.switches.get_mut(&mutant) else { continue };
            if !is_only_effect {
                self.woven.own_sites.insert(switch.slot, slot);
                continue;
            }
            switch.site = slot;
            if !infection.needs_probe() {
                switch.infection = infection;
            } else if !plan.unprobed.contains(&node) {
                switch.infection = infection;
                let is_host = plan.states[mutant] == State::Switched { host: node };
                probes.entry(node).or_insert((slot, plan.file.mutants[mutant].span, is_host));
            }
        }
        self.cause_probes(mutants, &mut probes);
        self.argument_marks(mutants);
        for (node, (slot, operator, is_host)) in probes {
            self.probe(node, slot, operator, !is_host);
        }
    }

    /// Records whether each edit among a macro's arguments runs. Any error in a call takes back all
    /// its marks, since a macro can blame any of its tokens.
    fn argument_marks(&mut self, mutants: &[usize]) {
        let plan = self.plan;
        let mut slots = BTreeMap::new();
        for mutant in mutants.iter().filter(|&&mutant| plan.states[mutant].is_woven()) {
            let mark =
                plan.argument_marks.get(mutant).filter(|it| !plan.unprobed.contains(&it.call));
            let Some(&switch) = self.woven.switches.get(mutant) else { continue };
            // A mark outside the innermost call can show only that the edit has not run.
            if let Some(&arguments) = plan.enclosing_arguments.get(mutant)
                && mark.is_none_or(|it| it.code.start < arguments)
            {
                self.woven.unmeasured_reach.insert(switch.slot);
            }
            let Some(&mark) = mark else { continue };
            let slot = *slots.entry(mark).or_insert_with(|| self.mark_argument(mark));
            self.woven.own_sites.insert(switch.slot, slot);
        }
        for call in BTreeSet::from_iter(slots.keys().map(|mark| mark.call)) {
            let node = &plan.tree.nodes[call];
            let region = Region::CauseProbe(call);
            let depth = (node.depth + 1) * LEVELS;
            self.splicer.insert_labelled(
                At::start(node.span.start, depth),
                "",
                Label::Open(region),
            );
            self.splicer.insert_labelled(At::end(node.span.end, depth), "", Label::Close(region));
        }
    }

    fn mark_argument(&mut self, mark: ArgumentMark) -> u32 {
        let (slot, call) = self.allot("at", &[]);
        let depth = (self.plan.tree.nodes[mark.call].depth + 1) * LEVELS + 1;
        if mark.is_statement {
            self.splicer.insert(At::start(mark.code.start, depth), format!("{call};"));
        } else {
            // Unlike a block, a tuple lets the value's temporaries live as long as they did.
            self.splicer.insert(At::start(mark.code.start, depth + 1), format!("({call},"));
            self.splicer.insert(At::end(mark.code.end, depth + 1), ").1");
        }
        slot
    }

    /// Records that `site` runs, at the nearest place before it where that changes nothing.
    fn mark(&mut self, site: usize) -> Option<u32> {
        let tree = &self.plan.tree;
        let text = self.plan.file.text;
        let (node, open, close) = tree.ancestors(site).find_map(|index| {
            let node = &tree.nodes[index];
            let parent = node.parent.map(|parent| tree.nodes[parent].kind);
            let can_wrap = node.ends_temporaries
                && !matches!(parent, Some(Kind::FixedStatement | Kind::Statement))
                && !text[node.span.range()].starts_with('#');
            match node.kind {
                Kind::FixedStatement | Kind::Statement => Some((node, "", "")),
                Kind::Expression(shape, _) if !can_wrap || shape.binds_names => None,
                Kind::Expression(_, Position::Block | Position::Statement) => {
                    Some((node, "{", "}"))
                }
                Kind::Expression(..) => Some((node, "({", "})")),
                Kind::Arm(_) | Kind::Closed => None,
            }
        })?;
        let (slot, call) = self.allot("at", &[]);
        let depth = node.depth * LEVELS + 2;
        self.splicer.insert(At::start(node.span.start, depth), format!("{open}{call};"));
        self.splicer.insert(At::end(node.span.end, depth), close);
        Some(slot)
    }

    fn probe(&mut self, index: usize, site: u32, operator: Span, needs_parentheses: bool) {
        let (open, close) = if needs_parentheses { ("(", ")") } else { ("", "") };
        let node = &self.plan.tree.nodes[index];
        let runtime = &self.runtime;
        let sign = &self.plan.file.text[operator.range()];
        // Comparisons borrow their operands, and arithmetic takes them.
        let (borrow, body) = match operator_index(sign) {
            Some(number) => {
                ("", format!("{runtime}::arithmetic({site},{number},&__l,&__r);__l {sign} __r"))
            }
            None => ("&", format!("{runtime}::compare({site},__l,__r);*__l {sign} *__r")),
        };
        let region = Region::Probe(index);
        let depth = node.depth * LEVELS + 4;
        let start = At::start(node.span.start, depth);
        let end = At::end(node.span.end, depth);
        self.splicer.insert_labelled(start, format!("{open}match({borrow}("), Label::Open(region));
        self.splicer.replace(operator, format!("),{borrow}("));
        self.splicer.insert_labelled(
            end,
            format!(")){{(__l,__r)=>{{{body}}}}}{close}"),
            Label::Close(region),
        );
    }
}
