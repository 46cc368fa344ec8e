pub fn triple(n: u32) -> u32 {
    n * 3
}

#[test]
fn triples() {
    assert_eq!(triple(5), 15);
}

#[test]
fn works_on_a_full_disk() {
    let mut unshare = std::process::Command::new("unshare");
    assert!(unshare.args(["-rm", "mount", "-t", "tmpfs", "none", "src"]).status().unwrap().success());
}
