//! Writes the marks and probes that tell whether a test reaches and infects each site.

use std::collections::BTreeMap;

use redden_model::Span;

use super::{LEVELS, Label, Region, Renderer};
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
        let (plan, mut probes) = (self.plan, OperatorProbes::new());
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
        for (node, (slot, operator, is_host)) in probes {
            self.probe(node, slot, operator, !is_host);
        }
    }

    /// Records that `site` runs, at the nearest place before it where that changes nothing.
    fn mark(&mut self, site: usize) -> Option<u32> {
        let (tree, text) = (&self.plan.tree, self.plan.file.text);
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
        let (runtime, sign) = (&self.runtime, &self.plan.file.text[operator.range()]);
        // Comparisons borrow their operands, and arithmetic takes them.
        let (borrow, body) = match operator_index(sign) {
            Some(number) => {
                ("", format!("{runtime}::arithmetic({site},{number},&__l,&__r);__l {sign} __r"))
            }
            None => ("&", format!("{runtime}::compare({site},__l,__r);*__l {sign} *__r")),
        };
        let (region, depth) = (Region::Probe(index), node.depth * LEVELS + 4);
        let (start, end) = (At::start(node.span.start, depth), At::end(node.span.end, depth));
        self.splicer.insert_labelled(start, format!("{open}match({borrow}("), Label::Open(region));
        self.splicer.replace(operator, format!("),{borrow}("));
        self.splicer.insert_labelled(
            end,
            format!(")){{(__l,__r)=>{{{body}}}}}{close}"),
            Label::Close(region),
        );
    }
}
