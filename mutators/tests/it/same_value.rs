//! A body that spells its replacement another way.

use redden_mutators::Config;

use crate::propose;

const DECLARED: &str = "
    #[derive(Default)] struct Shelf { count: u8, names: Vec<String> }
    #[derive(Default)] enum Mode { #[default] Off, On }
    struct Own(u8);
    impl Default for Own {}
    const NOTHING: u32 = 0;
    const CIRCLE: u32 = CIRCLE;
";

/// The replacements that `classic` has and `body` leaves out.
fn left_out(returned: &str, body: &str) -> String {
    let text = format!("{DECLARED} fn f() -> {returned} {{ {body} }}");
    let [usual, classic] = ["body", "classic"].map(|set| propose(set, Config::default(), &text));
    let missing = classic.iter().filter(|it| it.mutant.replaces_body() && !usual.contains(it));
    Vec::from_iter(missing.map(|it| &*it.mutant.replacement)).join(" ¦ ")
}

#[test]
fn another_spelling_of_the_value_is_left_out() {
    for (returned, body, same) in [
        ("Vec<u8>", "Vec::new()", "vec![]"),
        ("Vec<u8>", "std::vec::Vec::<u8>::with_capacity(8)", "vec![]"),
        ("Vec<u8>", "Vec::from([0])", "vec![0]"),
        ("Vec<u8>", "vec![1u8]", "vec![1]"),
        ("&[u8]", "&[]", "Vec::leak(Vec::new())"),
        ("&[u8]", "b\"\"", "Vec::leak(Vec::new())"),
        ("[u8; 2]", "[0, 0]", "[0; 2]"),
        ("String", "\"\".to_string()", "String::new()"),
        ("String", "String::from(\"\")", "String::new()"),
        ("HashMap<u8, bool>", "Default::default()", "HashMap::new()"),
        ("Duration", "Duration::ZERO", "Default::default()"),
        ("Duration", "Duration::from_millis(0)", "Default::default()"),
        ("PathBuf", "PathBuf::new()", "Default::default()"),
        ("char", "'\\0'", "Default::default()"),
        ("u32", "return 0x0;", "0"),
        ("u32", "u32::MIN", "0"),
        ("u32", "NOTHING", "0"),
        ("i8", "(-1_i8)", "-1"),
        ("f64", "1f64", "1.0"),
        ("f64", "0.", "0.0"),
        ("bool", "let _ = unused; bool::default()", "false"),
        ("&u8", "&1", "Box::leak(Box::new(1))"),
        ("Option<u8>", "Option::None", "None"),
        ("Option<Vec<bool>>", "Some(Vec::new())", "Some(vec![])"),
        ("fmt::Result", "Ok(())", "Ok(Default::default())"),
        ("Box<u8>", "Box::default()", "Box::new(0)"),
        ("(u8, String)", "(0, \"\".into())", "(0, String::new())"),
        ("Shelf", "Shelf { count: 0, names: vec![] }", "Default::default()"),
        ("Own", "Own::default()", "Default::default()"),
        ("Mode", "Mode::Off", "Default::default()"),
    ] {
        let always = left_out(returned, "g()");
        let found = left_out(returned, body);
        let new = found.split(" ¦ ").filter(|it| !always.split(" ¦ ").any(|old| old == *it));
        assert_eq!(Vec::from_iter(new), [same], "{body}");
    }
}

#[test]
fn a_value_that_may_differ_is_kept() {
    for (returned, body) in [
        ("Duration", "Duration::from_secs(1)"),
        ("Duration", "Duration::MAX"),
        ("i32", "i32::MIN"),
        ("u32", "CIRCLE"),
        ("u32", "g(); 0u32"),
        ("f64", "-0.0"),
        ("Vec<u8>", "Vec::with_capacity(g())"),
        ("&[u8]", "&[0; 4]"),
        ("Option<u8>", "Some(2)"),
        ("Shelf", "Shelf { count: 1, names: vec![] }"),
        ("Shelf", "Shelf::new()"),
        ("Own", "Own(0)"),
        ("Mode", "Mode::On"),
    ] {
        assert_eq!(left_out(returned, body), "", "{body}");
    }
}
