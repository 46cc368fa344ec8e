//! What the outline holds of the code among a macro's arguments: its cfgs, and what hides it.
//!
//! The functions there are not outlined, so a mutant in one is named for the function round the call.

use redden_model::Span;
use syn::visit::{self, Visit};

use super::walk::Walk;
use crate::landings::Landings;
use crate::macros::macro_name;
use crate::{Argument, Arguments, Attributed, Cfg, Obstacle, span};

impl Walk<'_> {
    /// A call in a function, in a constant or in a macro's rule.
    pub(super) fn code_in_arguments(&mut self, call: &syn::Macro) {
        // Most calls are the assertions of tests, which get no mutants.
        if self.scope.is_test_code {
            return;
        }
        let name = macro_name(call);
        let Arguments { code, unread } = Arguments::of(call);
        if let (Some(first), Some(last)) = (unread.first(), unread.last()) {
            let place = Span::new(first.start.min(last.start), first.end.max(last.end));
            self.hide_argument(&name, place, Obstacle::UnreadArgument(name.clone()));
        }
        // Another crate's macro is taken to compile all that it is given.
        let is_local = call.path.segments.len() == 1 || call.path.segments[0].ident == "crate";
        let meanings = if is_local { self.macros.meanings(&name) } else { Vec::new() };
        let is_own = !code.is_empty() && !meanings.is_empty();
        let landings = is_own.then(|| Landings::of(call, self.macros));
        // Where no definition is compiled, the name is another crate's, as with a `vec!` for `no_std`.
        let definitions: Option<Vec<Cfg>> = meanings.into_iter().map(|(_, cfg)| cfg).collect();
        let is_undefined = definitions.map(|cfgs| Cfg::Any(cfgs).negated());
        for argument in &code {
            if let Some(landings) = &landings {
                let landed = landings.condition_of_tokens(argument.span());
                let ways = Vec::from_iter(landed.into_iter().chain(is_undefined.clone()));
                if ways.is_empty() {
                    self.drop_argument(&name, argument);
                } else if !ways.iter().any(Cfg::is_always_on) {
                    self.conditional(argument.span(), Cfg::Any(ways));
                }
            }
            argument.visit(&mut Attributes { walk: self });
        }
    }

    fn drop_argument(&mut self, name: &str, argument: &Argument) {
        self.outline.dropped_arguments.push(argument.span());
        if argument.has_logic() {
            self.hide_argument(name, argument.span(), Obstacle::DroppedArgument(name.to_owned()));
        }
    }
}

/// Notes the cfg of each node, and goes on into further calls.
struct Attributes<'w, 'a> {
    walk: &'w mut Walk<'a>,
}

impl Visit<'_> for Attributes<'_, '_> {
    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        if !matches!(statement, syn::Stmt::Item(_) | syn::Stmt::Expr(..)) {
            self.walk.note(statement.attributes(), || span(statement));
        }
        // The cfg of an expression that is a statement also covers its semicolon.
        if let syn::Stmt::Expr(expression, _) = statement {
            self.walk.note(statement.attributes(), || span(statement));
            return visit::visit_expr(self, expression);
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.walk.note(item.attributes(), || span(item));
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        self.walk.note(item.attributes(), || span(item));
        visit::visit_impl_item(self, item);
    }

    fn visit_expr(&mut self, expression: &syn::Expr) {
        self.walk.note(expression.attributes(), || span(expression));
        visit::visit_expr(self, expression);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.walk.note(&arm.attrs, || span(arm));
        visit::visit_arm(self, arm);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.walk.note(&field.attrs, || span(field));
        visit::visit_field_value(self, field);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for branch in crate::branches(call) {
            if let Some(cfg) = branch.cfg {
                self.walk.conditional(branch.span, cfg);
            }
            for statement in &branch.statements {
                self.visit_stmt(statement);
            }
        }
        self.walk.code_in_arguments(call);
    }
}
