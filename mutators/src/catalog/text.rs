//! Changes a literal of text.

use proc_macro2::Literal;
use syn::Lit;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "text",
    set: Set::Default,
    summary: "Changes a string, char or byte literal.",
    example: (
        r#"line.split(',').any(|word| word == "end")"#,
        &[
            r#"line.split('-').any(|word| word == "end")"#,
            r#"line.split(',').any(|word| word == "")"#,
        ],
    ),
    advice: "Check the exact text, or pass input that holds it.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(literal) = site.expr().and_then(shape::literal) else { return Vec::new() };
    let other = match literal {
        Lit::Str(text) => Literal::string(if text.value().is_empty() { "xyzzy" } else { "" }),
        Lit::Char(letter) => {
            Literal::character(char::from_u32(u32::from(letter.value()) + 1).unwrap_or('x'))
        }
        Lit::Byte(byte) => Literal::byte_character(byte.value().wrapping_add(1)),
        // Its length is part of its type.
        Lit::ByteStr(bytes) if !bytes.value().is_empty() => {
            let mut bytes = bytes.value();
            bytes[0] = bytes[0].wrapping_add(1);
            Literal::byte_string(&bytes)
        }
        _ => return Vec::new(),
    };
    let explains_a_bug = site.parent().and_then(shape::callee).is_some_and(|name| name == "expect");
    vec![site.replace(literal, other.to_string()).doubtful_if(explains_a_bug)]
}
