#[test]
fn t() {
    assert_eq!(
        std::process::Command::new(env!("CARGO_BIN_EXE_subject")).output().unwrap().stdout,
        b"3\n"
    );
}
