//! Walks a parsed file, and records its nodes and owners.

use redden_model::Span;
use redden_syntax::{Arguments, Edition, branches, is_standard_macro, rule_bodies, span};
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use super::{Arm, Function, Kind, Node, Owner, Tree};
use crate::constant::Constant;
use crate::inference;
use crate::items::{ExportingMacros, Exports};
use crate::iterators::sampler_of;
use crate::opaque::Opaque;
use crate::open_types::{ConcreteNames, Typing};
use crate::pins::Pins;
use crate::shape::{
    Position, Shape, binds_names, is_signed_literal, looks_constant, may_overwrite_left_operand,
};
use crate::temporaries::{leaves_temporary, takes_whole_value};
use crate::variables::Variables;

impl Tree {
    pub(crate) fn of(file: &syn::File, edition: Edition, macros: &ExportingMacros) -> Self {
        let tree = Self { concrete_names: ConcreteNames::of(file), ..Self::default() };
        let mut builder = Builder {
            tree,
            edition,
            macros,
            node: None,
            owner: None,
            is_unsafe: false,
            implemented: None,
        };
        builder.visit_file(file);
        builder.tree
    }
}

struct Builder<'a> {
    tree: Tree,
    edition: Edition,
    macros: &'a ExportingMacros,
    node: Option<usize>,
    owner: Option<usize>,
    is_unsafe: bool,
    /// The trait of the innermost `impl`.
    implemented: Option<syn::Path>,
}

