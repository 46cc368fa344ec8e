//! A file's statements, expressions and arms as plain data, with the code that owns them.

mod builder;

use std::collections::BTreeSet;

use redden_model::Span;

pub(crate) use self::builder::loop_body;
use crate::constant::Constant;
use crate::items::Exports;
use crate::opaque::Opaque;
use crate::open_types::ConcreteNames;
use crate::pins::Pins;
use crate::shape::{Position, Shape};
use crate::variables::Variables;

#[derive(Default)]
pub(crate) struct Tree {
    /// Parents before children, and in the order of the text.
    pub(crate) nodes: Vec<Node>,
    pub(crate) owners: Vec<Owner>,
    /// In the order of the text.
    pub(crate) constants: Vec<Constant>,
    pub(crate) concrete_names: ConcreteNames,
}

/// Code that is woven, and given up, as one: a function, a macro's rule, or a closure in a constant.
#[derive(Default)]
pub(crate) struct Owner {
    pub(crate) span: Span,
    pub(crate) function: Option<Function>,
    /// It is a macro's rule.
    pub(crate) is_rule: bool,
    /// The owner in whose code it stands.
    pub(crate) outer: Option<usize>,
    /// It may run, or be expanded into code that runs, while compiling.
    pub(crate) may_be_const: bool,
    /// The offset just inside each loop's body.
    pub(crate) loops: Vec<usize>,
    /// Its variables that have no type at all until they are used.
    pub(crate) loose_names: BTreeSet<String>,
    pub(crate) variables: Variables,
    pub(crate) pins: Pins,
    pub(crate) exports: Exports,
}

impl Owner {
    pub(crate) fn opaque(&self) -> Option<Opaque> {
        self.function?.opaque
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Function {
    /// Braces included.
    pub(crate) body: Span,
    /// Where its first statement may go.
    pub(crate) entry: usize,
    pub(crate) opaque: Option<Opaque>,
    pub(crate) is_async: bool,
    /// Its outermost block declares items or imports names, which a twin must not see.
    pub(crate) has_items: bool,
    /// For the `next` of an iterator, the function of the runtime that watches it.
    pub(crate) sampler: Option<&'static str>,
}

pub(crate) struct Node {
    pub(crate) span: Span,
    /// Within the same owner.
    pub(crate) parent: Option<usize>,
    /// The node that encloses this one, whoever owns it.
    outer: Option<usize>,
    pub(crate) depth: usize,
    /// `None` for code that runs only while compiling.
    pub(crate) owner: Option<usize>,
    pub(crate) kind: Kind,
    /// Its temporaries are dropped as soon as it ends, as they are in a switch.
    pub(crate) ends_temporaries: bool,
    pub(crate) can_probe: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// Nothing can be put round it.
    Closed,
    /// A statement, such as a `let`, that takes a mark before it and no switch round it.
    FixedStatement,
    Statement,
    Expression(Shape, Position),
    /// An arm that a later one stands in for, so that it can be given a guard.
    Arm(Arm),
}

#[derive(Clone, Copy)]
pub(crate) struct Arm {
    pub(crate) pattern_end: usize,
    pub(crate) guard: Option<Span>,
    pub(crate) scrutinee: Span,
    /// Without it, the `match` may have another type or none.
    pub(crate) decides_type: bool,
}

impl Tree {
    /// The node itself, and then those round it in the same owner.
    pub(crate) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The constant whose value holds `span`.
    pub(crate) fn constant(&self, span: Span) -> Option<usize> {
        let last = self.constants.partition_point(|it| it.value.start <= span.start).checked_sub(1);
        last.filter(|&last| self.constants[last].value.contains(span))
    }

    /// The innermost node that holds `span`.
    pub(crate) fn holder(&self, span: Span) -> Option<usize> {
        let last = self.nodes.partition_point(|node| node.span.start <= span.start).checked_sub(1);
        std::iter::successors(last, |&node| self.nodes[node].outer)
            .find(|&node| self.nodes[node].span.contains(span))
    }
}
