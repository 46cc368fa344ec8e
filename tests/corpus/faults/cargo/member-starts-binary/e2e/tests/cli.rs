#[test]
fn prints_three() {
    let mut p = std::env::current_exe().unwrap();
    p.pop();
    p.pop();
    assert_eq!(std::process::Command::new(p.join("app")).output().unwrap().stdout, b"3\n");
}
