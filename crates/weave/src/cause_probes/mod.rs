//! Chooses, from an edit's syntax, the probes that tell whether tests reach and infect it.
//!
//! They stand in the original code, so they serve a switch and a twin alike.

mod arms;
mod conditions;
mod statements;
mod values;

use redden_model::{Span, SurvivalCause};
use redden_runtime::layout::{NO, YES};
use redden_syntax::parse_fragment;

use crate::cause_rule::Reading;
use crate::host::Edit;
use crate::shape::{Position, Shape};
use crate::tree::{Kind, Node, Owner, Tree};

/// What is asked of a node. Each is a function of the runtime's `cause_probe.rs`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Probe {
    Truth,
    Failure,
    DiffersFrom(i128),
    /// Is the block entered whose first statement may go at this offset?
    Entered(usize),
    /// Does the loop come round again? Its body starts at this offset.
    SecondTurn(usize),
    LeftEarly,
    /// Does a value that gets as far as this arm match this pattern?
    Matches(String),
    /// `place` and `text` are borrows. `is_variant` is `None` unless the new value is a constant.
    Changes {
        place: String,
        value: String,
        is_variant: Option<bool>,
    },
    FindsText {
        text: String,
        needle: String,
        places: [u8; 2],
    },
    /// How do the sides of the comparison with this operator stand to each other?
    Comparison(Span),
}

/// The probes of one mutant, each with its node.
#[derive(Debug, Clone)]
pub(crate) struct CauseProbes {
    pub(crate) probes: Vec<(usize, Probe, Reading)>,
    pub(crate) if_silent: SurvivalCause,
}

/// How the names of methods that change their receiver usually start.
const CHANGING_VERBS: [&str; 18] = [
    "advance", "bump", "clear", "eat", "extend", "fetch", "insert", "next", "pop", "push", "read",
    "recv", "remove", "send", "set", "swap", "take", "write",
];
const YES_PROVES: Reading = Reading { proves: YES, allows: 0 };
const NO_PROVES: Reading = Reading { proves: NO, allows: 0 };

impl CauseProbes {
    /// `holder` is the innermost node round the edit.
    pub(crate) fn of(edit: &Edit<'_>, tree: &Tree, holder: usize, owner: &Owner) -> Option<Self> {
        let site = Site { edit, tree, index: holder, node: &tree.nodes[holder], owner };
        let rules = [
            values::replaced_body,
            conditions::forced,
            conditions::lazy_operands,
            conditions::moved_bound,
            values::certain,
            values::failure,
            values::text_search,
            statements::deleted_branch,
            statements::swapped_branches,
            statements::deleted_check,
            statements::assignment,
            statements::shortened_loop,
            arms::narrowed,
        ];
        let found = rules.into_iter().find_map(|rule| rule(&site))?;
        let can_probe = |&(node, ..): &(usize, _, _)| {
            let node = &tree.nodes[node];
            !owner.may_be_const && node.can_probe && !edit.text[node.span.range()].starts_with('#')
        };
        found.probes.iter().all(can_probe).then_some(found)
    }

    fn certain() -> Self {
        Self { probes: Vec::new(), if_silent: SurvivalCause::Unnoticed }
    }

    /// If the probe never runs, neither does the edit.
    fn at(node: usize, probe: Probe, reading: Reading) -> Self {
        Self { probes: vec![(node, probe, reading)], if_silent: SurvivalCause::Unreached }
    }

    /// Where the edit drops code that may change state, an equal value does not make it uninfected.
    fn dropping(mut self, code: &str) -> Self {
        if may_change_state(code) {
            self.probes.iter_mut().for_each(|(.., reading)| reading.allows = YES | NO);
            if self.if_silent == SurvivalCause::Uninfected {
                self.if_silent = SurvivalCause::Reached;
            }
        }
        self
    }

    fn if_silent(self, if_silent: SurvivalCause) -> Self {
        Self { if_silent, ..self }
    }
}

/// An edit, and the innermost node round it.
#[derive(Clone, Copy)]
struct Site<'a> {
    edit: &'a Edit<'a>,
    tree: &'a Tree,
    index: usize,
    node: &'a Node,
    owner: &'a Owner,
}

impl<'a> Site<'a> {
    fn moved_to(&self, index: usize) -> Self {
        Self { index, node: &self.tree.nodes[index], ..*self }
    }

