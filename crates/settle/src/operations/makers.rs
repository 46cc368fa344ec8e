//! The operations of the language that make the arguments of a library's functions.

use redden_driver::Kind;

use super::{Builder, Operation};
use crate::ty::{BOX, OPTION, RESULT, STRING, Ty, VEC, importable};

const MOST_ARRAY_LENGTH: usize = 64;

impl Builder<'_> {
    /// Adds the ways to make a type, but for the library's own functions.
    pub(super) fn need(&mut self, ty: &Ty) {
        if ty.depth() > 8 || ty.unnameable().is_some() || !self.needed.insert(ty.clone()) {
            return;
        }
        if let Ty::Ref(is_mutable, target) = ty
            && target.is_sized()
        {
            self.need(target);
            return self.borrow(target, *is_mutable);
        }
        for operation in literal(ty).into_iter().chain(list(ty)).chain(self.constructors(ty)) {
            for input in &operation.inputs {
                self.need(input);
            }
            self.operations.push(operation);
        }
    }

    fn constructors(&self, ty: &Ty) -> Vec<Operation> {
        let make = |inputs: &[Ty], template: &str| {
            Operation::new(Kind::Builtin, inputs, ty.clone(), template)
        };
        let int = |name| Ty::primitive(name);
        let path = ty.spell_as_path();
        match ty {
            Ty::Tuple(parts) if parts.len() == 1 => vec![make(parts, "(§0,)")],
            Ty::Tuple(parts) => vec![make(parts, "(§*)")],
            Ty::Array(item, length) => {
                let length = length.spell().parse().ok().filter(|&it| it <= MOST_ARRAY_LENGTH);
                Vec::from_iter(length.map(|it| make(&vec![(**item).clone(); it], "[§*]")))
            }
            Ty::Function(inputs, output) => {
                closures(inputs, output).iter().map(|it| make(&[], it)).collect()
            }
            Ty::Ref(true, target) => match &**target {
                Ty::Slice(item) => {
                    vec![make(&[Ty::named(VEC, [(**item).clone()]).borrowed(true)], "&mut §.0[..]")]
                }
                _ => Vec::new(),
            },
            Ty::Ref(false, target) if target.as_named().is_some() => {
                vec![make(&[Ty::text()], &format!("{}::new(§0)", target.spell()))]
            }
            Ty::Named(name, _) if self.api.is_own(ty) => {
                let shapes = self.api.shapes(ty).into_iter().filter(|(shape, _)| shape.is_whole);
                let literal = |(shape, fields): (&crate::api::Shape, Vec<Ty>)| {
                    let path = if ty.parts().is_empty() { importable(name) } else { path.clone() };
                    let template = shape.literal(
                        &path,
                        &Vec::from_iter((0..fields.len()).map(|at| format!("§{at}"))),
                    );
                    let verb = shape.variant.clone().unwrap_or_default();
                    Operation {
                        cost: 14 + 6 * fields.len() as u32,
                        verb,
                        ..make(&fields, &template)
                    }
                };
                shapes
                    .filter(|(_, fields)| fields.iter().all(|it| it.unnameable().is_none()))
                    .map(literal)
                    .collect()
            }
            Ty::Named(name, args) => match (name.as_str(), &args[..]) {
                (STRING, _) => vec![make(&[Ty::text()], "§.0.to_string()")],
                (OPTION, value) => vec![make(&[], "None"), make(value, "Some(§0)")],
                (RESULT, [value, error]) => [(value, "Ok(§0)"), (error, "Err(§0)")]
                    .map(|(input, template)| make(std::slice::from_ref(input), template))
                    .into(),
                (
                    BOX | "std::rc::Rc" | "std::sync::Arc" | "std::io::Cursor" | "std::cell::Cell",
                    [value],
                ) if value.is_sized() => {
                    vec![make(args, &format!("{}::new(§0)", importable(name)))]
                }
                (BOX | "std::borrow::Cow" | "std::rc::Rc" | "std::sync::Arc", [value])
                    if !value.is_sized() =>
                {
                    vec![make(&[value.clone().borrowed(false)], &format!("{path}::from(§0)"))]
                }
                ("std::path::PathBuf" | "std::ffi::OsString", _) => {
                    vec![make(&[Ty::text()], &format!("{path}::from(§0)"))]
                }
                ("std::vec::IntoIter", _) => {
                    vec![make(&[Ty::named(VEC, args.clone())], "§.0.into_iter()")]
                }
                ("std::ops::Range", [end]) => vec![make(&[end.clone(), end.clone()], "§0..§1")],
                ("std::ops::RangeInclusive", [end]) => {
                    vec![make(&[end.clone(), end.clone()], "§0..=§1")]
                }
                ("std::ops::RangeFrom", _) => vec![make(args, "§0..")],
                ("std::ops::RangeTo", _) => vec![make(args, "..§0")],
                ("std::ops::RangeFull", _) => vec![make(&[], "..")],
                ("std::cmp::Ordering", _) => ["Less", "Equal", "Greater"]
                    .map(|it| make(&[], &format!("{path}::{it}")))
                    .into(),
                ("std::time::Duration", _) => vec![
                    make(&[int("u64")], &format!("{path}::from_secs(§0)")),
                    make(&[int("u64")], &format!("{path}::from_millis(§0)")),
                    make(&[int("u64"), int("u32")], &format!("{path}::new(§*)")),
                ],
                ("std::time::SystemTime", _) => {
                    vec![make(
                        &[Ty::named("std::time::Duration", [])],
                        "«std::time::UNIX_EPOCH» + §0",
                    )]
                }
                ("std::hash::RandomState", _) => vec![make(&[], &format!("{path}::new()"))],
                _ => Vec::from_iter(non_zero(name, args).map(|(name, input)| {
                    let body = format!(
                        "match {name}::new(a0) {{ Some(r) => f.give(r), None => f.misfit(&0) }}"
                    );
                    make(&[input], &format!("{name}::new(§0).unwrap()")).with_body(body)
                })),
            },
            _ => Vec::new(),
        }
    }
}

