pub fn triple(n: u32) -> u32 {
    n * 3
}

#[test]
fn triples() {
    assert_eq!(triple(5), 15);
}

#[test]
fn keeps_state() {
    std::fs::create_dir_all(std::env::var("APP_STATE").unwrap()).unwrap();
}
