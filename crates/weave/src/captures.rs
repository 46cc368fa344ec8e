//! Spots edits that may change what a closure or an `async` block captures.
//!
//! With a switch inside, it would capture all that any of the arms uses, whichever is on, and
//! drop that at another time than the plain edit does.

use std::collections::BTreeSet;

use quote::ToTokens;
use redden_model::Span;
use redden_syntax::parse_fragment;
use syn::visit::{self, Visit};
use syn::{Expr, UnOp};

use crate::host::Edit;
use crate::shape::is_comparison;
use crate::variables::Variables;
use crate::words::{tokens, words};

/// One way in which a closure uses a variable from outside.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    variable: String,
    /// The fields that follow its name.
    fields: Vec<String>,
    manner: Manner,
}

/// Two uses of one place in the same manner capture it alike.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Manner {
    Borrowed,
    Value,
    Receiver(String),
    /// Against these patterns.
    Matched(String),
    /// With the tokens round it, and how many uses in macros there are before it.
    InMacro(String, usize),
}

/// `closure` is a closure or an `async` block round the edit.
pub(crate) fn may_change(edit: &Edit<'_>, closure: Span, variables: &Variables) -> bool {
    let before = uses(&edit.text[closure.range()], edit, closure, variables, &|at| at);
    let start = edit.mutant.span.start;
    let length = edit.mutant.replacement.len();
    let unedited = |at: usize| match at.checked_sub(start + length) {
        Some(after) => edit.mutant.span.end + after,
        None => at.min(start),
    };
    let after = uses(&edit.applied(closure), edit, closure, variables, &unedited);
    let (Some((before, was_move)), Some((after, is_move))) = (before, after) else { return true };
    let may_be_moved = |variable: &String| {
        let mut all = before.iter().chain(&after).filter(|it| it.variable == *variable);
        is_move || all.any(|it| it.manner != Manner::Borrowed)
    };
    was_move != is_move || before.symmetric_difference(&after).any(|it| may_be_moved(&it.variable))
}

/// The uses in `code`, and whether it starts with `move`. `unedited` maps offsets to the file's.
fn uses(
    code: &str,
    edit: &Edit<'_>,
    closure: Span,
    variables: &Variables,
    unedited: &dyn Fn(usize) -> usize,
) -> Option<(BTreeSet<Use>, bool)> {
    let parsed: Expr = parse_fragment(code, edit.edition).ok()?;
    let is_captured = |name: &str, at: usize| {
        match variables.find(name, unedited(closure.start + at)).map(|it| variables.get(it)) {
            Some(variable) => variable.scope.start <= closure.start && !variable.has_no_destructor,
            // A macro's `$name` may stand for any variable of its caller.
            None => code[at..].starts_with('$') || code[..at].ends_with('$'),
        }
    };
    let mut scan = Scan { is_captured: &is_captured, uses: BTreeSet::new(), has_move: false };
    scan.visit_expr(&parsed);
    Some((scan.uses, scan.has_move))
}

struct Scan<'a> {
    is_captured: &'a dyn Fn(&str, usize) -> bool,
    uses: BTreeSet<Use>,
    /// Also of an inner closure, which moves what it uses out of the outer one.
    has_move: bool,
}

impl Scan<'_> {
    fn used(&mut self, expression: &Expr, manner: Manner) {
        let mut root = expression;
        let mut fields = Vec::new();
        loop {
            root = match root {
                Expr::Field(field) => {
                    fields.push(field.member.to_token_stream().to_string());
                    &field.base
                }
                Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                    fields.push("*".into());
                    &unary.expr
                }
                Expr::Paren(inner) => &inner.expr,
                _ => break,
            };
        }
        let Expr::Path(path) = root else { return self.parts(root) };
        if let Some(name) = path.path.get_ident()
            && (self.is_captured)(&name.to_string(), name.span().byte_range().start)
        {
            self.uses.insert(Use { variable: name.to_string(), fields, manner });
        }
    }

    fn parts(&mut self, expression: &Expr) {
        match expression {
            Expr::Assign(assign) => {
                self.used(&assign.left, Manner::Borrowed);
                self.visit_expr(&assign.right);
            }
            Expr::Binary(binary) if is_comparison(binary.op) => {
                self.used(&binary.left, Manner::Borrowed);
                self.used(&binary.right, Manner::Borrowed);
            }
            Expr::Call(call) => {
                self.used(&call.func, Manner::Receiver(String::new()));
                for argument in &call.args {
                    self.visit_expr(argument);
                }
            }
            Expr::Index(index) => {
                self.used(&index.expr, Manner::Borrowed);
                self.visit_expr(&index.index);
            }
            Expr::Let(binding) => self.used(&binding.expr, matched([&*binding.pat])),
            Expr::Match(choice) => {
                self.used(&choice.expr, matched(choice.arms.iter().map(|arm| &arm.pat)));
                for arm in &choice.arms {
                    self.visit_arm(arm);
                }
            }
            Expr::MethodCall(call) => {
                self.used(&call.receiver, Manner::Receiver(call.method.to_string()));
                for argument in &call.args {
                    self.visit_expr(argument);
                }
            }
            Expr::Reference(reference) => self.used(&reference.expr, Manner::Borrowed),
            Expr::Async(syn::ExprAsync { capture, .. })
            | Expr::Closure(syn::ExprClosure { capture, .. }) => {
                self.has_move |= capture.is_some();
                visit::visit_expr(self, expression);
            }
            _ => visit::visit_expr(self, expression),
        }
    }
}

fn matched<'a>(patterns: impl IntoIterator<Item = &'a syn::Pat>) -> Manner {
    Manner::Matched(patterns.into_iter().map(|it| format!("{},", it.to_token_stream())).collect())
}

impl Visit<'_> for Scan<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        self.used(expression, Manner::Value);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let Some(init) = &local.init {
            self.used(&init.expr, matched([&local.pat]));
            if let Some((_, otherwise)) = &init.diverge {
                self.visit_expr(otherwise);
            }
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let flat = tokens(call.tokens.clone());
        let start = call.bang_token.span.byte_range().start;
        let mut mentions =
            vec![(format!("{}!", call.path.to_token_stream()), start, String::new())];
        for (at, token) in flat.iter().enumerate() {
            let round = &flat[at.saturating_sub(1)..flat.len().min(at + 3)];
            let signs = round.iter().filter(|it| !it.text.starts_with('"'));
            let round = String::from_iter(signs.map(|it| it.text.as_str()));
            mentions.extend(words(&token.text).map(|it| (it.into(), token.start, round.clone())));
        }
        for (variable, start, round) in mentions {
            if (self.is_captured)(&variable, start) {
                let is_earlier = |it: &&Use| matches!(it.manner, Manner::InMacro(..));
                let manner = Manner::InMacro(round, self.uses.iter().filter(is_earlier).count());
                self.uses.insert(Use { variable, fields: Vec::new(), manner });
            }
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
