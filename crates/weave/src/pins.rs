//! The uses that decide an owner's open types. Each is a *pin*; when in doubt, a use is none.

use std::collections::BTreeSet;

use redden_model::Span;
use redden_syntax::span;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use crate::inference::has_blank;
use crate::open_types::{ConcreteNames, Operands, Typing};
use crate::variables::{Origin, Variables};

const WRAPPERS: [&str; 3] = ["Some", "Ok", "Err"];

/// What is known of one owner's types.
#[derive(Default)]
pub(crate) struct Pins {
    /// By variable, whether its type is open.
    pub(crate) is_open: Vec<bool>,
    /// Variables that hold the result of a call, which may be generic in its return type.
    pub(crate) call_results: BTreeSet<usize>,
    all: Vec<Pin>,
    /// Expressions whose type is written where they are used, or whose value is not used.
    typed_by_context: BTreeSet<Span>,
    /// Each `return` or `break` whose value may decide an open type.
    pub(crate) deciding_exits: Vec<Span>,
    /// Where methods are called on open types, which must be decided before that.
    open_receivers: Vec<usize>,
}

struct Pin {
    variable: usize,
    span: Span,
    /// It only gives `variable` the type of this other one.
    like: Option<usize>,
}

impl Pins {
    pub(crate) fn of(
        names: &ConcreteNames,
        variables: &Variables,
        origins: &[Origin<'_>],
        visit: impl FnOnce(&mut PinScan<'_>),
    ) -> Self {
        let mut open = Vec::new();
        for origin in origins {
            let typing = Typing { names, variables, open: &open, offset: None };
            let is_open = match origin {
                Origin::Written(written) => has_blank(written),
                Origin::Value(value) => typing.is_open(value),
                Origin::PartOf(values) => values.iter().any(|value| typing.is_open(value)),
                Origin::Receiver(_) => false,
                Origin::Unknown => true,
            };
            open.push(is_open);
        }
        let typing = Typing { names, variables, open: &open, offset: None };
        let mut scan =
            PinScan { typing, found: Self::default(), result: Exit::Open, has_cfg: false };
        for (variable, origin) in origins.iter().enumerate() {
            match origin {
                Origin::Value(value) => {
                    scan.link(&[variable], value, span(value));
                    if typing.may_be_generic_call(value) {
                        scan.found.call_results.insert(variable);
                    }
                }
                Origin::PartOf(values) if matches!(values[..], [Expr::Range(_)]) => {
                    scan.link(&[variable], values[0], span(values[0]));
                }
                _ => {}
            }
        }
        visit(&mut scan);
        let PinScan { mut found, has_cfg, .. } = scan;
        // A pin may be in code that is not built.
        if has_cfg {
            found.all.clear();
        }
        Self { is_open: open, ..found }
    }

    pub(crate) fn is_typed_by_context(&self, expression: Span) -> bool {
        self.typed_by_context.contains(&expression)
    }

    /// Whether the variable has its type whatever becomes of the code in `edited`.
    pub(crate) fn is_decided_without(&self, variable: usize, edited: Span) -> bool {
        !self.is_open[variable] || self.is_pinned_outside(variable, edited)
    }

    pub(crate) fn is_pinned_outside(&self, variable: usize, edited: Span) -> bool {
        let needed_by = self.open_receivers.iter().copied().filter(|&at| at >= edited.start).min();
        let holds = |pin: &&Pin| {
            !pin.span.overlaps(edited) && needed_by.is_none_or(|needed| pin.span.end <= needed)
        };
        let is_undecided =
            |it| self.is_open[it] || self.call_results.contains(&it) && !self.is_open[variable];
        let mut seen = BTreeSet::from([variable]);
        let mut pending = vec![variable];
        while let Some(variable) = pending.pop() {
            for pin in self.all.iter().filter(|pin| pin.variable == variable).filter(holds) {
                let Some(other) = pin.like.filter(|&other| is_undecided(other)) else {
                    return true;
                };
                if seen.insert(other) {
                    pending.push(other);
                }
            }
        }
        false
    }
}

/// What decides the type of a `return`'s value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Written,
    /// The last expression of the closure or function.
    Tail,
    Open,
}

pub(crate) struct PinScan<'a> {
    typing: Typing<'a>,
    found: Pins,
    result: Exit,
    has_cfg: bool,
}

