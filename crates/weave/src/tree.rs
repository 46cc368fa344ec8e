//! A file's statements, expressions and arms as plain data, with the code that owns them.

use std::collections::BTreeSet;

use redden_model::Span;
use redden_syntax::{branches, rule_bodies, span};
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use crate::constant::Constant;
use crate::inference;
use crate::opaque::Opaque;
use crate::shape::{Position, Shape, binds_names, looks_constant};

#[derive(Default)]
pub(crate) struct Tree {
    /// Parents before children, and in the order of the text.
    pub(crate) nodes: Vec<Node>,
    pub(crate) owners: Vec<Owner>,
    /// In the order of the text.
    pub(crate) constants: Vec<Constant>,
}

/// Code that is woven, and given up, as one: a function, a macro's rule, or a closure in a constant.
#[derive(Default)]
pub(crate) struct Owner {
    pub(crate) span: Span,
    pub(crate) function: Option<Function>,
    /// It may run, or be expanded into code that runs, while compiling.
    pub(crate) may_be_const: bool,
    /// The offset just inside each loop's body.
    pub(crate) loops: Vec<usize>,
    /// Its variables whose types depend on how they are used.
    pub(crate) loose_names: BTreeSet<String>,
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
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// Nothing can be put round it.
    Closed,
    Statement,
    Expression(Shape, Position),
    /// An arm that a later one stands in for, so that it can be given a guard.
    Arm(Arm),
}

#[derive(Clone, Copy)]
pub(crate) struct Arm {
    pub(crate) pattern_end: usize,
    pub(crate) guard: Option<Span>,
    /// No other arm says what type the `match` has.
    pub(crate) pins_type: bool,
}

