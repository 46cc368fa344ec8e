//! Which constants get variants, and what the compiler's messages do to those.

use expect_test::expect;
use redden_model::Span;

use super::{Marked, states, table};
use crate::{Diagnostic, Place, UNREACHABLE_PUB, Weave};

const TABLE: &str = "const fn f() -> u8 { let mut n = 0; while n < 2 { n «+=→*=→-=» 1 } n } \
                     pub const A: [u8; 1] = [f()]; fn g() -> u8 { A[0] }";

fn varied(marked: &Marked) -> Weave<'_> {
    let mut weave = marked.weave();
    weave.add_variants(&["IN_A_TEST", "const ALSO_A_TEST_S_OWN: u8 = 1;"]);
    weave
}

/// The place of `code` in the woven text, at the start of the `nth` piece that is `context`.
fn place(weave: &Weave<'_>, context: &str, nth: usize, code: &str) -> Place {
    let (start, _) = weave.woven[0].text.match_indices(context).nth(nth).unwrap();
    Place { file: "a.rs".into(), span: Span::new(start, start + code.len()) }
}

fn error(code: &str, place: Place) -> Diagnostic {
    Diagnostic { places: vec![place], code: code.into(), ..Diagnostic::default() }
}

/// What a build says that has found only the uses that are expected.
fn warnings(weave: &Weave<'_>) -> Vec<Diagnostic> {
    let places = [("__rd_variants0_;", "__rd"), ("__rd(&A", "__rd"), ("A,&())[0]", "A")];
    Vec::from_iter(places.map(|(context, code)| warning(weave, place(weave, context, 0, code))))
}

fn warning(weave: &Weave<'_>, place: Place) -> Diagnostic {
    Diagnostic { message: weave.plans[0].families[0].note.clone(), ..error("deprecated", place) }
}

