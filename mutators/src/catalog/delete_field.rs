//! Lets a struct literal take one more field from its base.

use redden_syntax::compact;
use syn::{Expr, Member};

use crate::edit::{Edit, Mutator, Set};
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "delete-field",
    set: Set::Classic,
    summary: "Deletes a field of a struct literal that has a base.",
    example: ("Seat { row: 3, ..spare }", &["Seat { ..spare }"]),
    advice: "Check that field, with a value that the base does not have.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(Expr::Struct(literal @ syn::ExprStruct { rest: Some(_), .. })) = site.expr() else {
        return Vec::new();
    };
    let delete = |field: syn::punctuated::Pair<&syn::FieldValue, _>| {
        let Member::Named(name) = &field.value().member else { return None };
        let description =
            format!("delete field {name} from struct {} expression", compact(&literal.path));
        Some(site.delete(&field).described(description))
    };
    literal.fields.pairs().filter_map(delete).collect()
}
