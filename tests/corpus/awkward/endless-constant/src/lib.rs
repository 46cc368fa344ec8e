pub const TURNS: u32 = {
    let mut turns = 0;
    while turns < 1_050_001 - 1_050_000 {
        turns += 1;
    }
    turns
};

#[test]
fn turns() {
    assert_eq!(TURNS, 1);
}
