//! Replaces a whole body: a survivor means that no test checks what the function does.

use redden_syntax::compact;
use syn::ReturnType;

use crate::edit::{Edit, Mutator, Set};
use crate::same_value::Known;
use crate::site::{Node, Site, between};
use crate::tokens::normal;
use crate::values::{Value, values_of};

pub(super) const MUTATOR: Mutator = Mutator {
    name: crate::BODY,
    set: Set::Classic,
    summary: "Replaces a function's body with a value of its return type.",
    example: (
        "fn is_free(&self) -> bool { self.seats > 0 }",
        &["fn is_free(&self) -> bool { true }", "fn is_free(&self) -> bool { false }"],
    ),
    advice: "Check what the function returns, or what it changes.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Node::Function(function) = site.node else { return Vec::new() };
    let Some((first, last)) = function.block.stmts.first().zip(function.block.stmts.last()) else {
        return Vec::new();
    };
    let (values, returns) = match &function.signature.output {
        ReturnType::Default => (vec![Value::sure("()")], String::new()),
        ReturnType::Type(_, ty) => (values_of(site, ty), format!(" -> {}", compact(ty))),
    };
    let body = between(first, last);
    let edition = site.source.edition;
    let present = (function.block.stmts.len() == 1).then(|| normal(site.text(first), edition));
    let known = Known::of_body(site, function.block);
    let is_const = function.signature.constness.is_some();
    let edit = |Value { code, is_doubtful }| {
        let description = format!("replace {}{returns} with {code}", Edit::FUNCTION);
        let calls = ["::", ".", "vec!"].iter().any(|sign| code.contains(sign));
        let calls_itself = function.signature.ident == "default" && code == "Default::default()";
        let is_same = known.is_some() && known == Known::of_code(site, &code);
        site.edit(body, code)
            .described(description)
            .doubtful_if(is_doubtful || is_same || calls_itself || is_const && calls)
    };
    values
        .into_iter()
        .filter(|value| Some(normal(&value.code, edition)) != present)
        .map(edit)
        .collect()
}
