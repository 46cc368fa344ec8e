//! Simpler terms than a given one.

use crate::compose::Composer;
use crate::vary::first_item;
use crate::{Datum, Kind, Table, Term, rewrite};

/// Each pass gives candidates of one sort, the boldest first. Not all of them are simpler.
pub(crate) const PASSES: [fn(&Composer<'_>, &Term) -> Vec<Term>; 4] =
    [fewer_items, simpler_parts, simpler_literals, simpler_together];

fn fewer_items(composer: &Composer<'_>, case: &Term) -> Vec<Term> {
    let mut found = Vec::new();
    for (path, part) in case.parts() {
        let first = first_item(composer.table, part);
        let Some(items) = part.args.get(first..) else { continue };
        for rest in without_pieces(items) {
            let args = [&part.args[..first], &rest].concat();
            let fewer = match (first, &args[..]) {
                (1, [unchanged]) => unchanged.clone(),
                _ => Term::call(part.operation, args),
            };
            found.push(case.with(&path, fewer));
        }
    }
    found
}

/// Less all of them, less each half, and so on down to each one.
fn without_pieces<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let mut found = Vec::new();
    let mut length = items.len();
    while length > 0 {
        // In a short text, a piece that can go may start anywhere.
        let stride = if items.len() <= 24 && length <= 4 { 1 } else { length };
        for start in (0..=items.len() - length).step_by(stride).take(64) {
            found.push([&items[..start], &items[start + length..]].concat());
        }
        length = if length <= 4 { length - 1 } else { length / 2 };
    }
    found
}

fn simpler_parts(composer: &Composer<'_>, case: &Term) -> Vec<Term> {
    let table = composer.table;
    let mut found = Vec::new();
    for (path, part) in case.parts() {
        let ty = table.of(part).result;
        let is_open = table.is_open(part);
        let mut others = Vec::new();
        for (below, inner) in part.parts().into_iter().skip(1) {
            let is_in_step = is_open && !leads_to_subject(table, part, &below);
            if table.of(inner).result == ty && table.is_open(inner) == is_open && !is_in_step {
                others.push(inner.clone());
            }
        }
        if !is_open && !path.is_empty() && part.datum == Datum::None && table.can_make(ty) {
            let mut banked = Vec::from_iter(composer.banked(ty));
            banked.sort_by_cached_key(|it| table.cost(it));
            others.push(table.simplest(ty));
            others.extend(banked.into_iter().take(4).cloned());
            others.extend(table.types[ty].makers.iter().filter_map(|&it| remade(table, it, part)));
        }
        if matches!(table.of(part).kind, Kind::Function | Kind::Builtin) {
            let siblings = rewrite::siblings(table, part).into_iter();
            others.extend(siblings.map(|operation| Term { operation, ..part.clone() }));
        }
        if let (true, Some(first)) = (path.is_empty(), part.args.first()) {
            // The whole case may have any result, as with `cmp` for `partial_cmp`.
            let takers = table.facts(first).takers.iter().map(|&(it, _)| it);
            let alike =
                takers.filter(|&it| table.operations[it].parameters == table.of(part).parameters);
            others.extend(alike.map(|operation| Term { operation, ..part.clone() }));
        }
        if table.of(part).kind == Kind::Change {
            // A step may have any type, so it can lose what is done with its result.
            for (place, step) in part.args.iter().enumerate().skip(1) {
                let mut inner = step.args.iter().find(|it| table.is_open(it));
                while let Some(shorter) = inner.filter(|it| !it.args.is_empty()) {
                    others.push(part.with(&[place], shorter.clone()));
                    inner = shorter.args.iter().find(|it| table.is_open(it));
                }
                others
                    .extend(other_steps(table, step).into_iter().map(|it| part.with(&[place], it)));
            }
        }
        found.extend(others.into_iter().map(|other| case.with(&path, other)));
    }
    found
}

/// The step with its result unwrapped, and other calls on its subject with the literals that it has.
fn other_steps(table: &Table, step: &Term) -> Vec<Term> {
    let unary =
        table.facts(step).takers.iter().filter(|it| table.operations[it.0].parameters.len() == 1);
    let mut found = Vec::new();
    if table.of(step).can_fail {
        let mut unwrapped = unary.map(|it| rewrite::viewed(step, &[it.0]));
        found.extend(unwrapped.find(|it| table.of(it).kind == Kind::Builtin));
    }
    let Some(subject) = step.args.first().filter(|it| table.of(it).kind == Kind::Subject) else {
        return found;
    };
    for &(operation, _) in table.facts(subject).takers.iter().filter(|it| it.1 == 0) {
        let mut literals =
            step.parts().into_iter().map(|it| it.1).filter(|it| it.datum != Datum::None);
        let argument = |&ty: &usize| {
            literals
                .find(|it| table.of(it).result == ty)
                .cloned()
                .unwrap_or_else(|| table.simplest(ty))
        };
        let others = table.operations[operation].parameters[1..].iter().map(argument);
        found.push(Term::call(operation, [subject.clone()].into_iter().chain(others).collect()));
    }
    found
}

/// Another maker, on the first parts that fit it: a constructor for a struct's literal, say.
fn remade(table: &Table, maker: usize, term: &Term) -> Option<Term> {
    let mut parts = Vec::new();
    term.visit(&mut |part| parts.extend(Some(part).filter(|it| !table.is_open(it))));
    let mut parts = parts.into_iter().skip(1);
    let parameters = table.operations[maker].parameters.iter();
    let args = parameters.map(|&ty| parts.find(|it| table.of(it).result == ty).cloned());
    let args = args.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
    Some(Term::call(maker, args))
}

/// Whether the way down from `part` stays with its own subject.
fn leads_to_subject(table: &Table, mut part: &Term, path: &[usize]) -> bool {
    for &place in path {
        if table.of(part).kind == Kind::Change && place > 0 {
            return false;
        }
        part = &part.args[place];
    }
    true
}

fn simpler_literals(composer: &Composer<'_>, case: &Term) -> Vec<Term> {
    let mut found = Vec::new();
    for (path, part) in case.parts() {
        for datum in
            simpler(&part.datum, composer.table.of(part).kind, &composer.dictionary.numbers)
        {
            // Equal literals may have to stay so.
            let mut all = case.clone();
            all.visit_mut(&mut |other| {
                if other == part {
                    other.datum = datum.clone();
                }
            });
            let one = case.with(&path, Term { datum, ..part.clone() });
            found.extend((all != one).then_some(all).into_iter().chain([one]));
        }
    }
    found
}

fn simpler(datum: &Datum, kind: Kind, constants: &[i128]) -> Vec<Datum> {
    match (datum, kind) {
        (&Datum::Number(number), Kind::Integer(least, most)) => {
            let size = number.saturating_abs().max(1);
            let sign = if number < 0 { -1 } else { 1 };
            let round = [10_i128.pow(size.ilog10()), 1 << size.ilog2(), (1 << size.ilog2()) - 1];
            let lower = (1..8).map(|shift| size - (size >> shift)).chain([size - 1]);
            let known = constants.iter().take(40).flat_map(|&it| [it, it.saturating_add(1)]);
            let sizes = (0..5).chain(known).chain([size / 1000]).chain(round).chain(lower);
            let numbers = sizes.map(|it| it * sign).chain([size]);
            numbers.filter(|it| (least..=most).contains(it)).map(Datum::Number).collect()
        }
        (Datum::Character(_), _) => {
            "a01b é".chars().map(|it| Datum::Character(it.into())).collect()
        }
        (&Datum::Float(bits), _) => {
            let value = f64::from_bits(bits);
            let rounded = (0..16).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
            let values = [0.0, 1.0, 0.5, 2.0, value.abs()].into_iter().chain(rounded);
            values.map(|it: f64| Datum::Float(it.to_bits())).collect()
        }
        (Datum::Text(text), _) => {
            let texts =
                simpler_items(&Vec::from_iter(text.chars()), &['a', '0', '1', 'b', 'c', 'é']);
            texts.into_iter().map(|it| Datum::Text(String::from_iter(it))).collect()
        }
        (Datum::Bytes(bytes), _) => {
            simpler_items(bytes, b"a01b\0\xff").into_iter().map(Datum::Bytes).collect()
        }
        _ => Vec::new(),
    }
}

fn simpler_items<T: Copy + PartialEq>(items: &[T], plain: &[T]) -> Vec<Vec<T>> {
    let mut found = without_pieces(items);
    found.extend(plain.iter().map(|&new| vec![new; items.len().max(1)]));
    for (place, &old) in items.iter().enumerate().take(80) {
        for &new in plain {
            if !items[..place].contains(&old) && items[place + 1..].contains(&old) {
                found.push(items.iter().map(|&it| if it == old { new } else { it }).collect());
            }
            found.push([&items[..place], &[new], &items[place + 1..]].concat());
        }
    }
    found
}

/// The same edit in every text or number, for arguments that must stay alike.
fn simpler_together(composer: &Composer<'_>, case: &Term) -> Vec<Term> {
    let mut characters = Vec::new();
    case.visit(&mut |part| {
        if let Datum::Text(text) = &part.datum {
            characters.extend(text.chars());
        }
    });
    characters.sort_unstable();
    characters.dedup();
    let in_texts = |edit: &dyn Fn(&str) -> String| {
        let mut edited = case.clone();
        edited.visit_mut(&mut |part| {
            if let Datum::Text(text) = &mut part.datum {
                *text = edit(text);
            }
        });
        edited
    };
    let mut found = Vec::new();
    for &old in characters.iter().take(40) {
        found.extend(
            ["", "a", "b", "c", "d", "0", "1"].map(|new| in_texts(&|it| it.replace(old, new))),
        );
        found.push(in_texts(&|it| it.replacen(old, "", 1)));
    }
    found.push(in_texts(&|it| it.chars().skip(1).collect()));
    found.push(in_texts(&|it| it.chars().take(it.chars().count().saturating_sub(1)).collect()));
    for lower in [|number| number / 2, |number: i128| number - number.signum()] {
        let mut lowered = case.clone();
        lowered.visit_mut(&mut |part| {
            if let (Kind::Integer(least, _), Datum::Number(number)) =
                (composer.table.of(part).kind, &mut part.datum)
            {
                *number = least.max(lower(*number));
            }
        });
        found.push(lowered);
    }
    found
}

/// Takes cheaper candidates that `holds` of, until there is none or it was asked `tries` times.
pub(crate) fn shrink(
    composer: &Composer<'_>,
    mut case: Term,
    mut tries: usize,
    mut holds: impl FnMut(&Term) -> bool,
) -> Term {
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        for pass in PASSES {
            // After a success, the candidates before it would mostly fail again.
            let mut from = 0;
            loop {
                let cost = composer.table.cost(&case);
                let candidates = pass(composer, &case).into_iter().enumerate().skip(from);
                let cheaper = candidates.filter(|(_, it)| composer.table.cost(it) < cost);
                let Some((at, better)) = cheaper.take(tries).find(|(_, it)| {
                    tries -= 1;
                    holds(it)
                }) else {
                    break;
                };
                case = better;
                from = at;
                has_shrunk = true;
            }
        }
    }
    case
}
