pub fn label(n: u32) -> String {
    format!("#{}", n)
}
#[test]
fn exact() { assert_eq!(label(4), "#4"); }
