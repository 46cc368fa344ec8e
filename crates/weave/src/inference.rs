//! Spots edits that may change a type, or leave one unknown.
//!
//! In a switch the original still says what the type is, and the edited arm may say it for the
//! original. So such an edit gets a twin. A false alarm here costs time and nothing else.

use redden_model::Span;
use redden_syntax::parse_fragment;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use crate::host::Edit;
use crate::open_types::Typing;
use crate::shape::Position;
use crate::tree::{Kind, Node, Owner, Tree};
use crate::words::{after_word, lost_words, words};

/// Functions and values whose type comes from where they are used.
const OPEN: [&str; 16] = [
    "Err",
    "None",
    "Ok",
    "channel",
    "collect",
    "default",
    "empty",
    "into",
    "null",
    "null_mut",
    "parse",
    "product",
    "sum",
    "try_into",
    "uninit",
    "with_capacity",
];

/// Words that say nothing of any type.
const NEUTRAL: [&str; 6] = ["break", "continue", "else", "false", "if", "true"];
/// Methods that give the type of their receiver.
const SAME_TYPE: [&str; 7] = ["abs", "ceil", "clamp", "floor", "max", "min", "round"];

/// `site` is the smallest node that the edit fits, in the code of `owner`.
pub(crate) fn may_change_a_type(edit: &Edit<'_>, tree: &Tree, site: usize, owner: usize) -> bool {
    let node = &tree.nodes[site];
    let owner = &tree.owners[owner];
    let before = &edit.text[node.span.range()];
    let after = &edit.applied(node.span);
    let lost = Vec::from_iter(lost_words(before, after).into_iter().filter(|it| is_telling(it)));
    let added = Vec::from_iter(lost_words(after, before).into_iter().filter(|it| is_telling(it)));
    let shifts = |code: &str| code.matches("<<").count() + code.matches(">>").count();
    if lost.is_empty() && added.is_empty() && shifts(before) == shifts(after) {
        return false;
    }
    let is_typed = owner.pins.is_typed_by_context(node.span)
        || matches!(node.kind, Kind::Expression(_, Position::Condition | Position::Lazy));
    let typing = Typing {
        names: &tree.concrete_names,
        variables: &owner.variables,
        open: &owner.pins.is_open,
        offset: Some(node.span.start),
    };
    let changes_own_type = || match node.kind {
        Kind::Arm(arm) => arm.decides_type,
        Kind::Expression(..) => {
            let parsed = |code| parse_fragment::<Expr>(code, edit.edition).ok();
            let (Some(before), Some(after)) = (parsed(before), parsed(after)) else { return true };
            let is_exit = matches!(before, Expr::Break(_) | Expr::Continue(_) | Expr::Return(_));
            // The arms of a switch coerce to one type, so a `&String` beside a `&str` is a `&str`.
            let drops_call = added.is_empty()
                && matches!(&before, Expr::MethodCall(call)
                    if lost.iter().any(|word| call.method == word && !SAME_TYPE.contains(word)));
            drops_call || !is_exit && (typing.is_open(&before) || typing.is_open(&after))
        }
        _ => false,
    };
    let adds_open_value = added.iter().any(|word| OPEN.contains(word));
    lost.iter().any(|&word| owner.loose_names.contains(word))
        || !is_typed && (adds_open_value || changes_own_type())
        || owner.pins.deciding_exits.iter().any(|&exit| exit.overlaps(edit.mutant.span))
        || lost.iter().any(|name| may_unpin_a_result(edit, node, owner, name))
        || may_unpin_a_variable(edit, node, owner, [before, after])
}

/// A name, or a number with a suffix.
fn is_telling(word: &str) -> bool {
    let suffixes = if word.starts_with("0x") { &['i', 'u'][..] } else { &['i', 'u', 'f'] };
    let is_number = word.starts_with(|first: char| first.is_ascii_digit());
    if is_number { word.contains(suffixes) } else { !NEUTRAL.contains(&word) }
}

/// Whether the code names an open variable, and nothing else is known to decide its type.
fn may_unpin_a_variable(edit: &Edit<'_>, node: &Node, owner: &Owner, code: [&str; 2]) -> bool {
    // An arm's pattern speaks of the type of what is matched.
    let matched = match node.kind {
        Kind::Arm(arm) => arm.scrutinee,
        _ => Span::new(0, 0),
    };
    let all = code.into_iter().chain([&edit.text[matched.range()]]).flat_map(words);
    let mut names = Vec::from_iter(all.filter(|word| is_telling(word)));
    names.sort_unstable();
    names.dedup();
    // One name alone, as in `count += 1`, is tied to no other type.
    let is_tied = names.len() > 1 || owner.pins.is_typed_by_context(node.span);
    let tied_names = if is_tied { &names[..] } else { &[] };
    let variables = tied_names.iter().map(|&name| name.to_owned());
    let local_macros = names.iter().map(|name| format!("{name}!"));
    (variables.chain(local_macros))
        .filter_map(|name| owner.variables.find(&name, node.span.start))
        .any(|variable| !owner.pins.is_decided_without(variable, edit.mutant.span))
}

