use std::arch::x86_64::{_mm_extract_epi16, _mm_set1_epi16};

pub fn last_lane(value: i16) -> i32 {
    unsafe { _mm_extract_epi16(_mm_set1_epi16(value), 7) }
}

pub fn is_adult(age: u32) -> bool {
    age > 17
}

#[test]
fn works() {
    assert_eq!(last_lane(3), 3);
    assert!(is_adult(30));
}
