//! The values that replace a body. A `?` marks one that only `classic` and `all` want.

use expect_test::expect;
use redden_mutators::{Candidate, Config};

use crate::{propose, table};

fn of_file(code: &str) -> Vec<String> {
    let config = Config { error_values: vec!["E".into()], ..Config::default() };
    let [usual, every] = ["body", "all"].map(|set| propose(set, config.clone(), code));
    let value = |it: &Candidate| {
        format!("{}{}", if usual.contains(it) { "" } else { "?" }, it.mutant.replacement)
    };
    every.iter().filter(|it| it.mutant.replaces_body()).map(value).collect()
}

fn of_type(written: &str) -> Vec<String> {
    of_file(&format!("fn f() -> {written} {{ g() }}"))
}

#[test]
fn simple_types() {
    let expected = expect![[r#"
        ! ⇒ nothing
        () ⇒ ()
        String ⇒ String::new() ¦ "xyzzy".into()
        &str ⇒ "" ¦ "xyzzy"
        &mut str ⇒ ?Box::leak(Box::new("")) ¦ ?Box::leak(Box::new("xyzzy"))
        f32 ⇒ 0.0 ¦ 1.0 ¦ -1.0
        f64 ⇒ 0.0 ¦ 1.0 ¦ -1.0
        usize ⇒ 0 ¦ 1
        i128 ⇒ 0 ¦ 1 ¦ -1
        a::bool ⇒ ?Default::default()
        a::String ⇒ Default::default()
        a::str ⇒ ?Default::default()
        a::f32 ⇒ ?Default::default()
        a::u8 ⇒ ?Default::default()
        a::i8 ⇒ ?Default::default()
        NonZeroU8 ⇒ 1.try_into().unwrap()
        NonZeroI8 ⇒ 1.try_into().unwrap() ¦ (-1).try_into().unwrap()
        NonZero<u8> ⇒ 1.try_into().unwrap()
        NonZero<i8> ⇒ 1.try_into().unwrap() ¦ (-1).try_into().unwrap()
        NonZero ⇒ ?Default::default()
        NonZeroA<u8>
            ⇒ ?NonZeroA::new()
            ¦ ?NonZeroA::from_iter([0])
            ¦ ?NonZeroA::new(0)
            ¦ ?NonZeroA::from(0)
            ¦ ?NonZeroA::from_iter([1])
            ¦ ?NonZeroA::new(1)
            ¦ ?NonZeroA::from(1)
        char ⇒ Default::default()
        Duration ⇒ Default::default()
        PathBuf ⇒ Default::default()
        HttpResponse ⇒ HttpResponse::Ok().finish()
        fn() ⇒ ?Default::default()
    "#]];
    table(expected, of_type);
}

#[test]
fn types_made_of_others() {
    let expected = expect![[r#"
        [bool; N] ⇒ [true; N] ¦ [false; N]
        &[bool] ⇒ Vec::leak(Vec::new()) ¦ Vec::leak(vec![true]) ¦ Vec::leak(vec![false])
        &bool ⇒ Box::leak(Box::new(true)) ¦ Box::leak(Box::new(false))
        &dyn A ⇒ ?Box::leak(Box::new(Default::default()))
        (bool,) ⇒ ?(true) ¦ ?(false)
        (bool, u8) ⇒ (true, 0) ¦ ?(true, 1) ¦ ?(false, 0) ¦ (false, 1)
        (bool, A) ⇒ ?(true, Default::default()) ¦ ?(false, Default::default())
        (bool, !) ⇒ nothing
        Result<bool, E> ⇒ Ok(true) ¦ Ok(false) ¦ Err(E)
        fmt::Result ⇒ Ok(Default::default()) ¦ Err(E)
        Option<A> ⇒ None ¦ ?Some(Default::default())
        Vec<bool> ⇒ vec![] ¦ vec![true] ¦ vec![false]
        Cow<'a, str>
            ⇒ Cow::Borrowed("")
            ¦ Cow::Owned("".to_owned())
            ¦ Cow::Borrowed("xyzzy")
            ¦ Cow::Owned("xyzzy".to_owned())
        Box<()> ⇒ Box::new(())
        Rc<()> ⇒ Rc::new(())
        Arc<()> ⇒ Arc::new(())
        Cell<()> ⇒ Cell::new(())
        RefCell<()> ⇒ RefCell::new(())
        Mutex<()> ⇒ Mutex::new(())
        Box<str> ⇒ ?Box::new("") ¦ ?Box::new("xyzzy")
        Box<[()]> ⇒ ?Box::new(Vec::leak(Vec::new())) ¦ ?Box::new(Vec::leak(vec![()]))
        a::Box<()> ⇒ ?Box::new(())
        HashSet<()> ⇒ HashSet::new() ¦ HashSet::from_iter([()])
        BTreeSet<()> ⇒ BTreeSet::new() ¦ BTreeSet::from_iter([()])
        BinaryHeap<()> ⇒ BinaryHeap::new() ¦ BinaryHeap::from_iter([()])
        LinkedList<()> ⇒ LinkedList::new() ¦ LinkedList::from_iter([()])
        VecDeque<()> ⇒ VecDeque::new() ¦ VecDeque::from_iter([()])
        a::HashSet<()> ⇒ ?HashSet::new() ¦ ?HashSet::from_iter([()])
        HashMap<(), bool>
            ⇒ HashMap::new()
            ¦ HashMap::from_iter([((), true)])
            ¦ HashMap::from_iter([((), false)])
        BTreeMap<(), ()> ⇒ BTreeMap::new() ¦ BTreeMap::from_iter([((), ())])
        a::HashMap<(), ()> ⇒ ?HashMap::new() ¦ ?HashMap::from_iter([((), ())])
        A<()> ⇒ ?A::new() ¦ ?A::from_iter([()]) ¦ ?A::new(()) ¦ ?A::from(())
        impl Iterator<Item = ()> ⇒ ::std::iter::empty() ¦ ?::std::iter::once(())
        impl 'a + Iterator<Item = ()> ⇒ ::std::iter::empty() ¦ ?::std::iter::once(())
        impl Stream<Item = ()> ⇒ nothing
        Option<(bool, !)> ⇒ None
        Box<dyn A> ⇒ ?Box::new(Default::default())
        Result<bool, u8> ⇒ Ok(true) ¦ Ok(false) ¦ Err(E)
    "#]];
    table(expected, of_type);
}

#[test]
fn a_default_is_sure_only_where_the_file_shows_one() {
    let expected = expect![[r##"
        #[derive(Clone, Default)] struct A; fn f() -> A { g() } ⇒ Default::default()
        #[derive(Default)] enum A {} fn f() -> A { g() } ⇒ Default::default()
        #[derive(Clone)] #[serde(Default)] struct A; fn f() -> A { g() } ⇒ ?Default::default()
        impl Default for A {} impl A { fn f() -> Self { g() } } ⇒ Default::default()
        impl Default for A {} impl A { fn f() -> B { g() } } ⇒ ?Default::default()
        impl Clone for A {} fn f() -> A { g() } ⇒ ?Default::default()
        impl Default for A { fn default() -> Self { g() } } ⇒ ?Default::default()
        impl A { fn default() -> bool { g() } } ⇒ true ¦ false
        type A = u8; fn f() -> A { g() } ⇒ Default::default()
        type A = B; fn f() -> A { g() } ⇒ ?Default::default()
        const fn f() -> Option<Vec<String>> { g() }
            ⇒ None
            ¦ ?Some(vec![])
            ¦ ?Some(vec![String::new()])
            ¦ ?Some(vec!["xyzzy".into()])
        const fn f() -> NonZeroU8 { g() } ⇒ ?1.try_into().unwrap()
        const fn f() -> char { g() } ⇒ ?Default::default()
        fn f() -> bool { true } ⇒ false
        fn f() -> bool { true; g() } ⇒ true ¦ false
        fn f() {} ⇒ nothing
        #[derive(Clone)] #[derive(Default)] struct A; fn f() -> A { g() } ⇒ Default::default()
        fn f() -> bool { g(); true } ⇒ true ¦ false
    "##]];
    table(expected, of_file);
}

#[test]
fn a_long_tuple_has_a_bounded_number_of_values() {
    assert_eq!(of_type(&format!("({})", "bool,".repeat(11))).len(), 1024);
}

#[test]
fn a_body_is_replaced_from_its_first_statement_to_its_last() {
    let made = crate::propose("body", Default::default(), "fn f() { a(); b(); c(); }");
    assert_eq!(made[0].mutant.original, "a(); b(); c();");
}