/// Whether `name`, of which the edit drops a use, holds a call's result whose type hangs on its uses.
fn may_unpin_a_result(edit: &Edit<'_>, node: &Node, owner: &Owner, name: &str) -> bool {
    let variable = owner.variables.find(name, node.span.start);
    let Some(variable) = variable.filter(|it| owner.pins.call_results.contains(it)) else {
        return false;
    };
    // A method, a field or an index needs the type to be known already.
    let scope = &edit.text[owner.variables.get(variable).scope.range()];
    let is_known_at_first_use =
        after_word(scope, name).is_some_and(|it| it.starts_with(['.', '[']));
    !is_known_at_first_use && !owner.pins.is_pinned_outside(variable, edit.mutant.span)
}

pub(crate) fn has_blank(written: &syn::Type) -> bool {
    let mut scan = Scan::default();
    scan.visit_type(written);
    scan.has_blank
}

/// The names that `local` binds, if neither it nor its value says what their types are.
pub(crate) fn loose_names(local: &syn::Local) -> Vec<String> {
    let mut scan = Scan::default();
    scan.visit_pat(&local.pat);
    let loose = match (&local.pat, &local.init) {
        (syn::Pat::Type(_), _) => scan.has_blank,
        (_, Some(init)) => !has_own_type(&init.expr),
        (_, None) => true,
    };
    if loose { scan.names } else { Vec::new() }
}

pub(crate) fn has_own_type(expression: &Expr) -> bool {
    let is_open = |name: &syn::Ident| OPEN.iter().any(|open| name == open);
    match expression {
        Expr::Break(_) | Expr::Closure(_) | Expr::Continue(_) | Expr::Return(_) => false,
        Expr::Array(array) => array.elems.iter().any(has_own_type),
        Expr::Block(block) => ends_with_own_type(&block.block),
        Expr::Unsafe(block) => ends_with_own_type(&block.block),
        Expr::Call(call) => {
            let constructs =
                matches!(&*call.func, Expr::Path(path) if path.path.segments.len() > 1);
            has_own_type(&call.func)
                && call.args.iter().all(has_own_type)
                && !(constructs && call.args.is_empty())
        }
        Expr::Macro(call) => yields(&call.mac),
        Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
            has_own_type(&call.receiver)
        }
        Expr::MethodCall(call) => call.turbofish.is_some() || !is_open(&call.method),
        Expr::Path(path) => !path.path.segments.last().is_some_and(|last| is_open(&last.ident)),
        Expr::Reference(inner) => has_own_type(&inner.expr),
        Expr::Repeat(inner) => has_own_type(&inner.expr),
        Expr::Try(inner) => has_own_type(&inner.expr),
        Expr::Tuple(tuple) => tuple.elems.iter().all(has_own_type),
        _ => true,
    }
}

fn ends_with_own_type(block: &syn::Block) -> bool {
    match block.stmts.last() {
        Some(Stmt::Expr(last, _)) => has_own_type(last),
        Some(Stmt::Macro(last)) => yields(&last.mac),
        _ => true,
    }
}

pub(crate) fn yields(call: &syn::Macro) -> bool {
    let diverging = ["bail", "panic", "todo", "unimplemented", "unreachable"];
    !call.tokens.is_empty() && !diverging.iter().any(|name| call.path.is_ident(name))
}

#[derive(Default)]
struct Scan {
    names: Vec<String>,
    has_blank: bool,
}

impl Visit<'_> for Scan {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.names.push(binding.ident.to_string());
    }

    fn visit_type(&mut self, written: &syn::Type) {
        self.has_blank |= matches!(written, syn::Type::Infer(_));

        visit::visit_type(self, written);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loose(statement: &str) -> bool {
        let Ok(Stmt::Local(local)) = syn::parse_str(statement) else {
            panic!("not a let: {statement}")
        };
        loose_names(&local) == ["x"]
    }

    #[test]
    fn a_variable_is_loose_until_something_names_its_type() {
        let open = [
            "",
            "= Vec::new()",
            "= vec![]",
            "= None",
            "= (1, None)",
            "= &mut []",
            "= [None; 2]",
            "= Some(None)",
            "= a.parse()?",
            "= a.parse().unwrap()",
            "= { a.into() }",
            "= unsafe { panic!(\"no\"); }",
            ": Vec<_> = a",
            "= |a| a",
            "= Vec::with_capacity(n)",
            "= break",
            "= continue",
            "= f(a, None)",
            "= { a; None }",
            "= bail!(a)",
            "= todo!(a)",
            "= unimplemented!(a)",
            "= unreachable!(a)",
        ];
        for rest in open {
            assert!(loose(&format!("let mut x {rest};")), "{rest}");
        }
        let known = [
            ": Vec<u8> = Vec::new()",
            "= f()",
            "= vec![a]",
            "= a.parse::<u8>()?",
            "= [a, None]",
            "= [None, a]",
            "= a.len()",
            "= {}",
        ];
        for rest in known {
            assert!(!loose(&format!("let x {rest};")), "{rest}");
        }
    }
}