impl Tree {
    pub(crate) fn of(file: &syn::File) -> Self {
        let mut builder = Builder::default();
        builder.visit_file(file);
        builder.tree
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

#[derive(Default)]
struct Builder {
    tree: Tree,
    node: Option<usize>,
    owner: Option<usize>,
}

impl Builder {
    fn within(&mut self, span: Span, kind: Kind, visit: impl FnOnce(&mut Self)) {
        let (outer, owner) = (self.node, self.owner);
        let depth = outer.map_or(1, |outer| self.tree.nodes[outer].depth + 1);
        let parent = outer.filter(|&outer| self.tree.nodes[outer].owner == owner);
        self.node = Some(self.tree.nodes.len());
        self.tree.nodes.push(Node { span, parent, outer, depth, owner, kind });
        visit(self);
        self.node = outer;
    }

    fn owned_by(&mut self, owner: Option<Owner>, span: Span, visit: impl FnOnce(&mut Self)) {
        let index = owner.is_some().then_some(self.tree.owners.len());
        self.tree.owners.extend(owner);
        let outer = std::mem::replace(&mut self.owner, index);
        self.within(span, Kind::Closed, visit);
        self.owner = outer;
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        block: &syn::Block,
    ) {
        let body = Span::from(block.brace_token.span.join().byte_range());
        let inner = attributes
            .iter()
            .rfind(|attribute| matches!(attribute.style, syn::AttrStyle::Inner(_)));
        let entry = inner.map_or(body.start + 1, |attribute| span(attribute).end);
        let function = Function { body, entry, opaque: Opaque::of(&signature.output) };
        let whole = Span::new(signature.ident.span().byte_range().start, body.end);
        let owner = Owner {
            span: whole,
            function: Some(function),
            may_be_const: signature.constness.is_some(),
            ..Owner::default()
        };
        self.owned_by(Some(owner), body, |this| this.visit_block(block));
    }

    /// A value computed while compiling. Only its closures and functions run later.
    fn constant(&mut self, value: &Expr) {
        // A twin of the enclosing function can hold a changed copy, so long as it is sure to end.
        if !looks_constant(value) {
            self.owned_by(None, span(value), |this| this.expression(value, Position::Fixed));
        }
    }

    fn expression(&mut self, expression: &Expr, position: Position) {
        let visit = |this: &mut Self| {
            visit::visit_expr(&mut Children { builder: this, expression, position }, expression)
        };
        match (self.owner, expression) {
            (None, Expr::Closure(_)) => {
                let owner = Owner { span: span(expression), ..Owner::default() };
                self.owned_by(Some(owner), span(expression), visit);
            }
            (None, _) => visit(self),
            (Some(owner), _) => {
                if let Some(body) = loop_body(expression) {
                    self.tree.owners[owner]
                        .loops
                        .push(body.brace_token.span.open().byte_range().end);
                }
                self.within(
                    span(expression),
                    Kind::Expression(Shape::of(expression), position),
                    visit,
                );
            }
        }
    }

    fn arms(&mut self, arms: &[syn::Arm]) {
        let catch_all = arms.iter().rposition(|arm| {
            arm.attrs.is_empty() && arm.guard.is_none() && matches!(arm.pat, syn::Pat::Wild(_))
        });
        let typed_arms = arms.iter().filter(|arm| inference::has_own_type(&arm.body)).count();
        for (index, arm) in arms.iter().enumerate() {
            let guard = arm.guard.as_ref().map(|(_, guard)| &**guard);
            let can_guard =
                Some(index) < catch_all && arm.attrs.is_empty() && !guard.is_some_and(binds_names);
            let kind = can_guard.then(|| Arm {
                pattern_end: span(&arm.pat).end,
                guard: guard.map(span),
                pins_type: typed_arms <= 1,
            });
            self.within(span(arm), kind.map_or(Kind::Closed, Kind::Arm), |this| {
                if let Some(guard) = guard {
                    this.expression(guard, Position::Condition);
                }
                this.expression(&arm.body, Position::Statement);
            });
        }
    }
}

fn loop_body(expression: &Expr) -> Option<&syn::Block> {
    match expression {
        Expr::ForLoop(looping) => Some(&looping.body),
        Expr::Loop(looping) => Some(&looping.body),
        Expr::While(looping) => Some(&looping.body),
        _ => None,
    }
}

impl Visit<'_> for Builder {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(block) = &item.default {
            self.function(&item.attrs, &item.sig, block);
        }
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        // A macro's rule may never be expanded, and then nothing would be compared.
        if self.owner.is_none_or(|owner| !self.tree.owners[owner].may_be_const) {
            self.tree.constants.extend(Constant::of(item));
        }
        visit::visit_item_const(self, item);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        for statement in branches(&item.mac).iter().flat_map(|branch| &branch.statements) {
            self.visit_stmt(statement);
        }
        for body in rule_bodies(item) {
            if let (Some(first), Some(last)) = (body.first(), body.last()) {
                let whole = Span::new(span(first).start, span(last).end);
                let owner = Owner { span: whole, may_be_const: true, ..Owner::default() };
                self.owned_by(Some(owner), whole, |this| {
                    for statement in &body {
                        this.visit_stmt(statement);
                    }
                });
            }
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        let can_wrap = matches!(statement, Stmt::Expr(..) | Stmt::Macro(_));
        let kind = if can_wrap { Kind::Statement } else { Kind::Closed };
        self.within(span(statement), kind, |this| match statement {
            Stmt::Expr(expression, _) => this.expression(expression, Position::Statement),
            Stmt::Local(local) => {
                if let Some(owner) = this.owner {
                    this.tree.owners[owner].loose_names.extend(inference::loose_names(local));
                }
                if let Some(init) = &local.init {
                    this.expression(&init.expr, Position::Free);
                    if let Some((_, block)) = &init.diverge {
                        this.expression(block, Position::Block);
                    }
                }
            }
            Stmt::Item(item) => this.visit_item(item),
            Stmt::Macro(_) => {}
        });
    }

    /// Only reached outside statements: in constants, discriminants and types.
    fn visit_expr(&mut self, value: &Expr) {
        self.constant(value);
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

/// Visits the expressions directly inside one.
struct Children<'a> {
    builder: &'a mut Builder,
    expression: &'a Expr,
    position: Position,
}

impl Visit<'_> for Children<'_> {
    fn visit_expr(&mut self, child: &Expr) {
        match self.expression {
            Expr::Repeat(repeat) if std::ptr::eq(&*repeat.len, child) => {
                self.builder.constant(child)
            }
            _ => {
                self.builder.expression(child, Position::of(child, self.expression, self.position))
            }
        }
    }

    fn visit_expr_const(&mut self, block: &syn::ExprConst) {
        self.builder.owned_by(None, span(block), |_| {});
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        self.builder.expression(&choice.expr, Position::Free);
        self.builder.arms(&choice.arms);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.builder.visit_block(block);
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_pat(&mut self, _: &syn::Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
}