#[test]
fn a_constant_gets_variants_only_if_each_use_can_be_switched() {
    let expected = expect![[r#"
        fn g() -> u8 { A + m::A } ⇒ true
        fn g() { assert_eq!(A, 1); assert!(A > 0, "low") } ⇒ true
        static L: Lazy<u8> = Lazy::new(|| A); ⇒ true
        const B: u8 = A; const _: () = assert!(B > 0); ⇒ true
        fn g() -> &'static u8 { &A } ⇒ true
        fn g(n: u8) { match n { A => {} _ => {} } } ⇒ false
        fn g(n: u8) -> bool { matches!(n, A) } ⇒ false
        fn g() -> [u8; A] { todo!() } ⇒ false
        fn g() { [0; A]; } ⇒ false
        fn g() { h::<{ A }>() } ⇒ false
        fn g() -> u8 { const { A } } ⇒ false
        const fn g() -> u8 { A } ⇒ false
        fn g() -> *const u8 { [A, 1].as_ptr() } ⇒ false
        fn g() -> *const u8 { &(A + 1) } ⇒ false
        fn g() { format!("{A}"); } ⇒ false
        fn g() { assert!(A > 0) } ⇒ false
        fn g() { other!(A) } ⇒ false
        macro_rules! m { () => { A } } ⇒ false
        use self::A as B; ⇒ false
        impl S { const B: u8 = A; } ⇒ false
        enum E { B = A } ⇒ false
        const B: &[u8] = &[0; A]; ⇒ false
        const B: u8 = self::A; ⇒ false
        const B: u8 = A; fn g() -> [u8; B] { todo!() } ⇒ false
        #[cfg(a)] const B: u8 = A; ⇒ false
        const B: u32 = A + line!(); ⇒ false
        fn g() -> u8 { const B: u8 = A; B } ⇒ false
        #[derive(D)] #[d(default = "A")] struct S; ⇒ false
        pub const IN_A_TEST: u8 = A; ⇒ false
        pub const ALSO_A_TEST_S_OWN: u8 = A; ⇒ true
        mod m { const A: u8 = 1; } ⇒ true
        impl S { const A: u8 = 1; } fn g() -> [u8; S::A + u8::A] { todo!() } ⇒ true
        fn g() { const A: usize = 1; [0; A]; } ⇒ true
        const B: u8 = A - Module::A; ⇒ true
    "#]];
    table(expected, |rest| {
        varied(&Marked::new(&format!("const A: u8 = f(1 «+→*» 2); {rest}")))
            .has_variants()
            .to_string()
    });
}

#[test]
fn an_associated_constant_gets_variants_only_in_a_plain_impl() {
    let expected = expect![[r#"
        impl S { @ fn g() -> u8 { Self::A + S::A } } ⇒ 2 reads
        impl S { @ } use self::S as T; fn g() -> u8 { T::A } ⇒ 1 reads
        impl S { @ } impl T { fn g() -> u8 { Self::A + T::A + u8::A + A } } ⇒ 0 reads
        impl S { @ const B: u8 = Self::A; } ⇒ none
        impl S { @ } fn g(n: u8) -> bool { matches!(n, S::A) } ⇒ none
        impl S { @ } fn g() -> [u8; S::A] { todo!() } ⇒ none
        impl<T> S<T> { @ } ⇒ none
        impl S<u8> { @ } ⇒ none
        impl T for S { @ } ⇒ none
        #[cfg(a)] impl S { @ } ⇒ none
    "#]];
    table(expected, |code| {
        let marked = Marked::new(&code.replace('@', "const A: u8 = 1 «+→*» 2;"));
        let weave = varied(&marked);
        let reads = weave.woven[0].text.matches("::__rd_A(").count();
        if weave.has_variants() { format!("{reads} reads") } else { "none".into() }
    });
}

#[test]
fn a_pub_constant_is_out_of_a_doctest_s_reach_only_if_each_compilation_says_so() {
    let marked = Marked::new(TABLE);
    let mut weave = varied(&marked);
    let unreachable = error(UNREACHABLE_PUB, place(&weave, "pub const A", 0, "pub const A"));
    let mut seen = warnings(&weave);
    seen.push(unreachable);
    weave.prove_variants(&seen, true);
    assert_eq!(states(&weave), "switch switch");
    seen.extend(warnings(&weave));
    weave.prove_variants(&seen, true);
    assert_eq!(states(&weave), "Evaluated Evaluated");
}

#[test]
fn an_error_in_a_const_fn_lasts_only_with_the_body_whose_constant_evaluates_it() {
    let code = "const fn f(n: u8) -> u8 { n «+→-» 2 } fn g() -> u8 { const A: u8 = f(1); A }";
    let marked = Marked::new(code);
    let mut weave = varied(&marked);
    assert!(weave.blame(&[error("E0080", place(&weave, "n - 2", 0, "n"))]));
    let lasting = Vec::from_iter(weave.lasting_blame());
    let is_killed_in = |code: &str| {
        let marked = Marked::new(code);
        let mut later = varied(&marked);
        later.recall_blame(|key| lasting.iter().find(|it| it.0 == key).map(|it| &it.1));
        states(&later) == "killed/const"
    };
    assert!(is_killed_in(&format!("{code} fn other() {{}}")));
    assert!(!is_killed_in(&code.replace("f(1)", "f(3)")));
}

#[test]
fn a_const_fn_gets_variants_only_if_it_just_computes_constants() {
    let expected = expect![[r#"
        const A: u8 = f(); ⇒ true
        fn g() -> u8 { const A: u8 = f(); A } ⇒ true
        fn g() {} ⇒ false
        const A: u8 = f(); fn g() -> u8 { f() } ⇒ false
        const A: fn() -> u8 = f; ⇒ false
        static A: u8 = f(); static B: &u8 = &A; ⇒ false
        static mut A: u8 = f(); ⇒ false
        fn g() -> u8 { const K: u8 = 2; const A: u8 = f(); A } ⇒ false
        fn g() -> u8 { use m::*; const A: u8 = f(); A } ⇒ false
    "#]];
    table(expected, |rest| {
        let marked = Marked::new(&format!("const fn f() -> u8 {{ K «+→*» 2 }} {rest}"));
        varied(&marked).has_variants().to_string()
    });
}

#[test]
fn a_variant_counts_only_once_the_compiler_has_found_no_other_use() {
    let marked = Marked::new(TABLE);
    let mut weave = varied(&marked);
    let mut proved = |warnings: &[Diagnostic], has_unseen_code| {
        weave.prove_variants(warnings, has_unseen_code);
        states(&weave)
    };
    let same = varied(&marked);
    let mut seen = warnings(&same);
    assert_eq!(proved(&seen, false), "switch switch");
    assert_eq!(proved(&seen, true), "Evaluated Evaluated");
    assert_eq!(proved(&[], false), "Evaluated Evaluated");
    seen.push(warning(&same, Place { file: "made.rs".into(), span: Span::new(0, 1) }));
    assert_eq!(proved(&seen, false), "Evaluated Evaluated");
}

#[test]
fn a_read_of_a_namesake_takes_the_family_back() {
    let marked = Marked::new(TABLE);
    let mut weave = varied(&marked);
    let seen = warnings(&weave);
    assert!(!weave.blame_namesakes(&seen));
    assert!(weave.blame_namesakes(&seen[..2]));
    assert!(!weave.woven[0].text.contains("::__rd("));
}

#[test]
fn an_error_in_a_variant_kills_unless_it_is_ours() {
    let marked = Marked::new(TABLE);
    let after = |errors: &dyn Fn(&Weave<'_>) -> Vec<Diagnostic>| {
        let mut weave = varied(&marked);
        assert!(weave.blame(&errors(&weave)));
        let lasting = Vec::from_iter(weave.lasting_blame());
        let mut later = varied(&marked);
        later.recall_blame(|key| lasting.iter().find(|it| it.0 == key).map(|it| &it.1));
        assert_eq!(later.woven[0].text, weave.woven[0].text);
        assert!(later.long_loops().eq(weave.long_loops()));
        if weave.has_variants() {
            weave.prove_variants(&warnings(&weave), false);
        }
        states(&weave)
    };
    let overflow = |weave: &Weave<'_>| error("E0080", place(weave, "n -= 1", 0, "n"));
    let check = "[()][(__rd_turns>2048)as usize]";
    let long_loop = |weave: &Weave<'_>, nth| error("E0080", place(weave, check, nth, check));
    assert_eq!(after(&|it| vec![overflow(it)]), "switch killed/const");
    assert_eq!(after(&|it| vec![long_loop(it, 1)]), "Evaluated switch");
    // The first copy is the unedited one.
    assert_eq!(after(&|it| vec![overflow(it), long_loop(it, 0)]), "Evaluated Evaluated");
}
