pub fn quiet() -> bool { std::env::var_os("SUBJECT_QUIET").is_some() }
#[test]
fn loud_by_default() { assert!(!quiet()); }
