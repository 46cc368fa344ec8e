//! All that a driver can do with a library: its functions at simple types, and the operations of
//! the language that make their arguments and take their results apart.
//!
//! Whether a bound holds is often a guess. The compiler checks each operation, and one that it
//! refuses is left out.

mod calls;
mod functions;
mod generics;
mod makers;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use redden_driver::{Kind, Table};
use redden_model::UncalledFunction;
use regex::RegexSet;

pub(crate) use self::calls::HASH_HELPER;
use crate::api::Api;
use crate::ty::{RESULT, Ty, borrow_sign};

#[derive(Clone)]
pub(crate) struct Operation {
    pub(crate) kind: Kind,
    pub(crate) inputs: Vec<Ty>,
    pub(crate) output: Ty,
    /// The template for a test.
    pub(crate) shown: String,
    /// One that names every type and trait, for the driver and for a test that needs it.
    pub(crate) explicit: String,
    /// The driver's statements, if they are not to give the value of `explicit`.
    pub(crate) body: Option<String>,
    /// For each input, whether the argument decides a generic parameter, and so must state its type.
    pub(crate) is_inferred: Vec<bool>,
    /// The path of the library's function.
    pub(crate) function: Option<String>,
    /// For the name of a test: the type that it belongs to, and what it does.
    pub(crate) owner: String,
    pub(crate) verb: String,
    pub(crate) cost: u32,
    pub(crate) weight: u32,
    pub(crate) is_source: bool,
    pub(crate) may_panic: bool,
    pub(crate) must_be_used: bool,
    pub(crate) is_deprecated: bool,
}

impl Operation {
    fn new(
        kind: Kind,
        inputs: impl Into<Vec<Ty>>,
        output: Ty,
        template: impl Into<String>,
    ) -> Self {
        let template = template.into();
        Self {
            shown: template.clone(),
            explicit: template,
            body: None,
            is_inferred: Vec::new(),
            function: None,
            owner: String::new(),
            verb: String::new(),
            cost: 6,
            weight: 2,
            is_source: true,
            may_panic: false,
            must_be_used: false,
            is_deprecated: false,
            inputs: inputs.into(),
            output,
            kind,
        }
    }

    fn with_body(self, body: impl Into<String>) -> Self {
        Self { body: Some(body.into()), ..self }
    }
}

pub(crate) struct Catalog {
    pub(crate) api: Api,
    pub(crate) operations: Vec<Operation>,
    /// By a function's path, why it could not be called at some type.
    obstacles: BTreeMap<String, String>,
    types: BTreeMap<Ty, usize>,
}

/// Which functions are of interest.
pub(crate) struct Focus<'a> {
    pub(crate) never_call: &'a RegexSet,
    /// The names of those that hold survivors.
    pub(crate) names: BTreeSet<&'a str>,
}

struct Builder<'a> {
    api: &'a Api,
    focus: &'a Focus<'a>,
    operations: Vec<Operation>,
    obstacles: BTreeMap<String, String>,
    /// The types that have got their makers, their views, and their borrows.
    needed: BTreeSet<Ty>,
    offered: BTreeSet<Ty>,
    borrowed: BTreeSet<(Ty, bool)>,
}

