//! An operation for each public function, at each type that is chosen for it.

use std::collections::{BTreeMap, BTreeSet};

use redden_driver::Kind;

use super::calls::{self, Callee};
use super::generics::choose;
use super::{Builder, Operation, no_way_to_make};
use crate::api::{Form, Function, Generics, Impl};
use crate::ty::{Bindings, Bound, OPTION, RESULT, Ty, VEC, last_name};

/// With more, the driver takes longer to compile than to run. The later ones are then left out,
/// unless they hold a survivor.
const MOST_OPERATIONS: usize = 2500;
/// A method that a trait provides is called for so many of its implementors.
const MOST_PROVIDED: usize = 2;
/// How often impls are tried again, for the types that the functions before have returned.
const ROUNDS: usize = 2;
/// Of one generic type, in those rounds.
const MOST_INSTANCES: usize = 4;
/// Of the impls of one trait.
const MOST_ARRAYS: usize = 4;

/// What has been added so far.
#[derive(Default)]
struct Added {
    impls: BTreeSet<(usize, Ty, Option<Bound>)>,
    provided: BTreeMap<(String, String), usize>,
}

impl Builder<'_> {
    pub(super) fn add_functions(&mut self) {
        let api = self.api;
        let mut added = Added::default();
        for function in &api.free {
            self.add_function(
                &Callee { function, target: None, of_trait: None },
                &Bindings::new(),
                4,
            );
        }
        let mut arrays = BTreeMap::<_, usize>::new();
        for (index, it) in api.impls.iter().enumerate() {
            // A macro may have written one impl for each of a hundred lengths.
            let earlier = arrays.entry(it.of_trait.as_ref().map(|it| &it.name)).or_default();
            *earlier += usize::from(matches!(it.target.target(), Ty::Array(..)));
            if *earlier > MOST_ARRAYS && matches!(it.target.target(), Ty::Array(..)) {
                continue;
            }
            // A method may ask more of the impl's parameters than the impl does.
            let asked = it.functions.iter().map(|function| &function.generics.bounds[..]);
            for bounds in [&[][..]].into_iter().chain(asked) {
                let bounds = [&it.generics.bounds, bounds].concat();
                for bindings in
                    choose(api, &Generics { bounds, ..it.generics.clone() }, &it.defaults)
                {
                    self.add_impl(index, bindings, &mut added);
                }
            }
        }
        let mut instances = BTreeMap::<_, BTreeSet<_>>::new();
        for _ in 0..ROUNDS {
            let own = self.offered.union(&self.needed).filter(|ty| api.is_own(ty.target()));
            let mut types = Vec::from_iter(own.filter(|ty| ty.target().depth() <= 3).cloned());
            types.sort_by_key(|ty| ty.target().depth());
            for ty in types {
                let known = instances.entry(ty.short_name().to_owned()).or_default();
                if known.len() < MOST_INSTANCES {
                    known.insert(ty.target().clone());
                }
                let impls = if known.contains(ty.target()) { &api.impls[..] } else { &[] };
                for (index, it) in impls.iter().enumerate() {
                    let mut bindings = it.defaults.clone();
                    if api.is_own(it.target.target()) && it.target.unify(&ty, &mut bindings) {
                        self.add_impl(
                            index,
                            choose(api, &it.generics, &bindings).remove(0),
                            &mut added,
                        );
                    }
                }
            }
        }
    }

    fn add_impl(&mut self, index: usize, mut bindings: Bindings, added: &mut Added) {
        let Impl { target, of_trait, functions, associated, is_derived, .. } =
            &self.api.impls[index];
        let target = self.api.concrete(target, &bindings);
        bindings.insert("Self".into(), target.clone());
        let of_trait = of_trait.as_ref().map(|it| Bound {
            args: it.args.iter().map(|arg| self.api.concrete(arg, &bindings)).collect(),
            ..it.clone()
        });
        if !added.impls.insert((index, target.clone(), of_trait.clone())) {
            return;
        }
        for (name, ty) in associated {
            bindings.insert(format!("Self::{name}"), self.api.concrete(ty, &bindings));
        }
        let target = Some(&target);
        let of_trait = of_trait.as_ref();
        for function in functions {
            self.add_function(
                &Callee { function, target, of_trait },
                &bindings,
                if *is_derived { 1 } else { 4 },
            );
        }
        let Some((bound, path)) = of_trait.and_then(|it| Some((it, it.path.as_ref()?))) else {
            return;
        };
        let Some((generics, provided)) = self.api.traits.get(path) else { return };
        // The trait's methods have names of their own for parameters.
        bindings.retain(|name, _| name.starts_with("Self"));
        bindings.extend(generics.parameters.iter().map(|it| it.0.clone()).zip(bound.args.clone()));
        for function in provided.iter().filter(|it| functions.iter().all(|own| own.name != it.name))
        {
            let calls = added.provided.entry((path.clone(), function.name.clone())).or_default();
            if *calls < MOST_PROVIDED
                && !matches!(self.api.impls[index].target.target(), Ty::Parameter(_) if *calls > 0)
            {
                *calls += 1;
                self.add_function(&Callee { function, target, of_trait }, &bindings, 4);
            }
        }
    }

    fn add_function(&mut self, callee: &Callee<'_>, known: &Bindings, weight: u32) {
        let path = callee.path();
        let function = callee.function;
        let holds_survivor = self.focus.names.contains(last_name(&function.name));
        let obstacle = match callee.of_trait {
            Some(it) if it.in_std() == Some("Drop") => return,
            _ if self.focus.never_call.is_match(&path) => Some("`never-call` names it"),
            Some(Bound { path: None, .. }) => Some("its trait is private, or from another crate"),
            _ if self.operations.len() > MOST_OPERATIONS * (1 + usize::from(holds_survivor)) => {
                Some("the library has more functions than one driver takes")
            }
            _ => function.obstacle,
        };
        let weight = weight * if holds_survivor { 3 } else { 1 };
        for bindings in choose(self.api, &function.generics, known) {
            let made =
                obstacle.map_or_else(|| self.operations_of(callee, &bindings), |it| Err(it.into()));
            match made {
                Ok(operations) => {
                    for operation in operations {
                        self.add_call(
                            Operation { weight: weight.div_ceil(operation.weight), ..operation },
                            callee,
                        );
                    }
                }
                Err(why) => _ = self.obstacles.entry(path.clone()).or_insert(why),
            }
        }
    }

    fn add_call(&mut self, operation: Operation, callee: &Callee<'_>) {
        for input in &operation.inputs {
            self.need(input);
        }
        self.offer(&operation.output);
        let Function { may_panic, is_deprecated, .. } = *callee.function;
        // Nobody documents that an index out of range panics.
        let is_index =
            callee.of_trait.and_then(Bound::in_std).is_some_and(|it| it.starts_with("Index"));
        self.operations.push(Operation {
            function: Some(callee.path()),
            owner: callee.target.map_or("", Ty::short_name).into(),
            is_source: self.is_of_library(&operation.output),
            may_panic: may_panic || is_index,
            is_deprecated,
            ..operation
        });
    }

    /// Each has, as its weight, how many times rarer than other functions it is to be.
    fn operations_of(
        &self,
        callee: &Callee<'_>,
        bindings: &Bindings,
    ) -> Result<Vec<Operation>, String> {
        let function = callee.function;
        let concrete = |ty: &Ty| self.api.concrete(ty, bindings);
        let unnameable_in_impl =
            callee.target.into_iter().chain(callee.of_trait.iter().flat_map(|it| &it.args));
        if let Some(ty) = unnameable_in_impl.filter_map(Ty::unnameable).next() {
            return Err(no_way_to_make(ty));
        }
        if let Some(operations) = calls::observers(self.api, callee) {
            return Ok(operations);
        }
        let inputs = Vec::from_iter(function.inputs.iter().map(concrete));
        let output = concrete(&function.output);
        if let Some(ty) = inputs.iter().find_map(Ty::unnameable) {
            return Err(no_way_to_make(ty));
        }
        let (shown, explicit) =
            calls::templates(callee, &|name| concrete(&Ty::Parameter(name.into())));
        let is_generic = |ty: &Ty| ty.find(&|it| matches!(it, Ty::Parameter(_))).is_some();
        let is_overloaded =
            callee.of_trait.is_some_and(|it| !it.args.is_empty() && !it.name.starts_with("Index"));
        let call = Operation {
            is_inferred: function.inputs.iter().map(|it| is_generic(it) || is_overloaded).collect(),
            verb: last_name(&function.name).into(),
            must_be_used: function.must_be_used,
            cost: cost_of(callee),
            weight: 1,
            explicit,
            ..Operation::new(Kind::Function, inputs, output, shown)
        };
        let mut operations = vec![with_nameable_result(call)?];
        if let (Some("Iterator"), "next", Some(target), Some((OPTION, [item]))) = (
            callee.of_trait.and_then(Bound::in_std),
            &*function.name,
            callee.target,
            operations[0].output.as_named(),
        ) {
            let collect = super::views::collect(target, item);
            operations.push(Operation { kind: Kind::Function, weight: 1, ..collect });
        }
        Ok(operations)
    }
}

