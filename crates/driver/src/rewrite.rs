//! Other terms that look at what a case computes.

use crate::{Kind, Operation, Table, Term};

const MOST_VIEW_LENGTH: usize = 5;
const MOST_VIEWS: usize = 60;

/// The values that arise while a case runs, each as a term of its own: its parts, the results of its
/// steps, and what a call or a step leaves in a value that it borrows. Never empty.
pub(crate) fn bases(table: &Table, case: &Term) -> Vec<Term> {
    let mut bases = vec![case.clone()];
    case.visit(&mut |part| {
        let kind = table.of(part).kind;
        if table.is_open(part) || kind == Kind::Borrow || kind.is_literal() {
            return;
        }
        if !std::ptr::eq(part, case) {
            bases.push(part.clone());
        }
        if kind != Kind::Change {
            return bases.extend(borrowed_after(table, part));
        }
        for (place, step) in part.args.iter().enumerate().skip(1) {
            let before = match place {
                1 => part.args[0].clone(),
                _ => Term::call(part.operation, part.args[..place].to_vec()),
            };
            let mut on_the_way = Some(step);
            while let Some(inner) = on_the_way.filter(|it| !it.args.is_empty()) {
                if table.of(inner).kind != Kind::Borrow {
                    bases.extend(with_subject(table, inner, &before));
                }
                on_the_way = inner.args.iter().find(|it| table.is_open(it));
            }
            if place > 1 {
                bases.push(before);
            }
        }
    });
    bases
}

/// A step as a term of its own, which borrows `value`.
fn with_subject(table: &Table, step: &Term, value: &Term) -> Option<Term> {
    let Operation { kind, result, .. } = *table.of(step);
    if kind == Kind::Subject {
        let mut takers = table.facts(value).takers.iter().map(|&(it, _)| it);
        let is_borrow = |it: &Operation| it.kind == Kind::Borrow && it.result == result;
        let borrow = takers.find(|&it| is_borrow(&table.operations[it]))?;
        return Some(Term::call(borrow, vec![value.clone()]));
    }
    let place = step.args.iter().position(|it| table.is_open(it))?;
    Some(step.with(&[place], with_subject(table, &step.args[place], value)?))
}

/// Each value that the call borrows mutably, with the call as a step.
fn borrowed_after(table: &Table, call: &Term) -> Vec<Term> {
    let mut found = Vec::new();
    for (path, borrow) in call.parts() {
        // Below that, a borrow may be in a step already.
        if path.len() > 2 {
            break;
        }
        let Operation { kind: Kind::Borrow, result, .. } = *table.of(borrow) else { continue };
        let value = &borrow.args[0];
        let facts = table.facts(&borrow.args[0]);
        let subject = facts.subjects.last().filter(|&&it| table.operations[it].result == result);
        let is_in_step =
            path.len() == 2 && table.of(&call.args[path[0]]).kind == Kind::Change && path[1] > 0;
        if let (Some(change), Some(&subject), false) = (facts.change, subject, is_in_step) {
            let mut changed = match value.operation == change {
                true => value.clone(),
                false => Term::call(change, vec![value.clone()]),
            };
            changed.args.push(call.with(&path, Term::call(subject, Vec::new())));
            found.push(changed);
        }
    }
    found
}

/// Chains of operations with one parameter that lead from a type to one that can be shown, the
/// cheapest first. The first is empty if the type itself can.
pub(crate) fn views(table: &Table, ty: usize) -> Vec<Vec<usize>> {
    let mut found = Vec::new();
    let mut level = vec![(Vec::new(), ty)];
    let cost = |chain: &[usize]| chain.iter().map(|&it| table.operations[it].cost).sum::<u32>();
    for length in 0..=MOST_VIEW_LENGTH {
        let mut next = Vec::new();
        for (chain, ty) in level {
            if table.types[ty].show.is_some() {
                found.push(chain);
                continue;
            }
            for &(taker, _) in &table.types[ty].takers {
                let Operation { parameters, result, .. } = &table.operations[taker];
                let can_end = table.types[*result].distance as usize + length < MOST_VIEW_LENGTH;
                if parameters.len() == 1 && can_end && !chain.contains(&taker) {
                    next.push(([&chain[..], &[taker]].concat(), *result));
                }
            }
        }
        next.sort_by_key(|(chain, _)| cost(chain));
        next.truncate(4 * MOST_VIEWS);
        level = next;
    }
    // The short ones are kept whatever they cost, since a poor view may be the only one that tells.
    found.truncate(MOST_VIEWS);
    found.sort_by_key(|chain| cost(chain));
    found
}

pub(crate) fn viewed(base: &Term, chain: &[usize]) -> Term {
    chain.iter().fold(base.clone(), |it, &view| Term::call(view, vec![it]))
}

/// The other operations that take and give the same types.
pub(crate) fn siblings(table: &Table, call: &Term) -> Vec<usize> {
    let own = table.of(call);
    let takers = own.parameters.first().map_or(&[][..], |&ty| &table.types[ty].takers);
    let is_alike = |&other: &usize| {
        let Operation { kind, parameters, result, .. } = &table.operations[other];
        other != call.operation
            && *kind != Kind::Borrow
            && (parameters, result) == (&own.parameters, &own.result)
    };
    takers.iter().filter(|(_, place)| *place == 0).map(|&(it, _)| it).filter(is_alike).collect()
}
