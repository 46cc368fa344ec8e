//! Constants, statics and `const fn`s, each with a stub that has no value.
//!
//! A stub is a function that makes a file and ends the process. So with it, code that needs the
//! value while compiling no longer compiles, and code that reads it at run time cannot go unseen.

use std::collections::BTreeSet;

use redden_model::Span;

use crate::parse::lex;
use crate::{ConstItem, ConstKind, Context, Mentions, Outline};

/// After the name of a stubbed constant, this gives a place of the constant's type.
pub const STUB_CALL: &str = "(&())[0]";

#[derive(Debug, Clone)]
pub struct Stubbed {
    pub name: String,
    pub is_function: bool,
    /// Its value or its body.
    pub code: Span,
    /// Every word in that.
    pub mentions: BTreeSet<String>,
    /// What `stub` takes the place of. Both have as many lines.
    pub replaced: Span,
    pub stub: String,
}

/// The stubs of a file, by position. `marker` is the path of the file that they make.
pub fn stubs(text: &str, outline: &Outline, marker: &str) -> Vec<Stubbed> {
    let body = format!(
        "{{ extern crate std as s; let _ = s::fs::write({marker:?}, []); s::process::abort() }}"
    );
    let mut found = Vec::new();
    for item in &outline.const_items {
        let ConstItem { name, code, definition: replaced, written_type, .. } = item.clone();
        if !item.may_get_a_stub || item.contents.computes_types {
            continue;
        }
        let words = text[code.range()].split(|it: char| !it.is_alphanumeric() && it != '_');
        let mentions = BTreeSet::from_iter(words.filter(|it| !it.is_empty()).map(String::from));
        // An item or an inline `const` in it may be compiled, or run, without it.
        if ["const", "fn", "impl", "static"].iter().any(|&it| mentions.contains(it)) {
            continue;
        }
        let mut stub = match item.kind {
            ConstKind::MutableStatic => continue,
            ConstKind::Function => {
                format!("{}{body}", &text[replaced.start + "const".len()..code.start])
            }
            _ if name == "_" => "const _: () = ();".into(),
            ConstKind::Constant | ConstKind::Static => {
                // The parameter gives `'static` to the lifetimes that the type may leave out.
                let call = format!("Fn(&'static ()) -> &'static [{written_type}; 1]");
                // Unlike a `fn`, this cannot be cast or be a pattern, so a missed use is an error.
                format!("static {name}: &(dyn Sync + {call}) = &|_| {body};")
            }
        };
        let breaks = |text: &str| text.matches('\n').count();
        stub += &"\n".repeat(breaks(&text[replaced.range()]).saturating_sub(breaks(&stub)));
        let is_function = item.kind == ConstKind::Function;
        found.push(Stubbed { name, is_function, code, mentions, replaced, stub });
    }
    found
}

/// The end of each of these names in the code, other than in `use` items.
pub fn name_ends(text: &str, names: &BTreeSet<&str>) -> Vec<usize> {
    let mut mentions = Mentions::in_tokens(lex(text).unwrap_or_default()).all;
    mentions.retain(|it| names.contains(&*it.name) && it.context == Context::Use);
    mentions.iter().map(|it| it.span.end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Edition;

    fn stubbed(text: &str) -> String {
        let mut text = text.to_owned();
        let outline = Outline::of(&text, Edition::E2021).unwrap();
        for item in stubs(&text, &outline, "m").into_iter().rev() {
            text.replace_range(item.replaced.range(), &item.stub);
        }
        text.replace(
            r#"extern crate std as s; let _ = s::fs::write("m", []); s::process::abort()"#,
            "..",
        )
    }

    #[test]
    fn a_stub_keeps_the_name_the_type_and_the_lines() {
        let function = "static A: &(dyn Sync + Fn(&'static ()) -> &'static [u8; 1]) = &|_| { .. };";
        for (text, expected) in [
            ("pub const A: u8 =\n1;", format!("pub {function}\n")),
            ("fn f() { static A: u8 = 1; }", format!("fn f() {{ {function} }}")),
            ("const fn f<const N: usize>() { [0; N] }", " fn f<const N: usize>() { .. }".into()),
            ("const _: () = assert!(A > 0);", "const _: () = ();".into()),
            ("impl S { pub const fn f() { g() } }", "impl S { pub  fn f() { .. } }".into()),
        ] {
            assert_eq!(stubbed(text), expected);
        }
    }

    #[test]
    fn what_can_act_other_than_by_its_value_has_no_stub() {
        for text in [
            "#[used] static A: u8 = 1;",
            "#[no_mangle] const fn f() {}",
            "static mut A: u8 = 1;",
            "static A: fn() = f::<{ 1 + 1 }>;",
            "const _: () = assert!(f::<{ 1 + 1 }>());",
            "static A: fn() = lanes!(1 + 1);",
            "static A: &dyn Lanes = &[0; B];",
            "const _: () = { impl S {} };",
            "const fn f<T>() { const { assert!(T::FITS) } }",
            "impl Limit for S { const A: u8 = 1; }",
            "wrap! { const A: u8 = 1; }",
            "cfg_if! { if #[cfg(a)] { const fn f() {} } }",
            "fn f() { cfg_if! { if #[cfg(a)] { const A: u8 = 1; } } }",
            "impl S { wrap! { const fn f() {} } }",
            "macro_rules! m { () => { const A: u8 = 1; } }",
            "{ const A: u8 = 1; A }",
        ] {
            assert_eq!(stubbed(text), text);
        }
    }

    #[test]
    fn a_name_is_found_in_code_and_macros_but_not_in_imports_or_text() {
        let text = "use m::{A}; fn f() { g!(m::A, \"A\"); AB /* A */ }";
        assert_eq!(name_ends(text, &["A"].into()), [text.find("A,").unwrap() + 1]);
    }
}