impl Builder<'_> {
    /// Whether a value of the type should come from the library, and not from a literal.
    fn is_of_library(&self, ty: &Ty) -> bool {
        ty.find(&|it| self.api.is_own(it)).is_some()
    }

    fn borrow(&mut self, ty: &Ty, is_mutable: bool) {
        if self.borrowed.insert((ty.clone(), is_mutable)) {
            let borrow = ty.clone().borrowed(is_mutable);
            let sign = borrow_sign(is_mutable);
            let body =
                format!("let r: {} = f.place::<{}>(); f.give(r)", borrow.spell(), ty.spell());
            let operation = Operation::new(Kind::Borrow, [ty.clone()], borrow, format!("{sign}§0"));
            self.operations.push(Operation { cost: 1, ..operation.with_body(body) });
        }
    }

    /// Lets steps change each value that is borrowed mutably, or may hold a cell.
    fn add_steps(&mut self) {
        let can_change = |(ty, is_mutable): &&(Ty, bool)| {
            let is_holder =
                self.api.is_own(ty) || matches!(ty, Ty::Tuple(_)) && self.is_of_library(ty);
            *is_mutable && !matches!(ty, Ty::Function(..)) || is_holder && !self.api.is_plain(ty)
        };
        let types =
            BTreeSet::from_iter(self.borrowed.iter().filter(can_change).map(|it| it.0.clone()));
        for ty in types {
            self.offer(&ty);
            self.operations.push(Operation::new(Kind::Change, [ty.clone()], ty.clone(), ""));
            // The mutable one comes last.
            for is_mutable in [false, true] {
                let is_own = |it: &&Operation| {
                    it.kind == Kind::Borrow && it.output == ty.clone().borrowed(is_mutable)
                };
                let borrow = self.operations.iter().find(is_own).cloned();
                self.operations.extend(borrow.map(|it| Operation {
                    kind: Kind::Subject,
                    cost: 8,
                    ..it
                }));
            }
        }
    }
}

impl Catalog {
    pub(crate) fn new(api: Api, focus: &Focus<'_>) -> Self {
        let (operations, obstacles, needed, offered, borrowed) = Default::default();
        let mut builder =
            Builder { api: &api, focus, operations, obstacles, needed, offered, borrowed };
        builder.add_functions();
        builder.add_steps();
        let Builder { operations, obstacles, .. } = builder;
        let named = BTreeSet::from_iter(
            operations.iter().flat_map(|it| it.inputs.iter().chain([&it.output])),
        );
        let types = named.into_iter().cloned().zip(0..).collect();
        let mut catalog = Self { api, operations, obstacles, types };
        catalog.drop_unusable();
        catalog
    }

    pub(crate) fn table(&self) -> Table {
        let describe = |it: &Operation| redden_driver::Operation {
            kind: it.kind,
            parameters: it.inputs.iter().map(|ty| self.types[ty]).collect(),
            result: self.types[&it.output],
            cost: it.cost,
            weight: it.weight,
            is_source: it.is_source,
            may_panic: it.may_panic,
            needs_small_numbers: false,
            can_fail: matches!(it.output.as_named(), Some((RESULT, _))),
        };
        Table::new(self.operations.iter().map(describe).collect())
    }

    pub(crate) fn leave_out(&mut self, index: usize, why: String) {
        let operation = &mut self.operations[index];
        if let (Some(function), 1..) = (&operation.function, operation.weight) {
            self.obstacles.entry(function.clone()).or_insert(why);
        }
        operation.weight = 0;
    }

    /// Leaves out the operations for which no argument can ever arise.
    pub(crate) fn drop_unusable(&mut self) {
        let mut arising = BTreeSet::new();
        let mut known = usize::MAX;
        let lacks = |arising: &BTreeSet<Ty>, it: &Operation| {
            it.inputs.iter().find(|ty| it.kind != Kind::List && !arising.contains(ty)).cloned()
        };
        while std::mem::replace(&mut known, arising.len()) != arising.len() {
            for operation in self.operations.iter().filter(|it| it.weight > 0) {
                if lacks(&arising, operation).is_none() {
                    arising.insert(operation.output.clone());
                }
            }
        }
        for index in 0..self.operations.len() {
            if let Some(ty) = lacks(&arising, &self.operations[index]) {
                self.leave_out(index, no_way_to_make(&ty));
            }
        }
    }

    /// Each public function that is called at no type, with the reason.
    pub(crate) fn uncalled(&self) -> Vec<UncalledFunction> {
        let usable = self.operations.iter().filter(|it| it.weight > 0);
        let called = BTreeSet::from_iter(usable.filter_map(|it| it.function.as_ref()));
        let uncalled =
            self.obstacles.clone().into_iter().filter(|(path, _)| !called.contains(path));
        uncalled.map(|(path, reason)| UncalledFunction { path, reason }).collect()
    }
}

fn no_way_to_make(ty: &Ty) -> String {
    format!("it needs a `{}`, which settle cannot make", ty.target().for_reader())
}
