//! Which bodies a reduced text keeps, and which of its errors count.

use redden_model::Span;

use super::Marked;
use crate::{Diagnostic, Place, Weave};

const CODE: &str = "macro_rules! m { () => { rule() } }
    fn suspect() { g(«X→one»); m!(); }
    fn settled() { g(«X→two») }
    fn other() { g(\"é\", hidden) }
    const fn constant() -> u8 { evaluated }
    fn opaque() -> impl Sized { typed }
    fn glued() { dep::glue!(Foo); }
    fn derived() { #[glue] struct Bar; }
    #[glue] fn given() { rates }
    fn exporting() { impl A for B { } }";

fn error(weave: &Weave<'_>, code: &str, places: &[&str]) -> Diagnostic {
    let (file, text) = weave.texts().next().unwrap();
    let place = |part: &&str| {
        let start = text.find(part).unwrap();
        Place { file: file.into(), span: Span::new(start, start + part.len()) }
    };
    Diagnostic {
        code: code.into(),
        places: places.iter().map(place).collect(),
        ..Diagnostic::default()
    }
}

#[test]
fn only_bodies_that_no_other_code_can_notice_are_left_out() {
    let marked = Marked::new(CODE);
    let weave = marked.weave();
    let suspects =
        weave.suspects(&[error(&weave, "E0282", &["one"]), error(&weave, "E0599", &["two"])]);
    let (file, woven) = weave.texts().next().unwrap();
    let reduced = &weave.reduced_texts(&suspects)[file];
    for kept in
        ["one", "two", "rule", "evaluated", "typed", "impl A for B", "glue!(Foo)", "Bar", "rates"]
    {
        assert_eq!(reduced.find(kept), woven.find(kept), "{kept} in {reduced}");
    }
    assert!(!reduced.contains("hidden"), "{reduced}");
    assert!(reduced.contains("fn other() {loop{}} "), "{reduced}");
}

#[test]
fn errors_that_kill_at_once_leave_nothing_to_check() {
    let marked = Marked::new(CODE);
    let weave = marked.weave();
    assert!(weave.suspects(&[error(&weave, "E0599", &["two"])]).files().is_empty());
}

#[test]
fn an_error_outside_the_suspects_is_left_to_the_whole_build() {
    let marked = Marked::new(CODE);
    let weave = marked.weave();
    let own = error(&weave, "E0282", &["one"]);
    let suspects = weave.suspects(std::slice::from_ref(&own));
    assert!(weave.are_all_in(std::slice::from_ref(&own), &suspects));
    for places in [&["hidden"][..], &["evaluated"], &["m!()"], &["rule()", "m!()"], &[]] {
        let errors = [own.clone(), error(&weave, "E0308", places)];
        assert!(!weave.are_all_in(&errors, &suspects), "{places:?}");
    }
}