impl Builder<'_> {
    fn within(
        &mut self,
        span: Span,
        kind: Kind,
        ends_temporaries: bool,
        visit: impl FnOnce(&mut Self),
    ) {
        let outer = self.node;
        let owner = self.owner;
        let depth = outer.map_or(1, |outer| self.tree.nodes[outer].depth + 1);
        let parent = outer.filter(|&outer| self.tree.nodes[outer].owner == owner);
        self.node = Some(self.tree.nodes.len());
        let node =
            Node { span, parent, outer, depth, owner, kind, ends_temporaries, can_probe: true };
        self.tree.nodes.push(node);
        visit(self);
        self.node = outer;
    }

    fn owned_by(&mut self, owner: Option<Owner>, span: Span, visit: impl FnOnce(&mut Self)) {
        let index = owner.is_some().then_some(self.tree.owners.len());
        self.tree.owners.extend(owner.map(|owner| Owner { outer: self.owner, ..owner }));
        let outer = std::mem::replace(&mut self.owner, index);
        self.within(span, Kind::Closed, true, visit);
        self.owner = outer;
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        block: &syn::Block,
        sampler: Option<&'static str>,
    ) {
        let body = Span::from(block.brace_token.span.join().byte_range());
        let inner = attributes
            .iter()
            .rfind(|attribute| matches!(attribute.style, syn::AttrStyle::Inner(_)));
        let entry = inner.map_or(body.start + 1, |attribute| span(attribute).end);
        let has_items = block.stmts.iter().any(|it| matches!(it, Stmt::Item(_)));
        let opaque = Opaque::of(&signature.output);
        let is_async = signature.asyncness.is_some();
        let function = Function { body, entry, opaque, is_async, has_items, sampler };
        let (variables, origins) = Variables::collect(|it| it.function(signature, block));
        let pins = Pins::of(&self.tree.concrete_names, &variables, &origins, |scan| {
            scan.function(&signature.output, block);
        });
        let whole = Span::new(signature.ident.span().byte_range().start, body.end);
        let owner = Owner {
            span: whole,
            function: Some(function),
            may_be_const: signature.constness.is_some(),
            exports: Exports::of(self.macros, &block.stmts),
            variables,
            pins,
            ..Owner::default()
        };
        let outer = std::mem::replace(&mut self.is_unsafe, signature.unsafety.is_some());
        self.owned_by(Some(owner), body, |this| this.block(block, true));
        self.is_unsafe = outer;
    }

    /// An owner that is no function.
    fn owner_of(&self, statements: &[Stmt], whole: Span) -> Owner {
        let (variables, origins) = Variables::collect(|it| it.statements(statements, whole.end));
        let pins = Pins::of(&self.tree.concrete_names, &variables, &origins, |scan| {
            for statement in statements {
                scan.visit_stmt(statement);
            }
        });
        let exports = Exports::of(self.macros, statements);
        Owner { span: whole, variables, pins, exports, ..Owner::default() }
    }

    /// `ends_temporaries` is true of the block itself.
    fn block(&mut self, block: &syn::Block, ends_temporaries: bool) {
        // Before 2024, the last expression's temporaries outlive the block and its variables.
        let may_declare = |statement: &Stmt| match statement {
            Stmt::Local(local) => !self.declares_no_destructor(local),
            Stmt::Macro(call) => !is_standard_macro(&call.mac),
            Stmt::Expr(..) | Stmt::Item(_) => false,
        };
        let tail_ends = self.edition >= Edition::E2024
            || ends_temporaries && !block.stmts.iter().rev().skip(1).any(may_declare);
        self.statements(&block.stmts, tail_ends);
    }

    fn declares_no_destructor(&self, local: &syn::Local) -> bool {
        let end = local.semi_token.span.byte_range().end;
        // `let a = &guard()` keeps the guard as long as `a`.
        let extends = local.init.as_ref().is_some_and(|init| {
            matches!(&*init.expr, Expr::Reference(_)) && leaves_temporary(&init.expr, self.edition)
        });
        !extends
            && self.owner.is_some_and(|owner| {
                self.tree.owners[owner].variables.declared_at(end).all(|it| it.has_no_destructor)
            })
    }

    fn statements(&mut self, statements: &[Stmt], tail_ends_temporaries: bool) {
        for (index, statement) in statements.iter().enumerate() {
            let is_value = match statement {
                Stmt::Expr(_, semicolon) => semicolon.is_none(),
                Stmt::Macro(call) => call.semi_token.is_none(),
                Stmt::Item(_) | Stmt::Local(_) => false,
            };
            let is_tail = is_value && index + 1 == statements.len();
            let node = self.tree.nodes.len();
            self.statement(statement, !is_tail || tail_ends_temporaries);
            if index + 1 < statements.len() && may_leave_a_guard(statement) {
                self.tree.nodes[node].kind = Kind::FixedStatement;
            }
            // Without the last statement, the one before it would be the block's last expression.
            if let [.., Stmt::Expr(before, None), _] = statements
                && index + 1 == statements.len()
                && !tail_ends_temporaries
                && leaves_temporary(before, self.edition)
            {
                self.tree.nodes[node].kind = Kind::FixedStatement;
            }
        }
    }

    fn statement(&mut self, statement: &Stmt, ends_temporaries: bool) {
        let kind = match statement {
            Stmt::Macro(call) if may_bind_a_name(call) => Kind::FixedStatement,
            Stmt::Expr(..) | Stmt::Macro(_) => Kind::Statement,
            Stmt::Local(_) => Kind::FixedStatement,
            Stmt::Item(_) => Kind::Closed,
        };
        self.within(span(statement), kind, ends_temporaries, |this| match statement {
            // A value that a `;` throws away is dropped before the temporaries that it was made of.
            Stmt::Expr(expression, semicolon) => {
                let ends_temporaries = ends_temporaries && semicolon.is_none();
                this.expression(expression, Position::Statement, ends_temporaries);
            }
            Stmt::Local(local) => {
                if let Some(owner) = this.owner {
                    this.tree.owners[owner].loose_names.extend(inference::loose_names(local));
                }
                if let Some(init) = &local.init {
                    this.expression(&init.expr, Position::Free, takes_whole_value(&local.pat));
                    if let Some((_, block)) = &init.diverge {
                        this.expression(block, Position::Block, true);
                    }
                }
            }
            Stmt::Item(item) => this.visit_item(item),
            Stmt::Macro(_) => {}
        });
    }

    /// A value computed while compiling. Only its closures and functions run later.
    fn constant(&mut self, value: &Expr) {
        // A twin of the enclosing function can hold a changed copy, so long as it is sure to end.
        if !looks_constant(value) {
            self.owned_by(None, span(value), |this| this.expression(value, Position::Fixed, true));
        }
    }

    fn expression(&mut self, expression: &Expr, position: Position, ends_temporaries: bool) {
        let visit = |this: &mut Self| {
            let outer = this.is_unsafe;
            this.is_unsafe |= matches!(expression, Expr::Unsafe(_));
            let mut children = Children { builder: this, expression, position, ends_temporaries };
            visit::visit_expr(&mut children, expression);
            this.is_unsafe = outer;
        };
        match (self.owner, expression) {
            (None, Expr::Closure(_)) => {
                let owner =
                    self.owner_of(&[Stmt::Expr(expression.clone(), None)], span(expression));
                self.owned_by(Some(owner), span(expression), visit);
            }
            (None, _) => visit(self),
            (Some(owner), _) => {
                if let Some(body) = loop_body(expression) {
                    self.tree.owners[owner]
                        .loops
                        .push(body.brace_token.span.open().byte_range().end);
                }
                let index = self.tree.nodes.len();
                let kind = Kind::Expression(Shape::of(expression), position);
                self.within(span(expression), kind, ends_temporaries, visit);
                let is_read_late = self.is_unsafe && may_overwrite_left_operand(expression);
                self.tree.nodes[index].can_probe =
                    !self.tree.owners[owner].may_be_const && !is_read_late;
            }
        }
    }

    fn is_open(&self, value: &Expr) -> bool {
        self.owner.map(|owner| &self.tree.owners[owner]).is_none_or(|owner| {
            let names = &self.tree.concrete_names;
            let variables = &owner.variables;
            Typing { names, variables, open: &owner.pins.is_open, offset: None }.is_open(value)
        })
    }

    fn arms(&mut self, arms: &[syn::Arm], scrutinee: Span) {
        let catch_all = arms.iter().rposition(|arm| {
            arm.attrs.is_empty() && arm.guard.is_none() && matches!(arm.pat, syn::Pat::Wild(_))
        });
        let typed_arms = arms.iter().filter(|arm| inference::has_own_type(&arm.body)).count();
        let is_open = Vec::from_iter(arms.iter().map(|arm| self.is_open(&arm.body)));
        let closed_arms = is_open.iter().filter(|&&is_open| !is_open).count();
        for (index, arm) in arms.iter().enumerate() {
            let has_closed_other = closed_arms > usize::from(!is_open[index]);
            let is_bare_number = is_open[index] && is_signed_literal(&arm.body);
            let guard = arm.guard.as_ref().map(|(_, guard)| &**guard);
            let can_guard =
                Some(index) < catch_all && arm.attrs.is_empty() && !guard.is_some_and(binds_names);
            let kind = can_guard.then(|| Arm {
                pattern_end: span(&arm.pat).end,
                guard: guard.map(span),
                scrutinee,
                decides_type: typed_arms <= 1 || !has_closed_other && !is_bare_number,
            });
            self.within(span(arm), kind.map_or(Kind::Closed, Kind::Arm), true, |this| {
                if let Some(guard) = guard {
                    this.expression(guard, Position::Condition, true);
                }
                this.expression(&arm.body, Position::Statement, true);
            });
        }
    }
}