impl PinScan<'_> {
    pub(crate) fn function(&mut self, output: &syn::ReturnType, block: &syn::Block) {
        if crate::opaque::Opaque::of(output).is_none() {
            self.result = Exit::Written;
            self.tail(block);
        } else if !self.typing.ends_open(block) {
            self.result = Exit::Tail;
        }
        self.visit_block(block);
    }

    fn pin(&mut self, value: &Expr, span: Span) {
        let pins = self.typing.carriers(value).into_iter();
        self.found.all.extend(pins.map(|variable| Pin { variable, span, like: None }));
    }

    fn link(&mut self, variables: &[usize], value: &Expr, span: Span) {
        for other in self.typing.carriers(value) {
            for &variable in variables {
                self.found.all.push(Pin { variable, span, like: Some(other) });
                self.found.all.push(Pin { variable: other, span, like: Some(variable) });
            }
        }
    }

    fn alike(&mut self, left: &Expr, right: &Expr, whole: &Expr) {
        match (self.typing.is_open(left), self.typing.is_open(right)) {
            (true, true) => self.link(&self.typing.carriers(left), right, span(whole)),
            (true, false) => self.pin(left, span(whole)),
            (false, true) => self.pin(right, span(whole)),
            (false, false) => {}
        }
    }

    /// `value` stands where its type is written.
    fn typed(&mut self, value: &Expr) {
        let whole = span(value);
        self.found.typed_by_context.insert(whole);
        self.pin(value, whole);
        let parts = match value {
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => return self.tail(block),
            Expr::If(branch) => {
                self.tail(&branch.then_branch);
                branch.else_branch.iter().map(|(_, other)| &**other).collect()
            }
            Expr::Call(call)
                if is_named(&call.func, |it| WRAPPERS.iter().any(|w| it.is_ident(w))) =>
            {
                call.args.iter().collect()
            }
            Expr::Match(choice) => {
                self.found.typed_by_context.extend(choice.arms.iter().map(span));
                choice.arms.iter().map(|arm| &*arm.body).collect()
            }
            Expr::Paren(inner) => vec![&*inner.expr],
            Expr::Tuple(tuple) => tuple.elems.iter().collect(),
            _ => Vec::new(),
        };
        for part in parts {
            self.typed(part);
        }
    }

    fn tail(&mut self, block: &syn::Block) {
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last() {
            self.typed(tail);
        }
    }

    fn returning(&mut self, result: Exit, expression: &Expr) {
        let outer = std::mem::replace(&mut self.result, result);
        visit::visit_expr(self, expression);
        self.result = outer;
    }

    fn exit(&mut self, exit: &Expr, value: &Expr, result: Exit) {
        match result {
            Exit::Written => {
                self.found.typed_by_context.insert(span(exit));
                self.typed(value);
            }
            Exit::Tail => {}
            Exit::Open => self.found.deciding_exits.push(span(exit)),
        }
    }
}

fn is_named(callee: &Expr, is_meant: impl Fn(&syn::Path) -> bool) -> bool {
    matches!(callee, Expr::Path(path) if is_meant(&path.path))
}

impl Visit<'_> for PinScan<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        let names = self.typing.names;
        match expression {
            Expr::Assign(assign) if !self.typing.is_open(&assign.left) => self.typed(&assign.right),
            Expr::Assign(assign) => self.alike(&assign.left, &assign.right, expression),
            Expr::Async(_) => return self.returning(Exit::Open, expression),
            Expr::Binary(binary) => {
                if matches!(Operands::of(binary.op), Operands::LikeResult | Operands::Alike) {
                    self.alike(&binary.left, &binary.right, expression);
                }
            }
            Expr::Break(syn::ExprBreak { expr: Some(value), .. }) => {
                self.exit(expression, value, Exit::Open);
            }
            Expr::Call(call)
                if is_named(&call.func, |it| it.segments.len() == 1 && names.starts(it)) =>
            {
                for argument in &call.args {
                    self.typed(argument);
                }
            }
            Expr::Closure(closure) => {
                let is_open = self.typing.returns_open(closure);
                return self.returning(if is_open { Exit::Open } else { Exit::Tail }, expression);
            }
            Expr::Index(index) => self.pin(&index.index, span(expression)),
            Expr::MethodCall(call) if self.typing.is_open(&call.receiver) => {
                self.found.open_receivers.push(call.method.span().byte_range().start);
            }
            Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), .. }) => {
                self.alike(start, end, expression);
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                self.exit(expression, value, self.result);
            }
            Expr::Struct(literal) if names.starts(&literal.path) => {
                for field in &literal.fields {
                    self.typed(&field.expr);
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(syn::Local { pat: syn::Pat::Type(typed), init: Some(init), .. })
                if !has_blank(&typed.ty) =>
            {
                self.typed(&init.expr);
            }
            Stmt::Expr(unused, Some(_)) => _ = self.found.typed_by_context.insert(span(unused)),
            _ => {}
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.has_cfg |= attribute.path().is_ident("cfg");
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
