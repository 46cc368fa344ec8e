pub fn is_adult(age: u32) -> bool {
    age > 17
}

#[test]
fn knows_the_listed_ages() {
    let listed = std::fs::read_to_string(std::env::var("AGES").unwrap()).unwrap();
    let (age, is_expected) = listed.trim().split_once(' ').unwrap();
    assert_eq!(is_adult(age.parse().unwrap()).to_string(), is_expected);
}
