//! From a term to statements.

use redden_driver::{Datum, Kind, Outcome, Term};

use super::expected::expected;
use super::names::snake_case;
use super::{Test, literals};
use crate::operations::{Catalog, Operation};
use crate::template::{self, Code};
use crate::ty::{OPTION, RESULT, Ty, VEC, borrow_sign, last_name, list};

/// A test that does not compile, or is red, is tried in the next of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Style {
    Usual,
    /// Each literal that a generic parameter takes states its type.
    Typed,
    /// Each call names its type and its trait in full.
    Explicit,
}

impl Style {
    pub(crate) fn next(self) -> Option<Self> {
        [Self::Typed, Self::Explicit].into_iter().find(|&it| it > self)
    }
}

/// What an expression's surroundings tell the compiler of its type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Context {
    Known,
    /// A bare number is then an `i32` or an `f64`.
    Inferred,
    Receiver,
}

struct Body<'a> {
    catalog: &'a Catalog,
    style: Style,
    lines: Vec<String>,
    variables: Vec<String>,
    subjects: Vec<String>,
    /// The step that is being written has put a borrow of its subject in a variable.
    holds_subject: bool,
}

pub(super) fn statements(catalog: &Catalog, Test { case, original, style }: &Test) -> Vec<String> {
    let mut body = Body::new(catalog, *style);
    let last = match original {
        Outcome::Value(text) => body.assertion(case, text),
        _ => body.statement(case),
    };
    body.lines.into_iter().chain([last]).collect()
}

/// For a report: the statements, and then the expression, with short paths.
pub(crate) fn evidence(catalog: &Catalog, case: &Term) -> String {
    let mut body = Body::new(catalog, Style::Usual);
    let code = body.expression(case, Context::Known, true);
    body.lines.push(code.text);
    template::resolve(&body.lines.join("\n"), last_name)
}

impl<'a> Body<'a> {
    fn new(catalog: &'a Catalog, style: Style) -> Self {
        let (lines, variables, subjects) = Default::default();
        Self { catalog, style, lines, variables, subjects, holds_subject: false }
    }

