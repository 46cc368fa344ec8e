//! The operations of the language that take the results of a library's functions apart.

use redden_driver::{Kind, PENALTY};

use super::{Builder, Operation};
use crate::api::item_of_std;
use crate::ty::{BOX, OPTION, RESULT, Ty, VEC, borrow_sign};

impl Builder<'_> {
    /// Adds the ways to look into a type, but for the library's own functions.
    pub(super) fn offer(&mut self, ty: &Ty) {
        if ty.depth() > 8
            || ty.unnameable().is_some()
            || *ty == Ty::UNIT
            || !self.offered.insert(ty.clone())
        {
            return;
        }
        let is_plain = self.api.is_plain(ty);
        if is_plain {
            let show = Operation::new(Kind::Show, [ty.clone()], Ty::string(), "");
            self.operations.push(show.with_body("f.show(&a0)"));
        }
        if is_plain && !self.is_of_library(ty) {
            return;
        }
        let views = match ty {
            Ty::Ref(is_mutable, target) => self.views_of_borrowed(ty, target, *is_mutable),
            _ => {
                for is_mutable in [false, true] {
                    if !is_mutable || matches!(ty, Ty::Tuple(_)) || !self.setters(ty).is_empty() {
                        self.borrow(ty, is_mutable);
                        self.offer(&ty.clone().borrowed(is_mutable));
                    }
                }
                views_of_owned(ty)
            }
        };
        for view in views.into_iter().filter(|it| it.output.unnameable().is_none()) {
            self.offer(&view.output);
            for other in &view.inputs[1..] {
                self.need(other);
            }
            self.operations.push(Operation { is_source: self.is_of_library(&view.output), ..view });
        }
    }

    /// For the public fields of a struct that has no literal.
    fn setters(&self, ty: &Ty) -> Vec<Operation> {
        let shapes = self.api.shapes(ty).into_iter();
        let open = shapes.filter(|(shape, _)| shape.variant.is_none() && !shape.is_whole);
        let fields = open.flat_map(|(shape, types)| shape.fields.iter().map(|it| &it.0).zip(types));
        let setter = |(name, field): (&String, Ty)| {
            let inputs = [ty.clone().borrowed(true), field];
            let set = Operation::new(Kind::Builtin, inputs, Ty::UNIT, format!("§.0.{name} = §1"));
            Operation { verb: format!("setting {name}"), ..set }
        };
        fields.filter(|(_, it)| it.unnameable().is_none()).map(setter).collect()
    }

    fn views_of_borrowed(&self, ty: &Ty, target: &Ty, is_mutable: bool) -> Vec<Operation> {
        let sign = borrow_sign(is_mutable);
        let int = Ty::primitive;
        let part = |name: &str, field: &Ty| {
            let verb = if name.starts_with(char::is_alphabetic) { name } else { "" };
            view(ty, field.clone().borrowed(is_mutable), &format!("{sign}§.0.{name}"), verb)
        };
        let mut views = Vec::new();
        if let Ty::Tuple(parts) = target {
            views.extend(parts.iter().enumerate().map(|(at, it)| part(&at.to_string(), it)));
        }
        if is_mutable {
            let shared = view(ty, target.clone().borrowed(false), "&§@0", "");
            return views.into_iter().chain(self.setters(target)).chain([shared]).collect();
        }
        for (shape, types) in
            self.api.shapes(target).into_iter().filter(|it| it.0.variant.is_none())
        {
            views.extend(shape.fields.iter().zip(&types).map(|((name, _), it)| part(name, it)));
        }
        let method = |name: &str, output: Ty| view(ty, output, &format!("§.0.{name}()"), name);
        match (target, target.as_named()) {
            (Ty::Slice(item) | Ty::Array(item, _), _) => views.extend(items(ty, item)),
            (_, Some((VEC, [item]))) => views.extend(items(ty, item)),
            (Ty::Ref(_, inner), _) => {
                views.push(view(ty, (**inner).clone().borrowed(false), "&*§@0", ""))
            }
            (_, Some((BOX | "std::rc::Rc" | "std::sync::Arc" | "std::borrow::Cow", [inner]))) => {
                views.push(view(ty, inner.clone().borrowed(false), "&*§@0", ""));
            }
            (_, Some((OPTION, _))) => {
                views.extend(["is_some", "is_none"].map(|it| method(it, int("bool"))))
            }
            (_, Some((RESULT, _))) => {
                views.extend(["is_ok", "is_err"].map(|it| method(it, int("bool"))))
            }
            (_, Some(("std::io::Error", _))) => {
                views.push(method("kind", Ty::named("std::io::ErrorKind", [])))
            }
            (_, Some(("std::time::Duration", _))) => views.push(method("as_nanos", int("u128"))),
            (_, Some(("std::path::Path" | "std::path::PathBuf", _))) => {
                views.push(method("to_str", Ty::named(OPTION, [Ty::text()])));
            }
            (_, Some(("std::time::SystemTime", _))) => {
                let template = "§.0.duration_since(«std::time::UNIX_EPOCH»).unwrap()";
                views.push(view(ty, Ty::named("std::time::Duration", []), template, ""));
            }
            _ => {}
        }
        let is_of_std = !self.api.is_own(target.target());
        if is_of_std && self.api.is_error(target) {
            views.push(Operation {
                cost: PENALTY,
                ..view(ty, Ty::string(), "§.0.to_string()", "message")
            });
        }
        if is_of_std && self.api.implements(target, "Debug") {
            let debug = view(ty, Ty::string(), "format!(\"{:?}\", §_0)", "debug");
            views.push(Operation { cost: PENALTY + 110, ..debug });
        }
        views
    }
}

