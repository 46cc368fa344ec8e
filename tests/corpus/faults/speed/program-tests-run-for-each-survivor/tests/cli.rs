fn run(word: &str) -> String {
    let out = std::process::Command::new(env!("CARGO_BIN_EXE_sizer")).arg(word).output().unwrap();
    String::from_utf8(out.stdout).unwrap()
}

#[test]
fn short_word() {
    assert_eq!(run("abc"), "0\n");
}

#[test]
fn has_a_version() {
    assert_eq!(run("--version"), "1\n");
}