/// The usual name of a `NonZero` type, and its integer.
fn non_zero(path: &str, args: &[Ty]) -> Option<(String, Ty)> {
    let integer = match (path.strip_prefix("std::num::NonZero")?, args) {
        ("", [integer]) => integer.spell(),
        (name, _) => name.to_lowercase(),
    };
    let name = format!("std::num::NonZero{}{}", integer.get(..1)?.to_uppercase(), &integer[1..]);
    Some((importable(&name), Ty::Primitive(integer)))
}

fn literal(ty: &Ty) -> Option<Operation> {
    let bytes = Ty::primitive("u8").slice().borrowed(false);
    let (kind, value) = match (ty, ty.range()) {
        (_, Some((least, most))) => (Kind::Integer(least, most), "f.number() as _"),
        (Ty::Width, _) => (Kind::Integer(1, 24), "f.number() as _"),
        _ if ty.is("bool") => (Kind::Integer(0, 1), "f.number() == 1"),
        _ if ty.is("char") => (Kind::Character, "f.character()"),
        _ if ty.is("f32") || ty.is("f64") => (Kind::Float, "f.float() as _"),
        _ if *ty == Ty::text() => (Kind::Text, "f.text()"),
        _ if *ty == bytes => (Kind::Bytes, "f.bytes()"),
        _ if *ty == Ty::named(VEC, [Ty::primitive("u8")]) => (Kind::Bytes, "f.bytes().to_vec()"),
        _ => return None,
    };
    Some(Operation { cost: 2, ..Operation::new(kind, [], ty.clone(), value) })
}

fn list(ty: &Ty) -> Option<Operation> {
    let (item, template, suffix) = match (ty, ty.as_named()) {
        (_, Some((VEC, [item]))) => (item, "vec![§*]", ""),
        (Ty::Ref(false, target), _) if let Ty::Slice(item) = &**target => {
            (&**item, "&[§*]", ".leak()")
        }
        _ => return None,
    };
    let body =
        format!("let r: {} = f.take_all::<{}>(){suffix}; f.give(r)", ty.spell(), item.spell());
    (!item.is("u8"))
        .then(|| Operation::new(Kind::List, [item.clone()], ty.clone(), template).with_body(body))
}

/// A few closures that fit a signature. Each uses at most one of its arguments.
fn closures(inputs: &[Ty], output: &Ty) -> Vec<String> {
    let closure = |used: Option<usize>, body: &str| {
        let names = (0..inputs.len()).map(|at| if Some(at) == used { "x" } else { "_" });
        format!("|{}| {body}", Vec::from_iter(names).join(", "))
    };
    let number = inputs.iter().rposition(|it| it.target().range().is_some());
    let read = if number.is_some_and(|at| matches!(inputs[at], Ty::Ref(..))) { "*x" } else { "x" };
    let constants: &[&str] = match output.as_named() {
        _ if output.is("bool") => &["true", "false"],
        _ if output.range().is_some() => &["7"],
        _ if *output == Ty::UNIT => &["()"],
        Some((OPTION, [value])) if value.range().is_some() => &["None", "Some(7)"],
        Some((RESULT, [value, error])) if value.range().is_some() && error.range().is_some() => {
            &["Ok(7)", "Err(7)"]
        }
        Some(("std::cmp::Ordering", _)) => {
            &["«std::cmp::Ordering»::Less", "«std::cmp::Ordering»::Greater"]
        }
        _ => &["Default::default()"],
    };
    let typed = |constant: &str| match (constant.split_once('('), output.as_named()) {
        (Some((name @ ("Ok" | "Err"), rest)), Some((_, args))) => {
            format!("{name}::<{}>({rest}", crate::ty::list(args))
        }
        (None, Some((OPTION, args))) => format!("None::<{}>", crate::ty::list(args)),
        _ if constant.starts_with("Default") => format!("{}::default()", output.spell_as_path()),
        _ => constant.into(),
    };
    let mut found = Vec::from_iter(constants.iter().map(|it| closure(None, &typed(it))));
    match number.map(|at| &inputs[at]) {
        Some(_) if output.is("bool") => found.push(closure(number, &format!("{read} % 2 == 0"))),
        Some(Ty::Ref(true, _)) if *output == Ty::UNIT => found.push(closure(number, "*x = 7")),
        Some(input) if input.target() == output => found.push(closure(number, read)),
        _ => {}
    }
    found
}
