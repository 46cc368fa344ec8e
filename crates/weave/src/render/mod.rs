//! Writes a file's switches, twins, probes and marks into its text, moving no line.

mod cause_probes;
mod enums;
mod sites;
mod variants;

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Lines, Span};
use redden_syntax::Edition;

pub(crate) use self::variants::VariantPart;
use crate::constant::Constant;
use crate::file_plan::{FilePlan, Site, State};
use crate::flatten::flatten;
use crate::host::EditedArm;
use crate::shape::Position;
use crate::slots::Blocks;
use crate::splice::{At, Splicer};
use crate::tree::{Arm, Function, Kind};
use crate::variants::FamilyId;
use crate::{CauseRule, Infection, RUNTIME_CRATE};

/// How a woven mutant is turned on and observed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Switch {
    /// The value of `active` that turns it on.
    pub slot: u32,
    /// The slot that records its site's hits and marks.
    pub site: u32,
    pub infection: Infection,
}

/// A file's woven text, and what lies where in it.
#[derive(Default)]
pub(crate) struct Woven {
    pub(crate) text: String,
    pub(crate) switches: BTreeMap<usize, Switch>,
    /// By a switch's slot, the slot that marks its edited code, if that is not its site.
    pub(crate) own_sites: BTreeMap<u32, u32>,
    /// The slots of the switches whose edits a macro may leave unrun, and no mark tells.
    pub(crate) unmeasured_reach: BTreeSet<u32>,
    /// By a switch's slot.
    pub(crate) cause_rules: BTreeMap<u32, CauseRule>,
    /// The body of each marked function in the original, and the slot of its entry.
    pub(crate) entries: Vec<(Span, u32)>,
    /// In order; they never overlap.
    pub(crate) copies: Vec<(Span, EditedCode)>,
    /// Inner ones first.
    pub(crate) regions: Vec<(Span, Region)>,
    /// For each edit of a constant, its edited value, and all that was inserted for it.
    pub(crate) const_comparisons: BTreeMap<usize, (Span, Span)>,
    /// Inner ones first.
    pub(crate) variant_parts: Vec<(Span, FamilyId, VariantPart)>,
}

/// A piece of code with one edit applied.
pub(crate) struct EditedCode {
    pub(crate) mutant: usize,
    pub(crate) owner: usize,
    pub(crate) is_twin: bool,
    /// The line on which the original starts, and where in the copy each later one does.
    pub(crate) line: usize,
    pub(crate) breaks: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Region {
    Probe(usize),
    CauseProbe(usize),
    Host(usize),
    Owner(usize),
}

enum Label {
    Open(Region),
    Close(Region),
    EditedCode(EditedCode),
    /// A mutant that edits a constant, and where in the insertion its value is.
    ConstComparison(usize, Span),
    OpenVariantPart(FamilyId, VariantPart),
    /// It ends the last that is still open.
    CloseVariantPart,
}

pub(crate) fn render(plan: &FilePlan<'_>, file: usize, blocks: &Blocks) -> Woven {
    // In 2015 a leading `::` means the crate's own root.
    let root = if plan.file.edition == Edition::E2015 { "" } else { "::" };
    let mut renderer = Renderer {
        plan,
        file,
        lines: Lines::new(plan.file.text),
        runtime: format!("{root}{RUNTIME_CRATE}"),
        splicer: Splicer::new(),
        next_slot: 0,
        woven: Woven::default(),
    };
    for (owner, mutants) in plan.owned.iter().enumerate() {
        if let Some(mutants) = mutants {
            let slots = &blocks.owners[owner].slots;
            renderer.next_slot = slots.start;
            renderer.owner(owner, mutants);
            assert!(renderer.next_slot <= slots.end, "an owner has taken another's slots");
        }
    }
    renderer.constants();
    renderer.next_slot = blocks.families.slots.start;
    renderer.variants();
    assert!(renderer.next_slot <= blocks.families.slots.end, "a family has taken another's slots");
    let (text, labels) = renderer.splicer.apply(plan.file.text);
    let mut woven = Woven { text, ..renderer.woven };
    let mut starts = BTreeMap::new();
    let mut open_parts = Vec::new();
    for (span, label) in labels {
        match label {
            Label::Open(region) => _ = starts.insert(region, span.start),
            Label::Close(region) => {
                woven.regions.push((Span::new(starts[&region], span.end), region))
            }
            Label::EditedCode(copy) => woven.copies.push((span, copy)),
            Label::OpenVariantPart(family, part) => open_parts.push((span.start, family, part)),
            Label::CloseVariantPart => {
                let (start, family, part) = open_parts.pop().expect("the parts nest");
                woven.variant_parts.push((Span::new(start, span.end), family, part));
            }
            Label::ConstComparison(mutant, value) => {
                let value = Span::new(span.start + value.start, span.start + value.end);
                woven.const_comparisons.insert(mutant, (value, span));
            }
        }
    }
    woven
}

struct Renderer<'a> {
    plan: &'a FilePlan<'a>,
    /// The plan's index in the weave.
    file: usize,
    lines: Lines<'a>,
    runtime: String,
    splicer: Splicer<Label>,
    next_slot: u32,
    woven: Woven,
}

