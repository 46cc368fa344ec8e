pub fn words(expiry: Option<u32>) -> Vec<String> {
    let mut all = vec![String::from("set")];
    if let Some(ms) = expiry {
        all.push(ms.to_string());
    }
    all
}
#[test]
fn without_expiry() { assert_eq!(words(None), ["set"]); }