fn view(input: &Ty, output: Ty, template: &str, verb: &str) -> Operation {
    Operation {
        verb: verb.into(),
        ..Operation::new(Kind::Builtin, [input.clone()], output, template)
    }
}

fn items(ty: &Ty, item: &Ty) -> Vec<Operation> {
    let nth = |(at, verb): (usize, &str)| {
        let body =
            format!("match a0.get({at}) {{ Some(r) => f.give(r), None => f.misfit(&a0.len()) }}");
        view(ty, item.clone().borrowed(false), &format!("&§.0[{at}]"), verb).with_body(body)
    };
    let length = view(ty, Ty::primitive("usize"), "§.0.len()", "len");
    [(0, "first"), (1, "second")].map(nth).into_iter().chain([length]).collect()
}

pub(super) fn collect(iterator: &Ty, item: &Ty) -> Operation {
    let all = view(iterator, Ty::named(VEC, [item.clone()]), "§.0.collect::<Vec<_>>()", "items");
    all.with_body(format!("f.collect::<{}>(&mut {{ a0 }})", item.spell()))
}

fn views_of_owned(ty: &Ty) -> Vec<Operation> {
    let unwrap = |output: &Ty, name: &str, fits: &str, other: &str| {
        let body = format!("match a0 {{ {fits}(r) => f.give(r), {other} }}");
        let verb = if fits == "Err" { "error" } else { "" };
        let operation = view(ty, output.clone(), &format!("§.0.{name}()"), verb);
        Operation { weight: 6, ..operation.with_body(body) }
    };
    match (ty, ty.as_named()) {
        (_, Some((OPTION, [value]))) => {
            vec![unwrap(value, "unwrap", "Some", "None => f.misfit(&\"None\")")]
        }
        (_, Some((RESULT, [value, error]))) => vec![
            unwrap(value, "unwrap", "Ok", "Err(e) => f.misfit(&Err::<(), _>(e))"),
            Operation {
                weight: 2,
                ..unwrap(error, "unwrap_err", "Err", "Ok(v) => f.misfit(&Ok::<_, ()>(v))")
            },
        ],
        (Ty::Tuple(parts), _) => parts
            .iter()
            .enumerate()
            .map(|(at, it)| view(ty, it.clone(), &format!("§.0.{at}"), ""))
            .collect(),
        (_, Some((VEC, _))) => Vec::new(),
        _ => Vec::from_iter(item_of_std(ty).map(|item| collect(ty, &item))),
    }
}
