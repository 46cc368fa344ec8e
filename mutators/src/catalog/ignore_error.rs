//! Goes on after an error.

use syn::{Expr, Stmt};

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::{Node, Site};
use crate::tokens::brief;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "ignore-error",
    set: Set::Default,
    summary: "Ignores the error of a statement that ends in `?`.",
    example: ("save(file)?; close();", &["save(file); close();"]),
    advice: "Make that call fail, and check that the error comes back.",
    propose,
};

/// A formatter fails only when its writer does, which hardly anyone would test.
const FORMATTING: [&str; 6] = ["write", "writeln", "write_str", "write_char", "write_fmt", "fmt"];

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Node::Statement(statement @ Stmt::Expr(Expr::Try(tried), Some(_)), _) = site.node else {
        return Vec::new();
    };
    let name = shape::statement_macro(statement)
        .map(|call| shape::last_name(&call.path))
        .or(shape::callee(&tried.expr));
    let in_formatter = site
        .scope
        .function
        .is_some_and(|it| site.text(&it.signature.output).contains("fmt::Result"));
    let edit = site
        .delete(&tried.question_token)
        .described(format!("ignore the error of {}", brief(site.text(&tried.expr))));
    vec![edit.doubtful_if(in_formatter || name.is_some_and(|name| FORMATTING.contains(&&*name)))]
}
