//! Runs a loop at most once.

use syn::Stmt;

use crate::edit::{Edit, Mutator, Set};
use crate::loops::Loop;
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "loop-once",
    set: Set::Default,
    summary: "Ends a loop after its first turn.",
    example: ("for job in jobs { run(job); }", &["for job in jobs { run(job); break; }"]),
    advice: "Add a case that needs a second turn of the loop.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(looping) = site.expr().and_then(Loop::of) else { return Vec::new() };
    let Some(last) = looping.body.stmts.last().filter(|last| !shape::leaves(last)) else {
        return Vec::new();
    };
    let returns = site.scope.function.map_or("", |function| site.text(&function.signature.output));
    let exit = match returns.trim_start_matches("->").trim_start() {
        _ if looping.can_end() => "break",
        "" => "return",
        ty if ty.starts_with("Option<") => "return None",
        // There is no value to leave with, so this only asks whether any test comes round again.
        _ => "panic!(\"a second turn\")",
    };
    let is_open =
        matches!(last, Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. }));
    let close = looping.body.brace_token.span.close();
    vec![
        site.replace(&close, format!("{}{exit}; }}", if is_open { "; " } else { "" }))
            .described("run the loop at most once"),
    ]
}
