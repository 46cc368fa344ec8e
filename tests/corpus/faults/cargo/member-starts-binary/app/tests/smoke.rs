#[test]
fn starts() {
    assert!(std::process::Command::new(env!("CARGO_BIN_EXE_app"))
        .output()
        .unwrap()
        .status
        .success());
}
