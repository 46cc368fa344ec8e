//! Finds where, among a macro's arguments, a mark can tell whether an edit there ever runs.
//!
//! A switch goes round the whole call, which may run one arm or none. The mark gives only a
//! survivor's cause: every test that reaches the call is run all the same. Where no mark can
//! stand, which tests reach the edit is not known.

use std::collections::BTreeSet;

use redden_model::Span;
use redden_syntax::{Argument, Arguments, is_standard_macro, parse_fragment, span};
use syn::visit::{self, Visit};
use syn::{Expr, Stmt, UnOp};

use crate::definitions::Definition;
use crate::host::Edit;
use crate::outward::{KEYWORDS, standard_macros};
use crate::shape::binds_names;
use crate::tree::Tree;
use crate::words::{Token, tokens};

/// The macros that are known to turn an argument into text, which would then show a mark. Each name
/// ends in `!`.
pub(crate) struct QuotingMacros(BTreeSet<String>);

impl QuotingMacros {
    pub(crate) fn of(definitions: &[Definition]) -> Self {
        let standard = ["assert!", "dbg!", "debug_assert!", "stringify!"];
        let mut names = BTreeSet::from(standard.map(String::from));
        while let Some(found) = definitions.iter().find(|it| {
            it.is_macro() && !names.contains(&it.name) && !it.mentions.is_disjoint(&names)
        }) {
            names.insert(found.name.clone());
        }
        Self(names)
    }

    fn has(&self, call: &syn::Macro) -> bool {
        call.path.segments.last().is_some_and(|last| self.0.contains(&format!("{}!", last.ident)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ArgumentMark {
    /// The node of the call.
    pub(crate) call: usize,
    pub(crate) code: Span,
    /// If not, the code is a value.
    pub(crate) is_statement: bool,
}

impl ArgumentMark {
    /// `holder` is the innermost node round the edit.
    pub(crate) fn of(
        edit: &Edit<'_>,
        tree: &Tree,
        holder: usize,
        quoting: &QuotingMacros,
    ) -> Option<Self> {
        let Span { start, end } = tree.nodes[holder].span;
        let edited = edit.mutant.span;
        if !edit.text[start..edited.start].contains('!') {
            return None;
        }
        let text = edit.text[start..end].trim_end_matches(';');
        let call: syn::Macro = parse_fragment(text, edit.edition).ok()?;
        let edited = Span::new(edited.start - start, edited.end - start);
        let mut search = Search { text, quoting, edited, found: None };
        search.visit_macro(&call);
        let (code, is_statement) = search.found?;
        let code = Span::new(start + code.start, start + code.end);
        Some(Self { call: holder, code, is_statement })
    }
}

/// The arguments of each call in `holder` whose macro may leave them unrun, as any but the standard
/// library's may. A call comes before those inside it.
pub(crate) fn arguments_in(text: &str, holder: Span) -> Vec<Span> {
    let text = &text[holder.range()];
    if !text.contains('!') {
        return Vec::new();
    }
    let is_such_a_call = |[name, bang, arguments]: &&[Token; 3]| {
        bang.text == "!"
            && name.text.starts_with(|it: char| it.is_alphabetic() || it == '_')
            && !standard_macros().chain(KEYWORDS).any(|it| it == name.text)
            && ["(", "[", "{"].contains(&arguments.text.as_str())
    };
    let tokens = tokens(text.parse().unwrap_or_default());
    let calls = tokens.array_windows().filter(is_such_a_call);
    calls.map(|[.., it]| Span::new(holder.start + it.start, holder.start + it.end)).collect()
}

/// Goes inwards, so the last place that it finds is the nearest. Its spans are those of `text`.
struct Search<'a> {
    text: &'a str,
    quoting: &'a QuotingMacros,
    edited: Span,
    found: Option<(Span, bool)>,
}

impl Search<'_> {
    /// A place must not be moved into a mark, and a macro may want a literal or a name as it is.
    fn value(&mut self, value: &Expr) {
        match value {
            Expr::Break(syn::ExprBreak { expr: Some(inner), .. })
            | Expr::Return(syn::ExprReturn { expr: Some(inner), .. }) => self.value(inner),
            Expr::Await(_)
            | Expr::Binary(_)
            | Expr::Call(_)
            | Expr::Cast(_)
            | Expr::MethodCall(_)
            | Expr::Try(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), .. })
                if span(value).contains(self.edited) && !binds_names(value) =>
            {
                self.found = Some((span(value), false));
            }
            _ => {}
        }
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_macro(&mut self, call: &syn::Macro) {
        // The standard library's macros run their arguments at once.
        if is_standard_macro(call) || self.quoting.has(call) {
            return;
        }
        let start = span(call).start;
        let code = Arguments::of(call).code;
        let Some(argument) = code.iter().find(|it| it.span().contains(self.edited)) else { return };
        let before = self.text[start..argument.span().start].trim_end();
        match argument {
            Argument::Expression(value) => {
                // A handler, or what follows a format or a key, is only evaluated. A macro may
                // quote any other argument, as `ensure!` does its condition.
                if before.ends_with("=>") || before.contains('"') {
                    self.value(value);
                }
                self.visit_expr(value);
            }
            // In other brackets a semicolon is more likely the macro's own.
            Argument::Statements(statements) if before.ends_with('{') => {
                for statement in statements {
                    self.visit_stmt(statement);
                }
            }
            Argument::Statements(_) => {}
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        let code = span(statement);
        if code.contains(self.edited) && !matches!(statement, Stmt::Item(_)) {
            self.found = Some((code, true));
            visit::visit_stmt(self, statement);
        } else if code.contains(self.edited) {
            // An item acts wherever it stands.
            self.found = None;
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.value(&arm.body);
        visit::visit_arm(self, arm);
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.value(&closure.body);
        visit::visit_expr_closure(self, closure);
    }

    fn visit_expr_const(&mut self, _: &syn::ExprConst) {}
}
