pub fn triple(n: u32) -> u32 {
    n * 3
}

#[test]
fn triples() {
    assert_eq!(triple(5), 15);
}

#[test]
fn needs_a_server() {
    panic!("there is no server");
}