/// Each node has room for five insertions round it: an arm's guard, a switch, a mark, a cause
/// probe and an operator's probe.
const LEVELS: usize = 5;
const CAUSE_LEVEL: usize = 3;

impl Renderer<'_> {
    fn owner(&mut self, index: usize, mutants: &[usize]) {
        let owner = &self.plan.tree.owners[index];
        let mut hosts = BTreeMap::<usize, Vec<usize>>::new();
        let mut twins = Vec::new();
        for &mutant in mutants {
            match self.plan.states[mutant] {
                State::Switched { host } => hosts.entry(host).or_default().push(mutant),
                State::Twin => twins.push(mutant),
                State::ConstCompared(_) | State::Killed(_) | State::Plain(_) => {}
            }
        }
        // A mark alone is not worth the risk of being evaluated while compiling.
        if owner.may_be_const && hosts.is_empty() && twins.is_empty() {
            return;
        }
        let region = Region::Owner(index);
        self.splicer.insert_labelled(At::start(owner.span.start, 0), "", Label::Open(region));
        self.splicer.insert_labelled(At::end(owner.span.end, 0), "", Label::Close(region));
        if let Some(function) = owner.function {
            self.entry(index, function, &twins);
        }
        for &body in &owner.loops {
            self.splicer.insert(At::start(body, 0), format!("{}::step();", self.runtime));
        }
        let mut recorded = BTreeMap::new();
        for (node, mutants) in hosts {
            recorded.insert(node, self.host(index, node, &mutants));
        }
        self.sites(mutants, recorded);
    }

    /// Gives `mutants` their slots, and returns the first and the call that tells which is on.
    fn allot(&mut self, function: &str, mutants: &[usize]) -> (u32, String) {
        let site = self.next_slot;
        for (slot, &mutant) in (site..).zip(mutants) {
            let switch = Switch { slot, site, infection: Infection::Unmeasured };
            self.woven.switches.insert(mutant, switch);
        }
        self.next_slot += mutants.len().max(1) as u32;
        (site, format!("{}::{function}({site},{})", self.runtime, mutants.len()))
    }

    /// As `allot`, for a switch. `at` answers only at a mutant's own site, and `enter` anywhere.
    fn allot_switch(&mut self, host: usize, mutants: &[usize]) -> (u32, String) {
        let is_elsewhere = |mutant| {
            let site: Site = self.plan.sites[mutant];
            site.is_only_effect && site.node != host
        };
        self.allot(if mutants.iter().any(is_elsewhere) { "enter" } else { "at" }, mutants)
    }

    /// The text of `within`, edited. Its loops count their turns, so that a hang is seen early.
    fn edited(&self, owner: usize, mutant: usize, within: Span) -> String {
        let edit = self.plan.edit(mutant);
        let span = edit.mutant.span;
        let mut code = edit.applied(within);
        let loops = self.plan.tree.owners[owner].loops.iter().copied();
        let is_kept = |&body: &usize| {
            within.start < body && body < within.end && (body <= span.start || body > span.end)
        };
        for body in BTreeSet::from_iter(loops.filter(is_kept)).into_iter().rev() {
            let offset = match body > span.end {
                true => {
                    span.start - within.start + edit.mutant.replacement.len() + (body - span.end)
                }
                false => body - within.start,
            };
            code.insert_str(offset, &format!("{}::step();", self.runtime));
        }
        code
    }

    fn copy(&mut self, at: At, of: Span, code: &str, owner: usize, mutant: usize, is_twin: bool) {
        let flat = flatten(code);
        let copy = EditedCode {
            mutant,
            owner,
            is_twin,
            line: self.lines.line(of.start),
            breaks: flat.breaks,
        };
        self.splicer.insert_labelled(at, flat.text, Label::EditedCode(copy));
    }

    fn entry(&mut self, owner: usize, function: Function, twins: &[usize]) {
        let at = At::start(function.entry, 0);
        let (site, call) = self.allot("enter", twins);
        self.woven.entries.push((function.body, site));
        if let Some(sampler) = function.sampler {
            let runtime = &self.runtime;
            let sample = format!("return {runtime}::{sampler}({site},self);");
            self.splicer.insert(at, format!("if {runtime}::is_sampled({site}){{{sample}}}"));
        }
        if twins.is_empty() {
            return self.splicer.insert(at, format!("{call};"));
        }
        let runtime = self.runtime.clone();
        let brackets = |nth| function.opaque.map(|it| it.brackets(&runtime, nth, twins.len()));
        self.splicer.insert(at, format!("match {call}{{"));
        for (number, &mutant) in (1..).zip(twins) {
            let (open, close) = brackets(number).unwrap_or_default();
            self.splicer.insert(at, format!("{number}=>{{return {open}"));
            let body = self.edited(owner, mutant, function.body);
            self.copy(at, function.body, &format!("{{{body}\n}}"), owner, mutant, true);
            self.splicer.insert(at, format!("{close};}}"));
        }
        self.splicer.insert(at, "_=>{}};");
        // In a block of their own, the original's items are out of the twins' sight.
        if let Some((open, close)) = brackets(0).or(function.has_items.then(Default::default)) {
            self.splicer.insert(at, format!("{open}{{"));
            self.splicer.insert(At::start(function.body.end - 1, 0), format!("}}{close}"));
        }
    }

    /// Each edited value is evaluated inside its constant, and indexes out of bounds if it differs.
    fn constants(&mut self) {
        let plan = self.plan;
        let mut compared = BTreeMap::<usize, Vec<usize>>::new();
        for (mutant, state) in plan.states.iter().enumerate() {
            if let &State::ConstCompared(constant) = state {
                compared.entry(constant).or_default().push(mutant);
            }
        }
        for (constant, mutants) in compared {
            let Constant { name, written_type, value } = plan.tree.constants[constant];
            let [name, written_type] = [name, written_type].map(|it| &plan.file.text[it.range()]);
            let at = At::start(value.start, 0);
            self.splicer.insert(at, "{");
            for mutant in mutants {
                let head = format!("const __V{mutant}:{written_type}=");
                let edited = flatten(&format!("{}\n", plan.edit(mutant).applied(value))).text;
                let label = Label::ConstComparison(
                    mutant,
                    Span::new(head.len(), head.len() + edited.len()),
                );
                let comparison =
                    format!("{head}{edited};const _:()=[()][(__V{mutant}!={name})as usize];");
                self.splicer.insert_labelled(at, comparison, label);
            }
            self.splicer.insert(At::end(value.end, 0), "}");
        }
    }

    /// Returns the slot that records the switch's hits.
    fn host(&mut self, owner: usize, index: usize, mutants: &[usize]) -> u32 {
        let node = &self.plan.tree.nodes[index];
        let (open, close, inner_open, inner_close) = match node.kind {
            Kind::Arm(arm) => return self.arm(owner, index, arm, mutants),
            Kind::Statement | Kind::FixedStatement | Kind::Closed => ("", "", "{", "}"),
            Kind::Expression(_, Position::Statement) => ("", "", "(", ")"),
            Kind::Expression(_, Position::Block) => ("{", "}", "(", ")"),
            Kind::Expression(..) => ("(", ")", "(", ")"),
        };
        let (site, call) = self.allot_switch(index, mutants);
        let depth = node.depth * LEVELS + 1;
        let start = At::start(node.span.start, depth);
        let end = At::end(node.span.end, depth);
        let region = Region::Host(index);
        self.splicer.insert_labelled(
            start,
            format!("{open}match {call}{{0=>{inner_open}"),
            Label::Open(region),
        );
        self.splicer.insert(end, inner_close);
        for (number, &mutant) in (1..).zip(mutants) {
            let pattern = if number == mutants.len() { "_".into() } else { number.to_string() };
            self.splicer.insert(end, format!(",{pattern}=>"));
            let code =
                format!("{inner_open}{}\n{inner_close}", self.edited(owner, mutant, node.span));
            self.copy(end, node.span, &code, owner, mutant, false);
        }
        self.splicer.insert_labelled(end, format!("}}{close}"), Label::Close(region));
        site
    }

    /// An edited arm stands before the original, and a guard lets only one of them match.
    fn arm(&mut self, owner: usize, index: usize, arm: Arm, mutants: &[usize]) -> u32 {
        let node = &self.plan.tree.nodes[index];
        let (site, call) = self.allot_switch(index, mutants);
        let region = Region::Host(index);
        let depth = node.depth * LEVELS;
        let start = At::start(node.span.start, depth);
        self.splicer.insert_labelled(start, "", Label::Open(region));
        for (number, &mutant) in (1..).zip(mutants) {
            if let Some(EditedArm { pattern, guard, body }) =
                self.plan.edit(mutant).arm(node.span).flatten()
            {
                let code = format!("{pattern} if {call}=={number}&&({guard})=>({body}),");
                self.copy(start, node.span, &code, owner, mutant, false);
            }
        }
        match arm.guard {
            Some(guard) => {
                self.splicer.insert(At::start(guard.start, depth), format!(" {call}==0&&("));
                self.splicer.insert(At::end(guard.end, depth), ")");
            }
            None => self.splicer.insert(At::end(arm.pattern_end, depth), format!(" if {call}==0")),
        }
        self.splicer.insert_labelled(At::end(node.span.end, depth), "", Label::Close(region));
        site
    }
}