pub(crate) fn loop_body(expression: &Expr) -> Option<&syn::Block> {
    match expression {
        Expr::ForLoop(looping) => Some(&looping.body),
        Expr::Loop(looping) => Some(&looping.body),
        Expr::While(looping) => Some(&looping.body),
        _ => None,
    }
}

impl Visit<'_> for Builder<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block, None);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let implemented = item.trait_.as_ref().map(|(_, path, _)| path.clone());
        let outer = std::mem::replace(&mut self.implemented, implemented);
        visit::visit_item_impl(self, item);
        self.implemented = outer;
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        let sampler = self.implemented.as_ref().and_then(|path| sampler_of(path, item));
        self.function(&item.attrs, &item.sig, &item.block, sampler);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(block) = &item.default {
            self.function(&item.attrs, &item.sig, block, None);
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
                let owner =
                    Owner { is_rule: true, may_be_const: true, ..self.owner_of(&body, whole) };
                // A rule's last expression may become a part of any other.
                self.owned_by(Some(owner), whole, |this| this.statements(&body, false));
            }
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        self.statement(statement, true);
    }

    /// Only reached outside statements: in constants, discriminants and types.
    fn visit_expr(&mut self, value: &Expr) {
        self.constant(value);
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

/// Visits the expressions directly inside one.
struct Children<'a, 'b> {
    builder: &'a mut Builder<'b>,
    expression: &'a Expr,
    position: Position,
    ends_temporaries: bool,
}

impl Visit<'_> for Children<'_, '_> {
    fn visit_expr(&mut self, child: &Expr) {
        match self.expression {
            Expr::Repeat(repeat) if std::ptr::eq(&*repeat.len, child) => {
                self.builder.constant(child)
            }
            _ => {
                let position = Position::of(child, self.expression, self.position);
                let is_scope =
                    matches!(position, Position::Block | Position::Condition | Position::Lazy)
                        || matches!(self.expression, Expr::Closure(_));
                self.builder.expression(child, position, is_scope);
            }
        }
    }

    fn visit_expr_const(&mut self, block: &syn::ExprConst) {
        self.builder.owned_by(None, span(block), |_| {});
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        self.builder.expression(&choice.expr, Position::Free, false);
        self.builder.arms(&choice.arms, span(&choice.expr));
    }

    fn visit_block(&mut self, block: &syn::Block) {
        // The block of an `if`, of a loop and of `async` is a scope of its own.
        let is_scope = !matches!(self.expression, Expr::Block(_) | Expr::Unsafe(_));
        self.builder.block(block, is_scope || self.ends_temporaries);
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_pat(&mut self, _: &syn::Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
}

/// A macro such as `defer!` keeps the code that it is given in a variable of its own, which the block
/// of a switch would drop early. `bail!` and `ensure!` only leave the function.
fn may_leave_a_guard(statement: &Stmt) -> bool {
    let Stmt::Macro(call) = statement else { return false };
    let name = call.mac.path.segments.last();
    !is_standard_macro(&call.mac)
        && name.is_some_and(|it| it.ident != "bail" && it.ident != "ensure")
        && !Arguments::of(&call.mac).code.is_empty()
}

/// A macro that is given a bare name may declare it, and the block of a switch would hide that.
fn may_bind_a_name(call: &syn::StmtMacro) -> bool {
    let arguments = call.mac.tokens.to_string();
    let is_name = |it: &str| syn::parse_str::<syn::Ident>(it).is_ok();
    call.semi_token.is_some() && !is_standard_macro(&call.mac) && arguments.split(',').any(is_name)
}