    fn of(&self, term: &Term) -> &'a Operation {
        &self.catalog.operations[term.operation]
    }

    fn assertion(&mut self, case: &Term, value: &str) -> String {
        let operation = self.of(case);
        let api = &self.catalog.api;
        let template = self.template(operation);
        if let Some((left, right)) = template.split_once(" == ")
            && (operation.verb == "hash"
                || operation.inputs.iter().all(|it| api.implements(it, "Debug")))
        {
            let args = self.arguments(case, Context::Inferred, true);
            let [left, right] = [left, right].map(|side| template::fill(side, &args).whole());
            return format!(
                "assert_{}!({left}, {right});",
                if value == "true" { "eq" } else { "ne" }
            );
        }
        let code = self.expression(case, Context::Known, true);
        let (ty, actual) = match &operation.output {
            Ty::Ref(_, target) if !code.borrow.is_empty() && target.is_sized() => {
                (&**target, code.text.clone())
            }
            other => (other, code.whole()),
        };
        match (value, expected(api, ty, value)) {
            ("true", _) if ty.is("bool") => format!("assert!({actual});"),
            ("false", _) if ty.is("bool") => format!("assert!(!{});", code.receiver()),
            ("NaN", _) => format!("assert!({}.is_nan());", code.receiver()),
            ("[]", _) => format!("assert!({}.is_empty());", code.receiver()),
            (_, Some(expected)) => format!("assert_eq!({actual}, {expected});"),
            (_, None) => {
                format!("assert_eq!(format!(\"{{:?}}\", {actual}), {});", literals::text(value))
            }
        }
    }

    fn statement(&mut self, term: &Term) -> String {
        let Operation { kind, output, must_be_used, shown, .. } = self.of(term);
        let is_result =
            matches!(output.as_named(), Some((RESULT, _))) || self.catalog.api.is_own(output);
        let is_call = shown.ends_with(if *kind == Kind::Function { ")" } else { ".unwrap()" });
        let can_stand = !must_be_used && (*output == Ty::UNIT || is_call && !is_result);
        let code = self.expression(term, Context::Known, true).whole();
        if can_stand { format!("{code};") } else { format!("let _ = {code};") }
    }

    fn template(&self, operation: &'a Operation) -> &'a str {
        if self.style == Style::Explicit { &operation.explicit } else { &operation.shown }
    }

    /// With `is_brief`, the value is not needed after this statement, so it may borrow temporaries.
    fn expression(&mut self, term: &Term, context: Context, is_brief: bool) -> Code {
        let operation = self.of(term);
        let ty = &operation.output;
        let is_mutable = matches!(operation.output, Ty::Ref(true, _));
        match operation.kind {
            Kind::Change => self.change(term),
            Kind::Subject => self
                .borrow(Code::tight(self.subjects.last().cloned().unwrap_or_default()), is_mutable),
            Kind::Borrow => {
                let value = &term.args[0];
                let inner = self.of(&term.args[0]);
                let is_constant = !is_mutable
                    && matches!(inner.kind, Kind::Integer(..) | Kind::Character | Kind::Float);
                let code = match is_brief
                    || is_constant
                    || inner.kind == Kind::Change
                    || matches!(inner.output, Ty::Function(..))
                {
                    true => self.expression(value, context, is_brief),
                    false => self.variable(value),
                };
                self.borrow(code, is_mutable)
            }
            kind if kind.is_literal() => self.literal(&term.datum, ty, context),
            _ => {
                let template =
                    match (context > Context::Known, ty.as_named(), self.template(operation)) {
                        (
                            true,
                            Some((OPTION | RESULT, args)),
                            it @ ("None" | "Ok(§0)" | "Err(§0)"),
                        ) => {
                            let (name, rest) = it.split_at(it.find('(').unwrap_or(it.len()));
                            format!("{name}::<{}>{rest}", list(args))
                        }
                        (true, Some((VEC, _)), "vec![§*]") if term.args.is_empty() => {
                            format!("{}::new()", ty.spell_as_path())
                        }
                        (_, _, it) => it.into(),
                    };
                template::fill(
                    &template,
                    &self.arguments(term, context.min(Context::Inferred), is_brief),
                )
            }
        }
    }

    fn arguments(&mut self, term: &Term, outer: Context, is_brief: bool) -> Vec<Code> {
        let operation = self.of(term);
        let template = self.template(operation);
        let api = &self.catalog.api;
        let is_brief = is_brief
            || matches!(operation.output, Ty::Primitive(_))
            || operation.output == Ty::string();
        let is_long =
            |arg: &&Term| arg.parts().iter().any(|(_, it)| self.of(it).kind == Kind::Function);
        // Two values are easier to read by their names.
        let long = term.args.iter().filter(is_long).count();
        let argument = |(at, arg): (usize, &Term)| {
            let context = match operation.kind {
                _ if at == 0
                    && (template.contains("§.0.") || template.contains("§:0"))
                    && operation.kind == Kind::Function =>
                {
                    Context::Receiver
                }
                Kind::Function if operation.is_inferred.get(at) == Some(&true) => Context::Inferred,
                Kind::Function => Context::Known,
                _ if api.is_own(&operation.output) => Context::Known,
                // A bound on a collection names its items.
                Kind::List if self.style == Style::Usual => Context::Known,
                _ => outer,
            };
            let is_short = operation.kind != Kind::Function || arg.parts().len() <= 4;
            self.expression(arg, context, is_brief && (long < 2 && is_short || self.is_open(arg)))
        };
        term.args.iter().enumerate().map(argument).collect()
    }

    fn is_open(&self, term: &Term) -> bool {
        match self.of(term).kind {
            Kind::Subject => true,
            Kind::Change => self.is_open(&term.args[0]),
            _ => term.args.iter().any(|it| self.is_open(it)),
        }
    }

    fn literal(&mut self, datum: &Datum, ty: &Ty, context: Context) -> Code {
        if let Datum::Text(text) = datum
            && let Some(code) = literals::repeated(text)
        {
            let name = self.declare("text", &code);
            return match context {
                Context::Inferred => Code::tight(format!("{name}.as_str()")),
                _ => Code { borrow: "&", ..Code::tight(name) },
            };
        }
        let is_default = ty.is("i32") || ty.is("f64") || matches!(ty, Ty::Ref(..));
        let states_type = match context {
            Context::Known => false,
            Context::Inferred => !is_default || self.style > Style::Usual,
            Context::Receiver => true,
        };
        literals::literal(datum, ty, states_type)
    }

    fn borrow(&mut self, code: Code, is_mutable: bool) -> Code {
        let declaration = format!("let {} =", code.text);
        if let Some(line) =
            self.lines.iter_mut().find(|it| is_mutable && it.starts_with(&declaration))
        {
            line.insert_str("let ".len(), "mut ");
        }
        let text = if code.borrow.is_empty() { code.text } else { format!("({})", code.whole()) };
        Code {
            borrow: borrow_sign(is_mutable),
            text,
            is_loose: code.is_loose && code.borrow.is_empty(),
        }
    }

    fn variable(&mut self, term: &Term) -> Code {
        let ty = &self.of(term).output;
        let is_slice = matches!(ty, Ty::Ref(..)) && self.of(term).kind.is_literal();
        let code = self.expression(
            term,
            if is_slice { Context::Receiver } else { Context::Inferred },
            false,
        );
        if self.of(term).kind == Kind::Change {
            return code;
        }
        self.holds_subject |= self.is_open(term);
        let name = match (ty.target(), ty.target().as_named()) {
            (Ty::Primitive(_), _) => "value".into(),
            (_, Some((VEC, [item]))) if item.is("u8") => "buffer".into(),
            (Ty::Slice(_), _) | (_, Some((VEC, _))) => "items".into(),
            _ if *ty == Ty::string() => "text".into(),
            _ => snake_case(ty.short_name()),
        };
        Code::tight(self.declare(&name, &code.whole()))
    }

    fn declare(&mut self, wanted: &str, code: &str) -> String {
        let numbered = (2..).map(|it| format!("{wanted}_{it}"));
        let mut names = [wanted.into(), "other".into()].into_iter().chain(numbered);
        let is_free =
            |it: &String| !self.variables.contains(it) && syn::parse_str::<syn::Ident>(it).is_ok();
        let name = names.find(is_free).expect("the numbers do not end");
        self.lines.push(format!("let {name} = {code};"));
        self.variables.push(name.clone());
        name
    }

    fn change(&mut self, term: &Term) -> Code {
        let subject = self.variable(&term.args[0]);
        self.subjects.push(subject.text.clone());
        let outer = self.holds_subject;
        for step in &term.args[1..] {
            let start = self.lines.len();
            self.holds_subject = false;
            // A change that is a whole step has no use for its value.
            match self.of(step).kind {
                Kind::Change => _ = self.change(step),
                _ => {
                    let statement = self.statement(step);
                    self.lines.push(statement);
                }
            }
            if self.holds_subject {
                self.lines.insert(start, "{".into());
                self.lines.push("}".into());
            }
        }
        self.holds_subject = outer;
        self.subjects.pop();
        subject
    }
}
