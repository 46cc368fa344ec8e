//! The constants and statics that belong to a module, and not to a type or a function.

use redden_model::Span;
use syn::Item;

use crate::{Edition, on_big_stack, parse, span};

/// None in a file that does not parse.
pub fn free_constants(text: &str, edition: Edition) -> Vec<Span> {
    on_big_stack(|| parse(text, edition).map(|file| among(&file.items)).unwrap_or_default())
}

fn among(items: &[Item]) -> Vec<Span> {
    let of = |item: &Item| match item {
        Item::Const(_) | Item::Static(_) => vec![span(item)],
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => among(items),
        _ => Vec::new(),
    };
    items.iter().flat_map(of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_of_a_type_or_a_function_is_not_free() {
        let text = "const A: u8 = 1; mod m { static B: u8 = 2; }
            impl<T> S<T> { const C: u8 = 3; } fn f() { const D: u8 = 4; }";
        let found = free_constants(text, Edition::E2021).into_iter().map(|it| &text[it.range()]);
        assert_eq!(Vec::from_iter(found), ["const A: u8 = 1;", "static B: u8 = 2;"]);
    }
}