    fn text(&self) -> &'a str {
        &self.edit.text[self.node.span.range()]
    }

    fn original(&self) -> &'a str {
        &self.edit.text[self.edit.mutant.span.range()]
    }

    fn replacement(&self) -> &'a str {
        self.edit.mutant.replacement.trim()
    }

    fn is_replaced_whole(&self) -> bool {
        self.node.span == self.edit.mutant.span
    }

    fn is_deleted(&self) -> bool {
        self.is_replaced_whole() && self.replacement().is_empty()
    }

    fn expression(&self) -> Option<(Shape, Position)> {
        match self.node.kind {
            Kind::Expression(shape, position) => Some((shape, position)),
            _ => None,
        }
    }

    /// Of a binary expression: its sign, and its two sides.
    fn binary(&self) -> Option<(&'a str, [Self; 2])> {
        let operator = self.expression()?.0.operator?;
        let right = self.tree.nodes.partition_point(|it| it.span.start < operator.end);
        let sides = [self.index + 1, right].map(|it| self.moved_to(it));
        Some((&self.edit.text[operator.range()], sides))
    }

    fn is_operator_replaced(&self) -> bool {
        self.expression().is_some_and(|(shape, _)| shape.operator == Some(self.edit.mutant.span))
    }

    /// Spans of the result count from the start of the node.
    fn parse<T: syn::parse::Parse>(&self) -> Option<T> {
        parse_fragment(self.text(), self.edit.edition).ok()
    }

    /// Code that borrows a variable, or a field of `self`, and can run none of the user's. A field
    /// is taken by a pattern, since `self.field` may go through `Deref`.
    fn borrow(&self, place: &str) -> Option<String> {
        let field = place.strip_prefix("self.");
        if !is_variable(field.unwrap_or(place)) || self.is_in_closure() {
            return None;
        }
        let Some(field) = field else { return Some(format!("&{place}")) };
        let before = self.signature()?.split("self").next()?;
        let is_borrowed = before.rsplit('(').next()?.contains('&');
        let value = if is_borrowed { "*self" } else { "self" };
        Some(format!("match {value}{{Self{{{field}:ref __f,..}}=>__f}}"))
    }

    fn signature(&self) -> Option<&'a str> {
        let head = &self.edit.text[self.owner.span.start..self.owner.function?.body.start];
        Some(head.rsplit_once("fn ").map_or(head, |it| it.1))
    }

    /// The node with any minus sign before it, and the factor that this stands for.
    fn with_sign(&self) -> (Self, i128) {
        let parent = self.node.parent.map(|it| self.moved_to(it));
        match parent.filter(|it| it.text().strip_prefix('-') == Some(self.text())) {
            Some(negated) => (negated, -1),
            None => (*self, 1),
        }
    }

    /// A probe that borrows a variable there could change how it is captured.
    fn is_in_closure(&self) -> bool {
        let mut around = self.tree.ancestors(self.index).map(|it| self.moved_to(it));
        around.any(|it| it.expression().is_some_and(|(shape, _)| shape.captures))
    }
}

/// Whether code looks as if it changed state, which is lost with it and which no probe sees.
fn may_change_state(code: &str) -> bool {
    let is_changing = |call: &str| {
        let name = call.split(['(', ':']).next().unwrap_or_default();
        name.len() < call.len() && CHANGING_VERBS.contains(&name.split('_').next().unwrap_or(name))
    };
    code.contains("&mut ") || code.split('.').skip(1).any(is_changing)
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|it: char| it.is_lowercase() || it == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        && !["_", "true", "false"].contains(&name)
}

/// The number that an integer, character, byte or boolean literal stands for.
fn number(literal: &str) -> Option<i128> {
    let is_literal = literal.starts_with(|it: char| it.is_ascii_digit() || "-'btf".contains(it));
    match syn::parse_str(Some(literal).filter(|it| is_literal && it.len() < 64)?).ok()? {
        syn::Lit::Int(it) => it.base10_parse().ok(),
        syn::Lit::Char(it) => Some(u32::from(it.value()).into()),
        syn::Lit::Byte(it) => Some(it.value().into()),
        syn::Lit::Bool(it) => Some(it.value.into()),
        _ => None,
    }
}