/// Of two functions that would do, the usual one is the type's own, with the shorter name.
fn cost_of(callee: &Callee<'_>) -> u32 {
    let Function { name, inputs, form, is_deprecated, .. } = callee.function;
    let unusual = match last_name(name) {
        // How much room a collection keeps is seldom part of its contract.
        "capacity" => 120,
        _ if *is_deprecated => 30,
        "new" | "default" => 0,
        _ if inputs.is_empty() && *form == Form::Function => 16,
        _ => 0,
    };
    18 + unusual + last_name(name).len() as u32 / 3 + u32::from(callee.of_trait.is_some())
}

/// A result that no code can name is at once turned into one that it can.
fn with_nameable_result(call: Operation) -> Result<Operation, String> {
    let Some(unnameable) = call.output.unnameable() else { return Ok(call) };
    let bound = |names: &[&str]| match &call.output {
        Ty::Opaque(bounds) => {
            bounds.iter().find(|it| it.in_std().is_some_and(|it| names.contains(&it)))
        }
        _ => None,
    };
    let iterator = bound(&["Iterator", "DoubleEndedIterator", "ExactSizeIterator"]);
    let item =
        iterator.and_then(|it| it.associated.get("Item")).filter(|it| it.unnameable().is_none());
    let (output, suffix) = match (item, call.output.as_named()) {
        (Some(item), _) => (Ty::named(VEC, [item.clone()]), ".collect::<Vec<_>>()"),
        _ if iterator.is_some() => (Ty::primitive("usize"), ".count()"),
        _ if bound(&["Display"]).is_some() => (Ty::string(), ".to_string()"),
        (_, Some((OPTION, _))) => (Ty::primitive("bool"), ".is_some()"),
        (_, Some((RESULT, [value, _]))) if value.unnameable().is_none() && *value != Ty::UNIT => {
            (Ty::named(OPTION, [value.clone()]), ".ok()")
        }
        (_, Some((RESULT, _))) => (Ty::primitive("bool"), ".is_ok()"),
        _ if call.inputs.iter().any(|it| matches!(it, Ty::Ref(true, _))) => (Ty::UNIT, ""),
        _ => {
            return Err(format!(
                "it returns a `{}`, which settle cannot look into",
                unnameable.for_reader()
            ));
        }
    };
    let code = crate::driver_source::with_variables(&call.explicit, call.inputs.len());
    let body = match item {
        Some(item) => Some(format!("f.collect::<{}>(&mut {code})", item.spell())),
        None => suffix.is_empty().then(|| format!("let _ = {code}; f.give(())")),
    };
    let shown = call.shown + suffix;
    let explicit = call.explicit + suffix;
    Ok(Operation { must_be_used: true, shown, explicit, body, output, ..call })
}
