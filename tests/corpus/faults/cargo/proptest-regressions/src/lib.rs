pub fn is_allowed(n: u32) -> bool {
    n < 700_000
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn agrees(n in 0u32..1_000_000) {
        assert_eq!(is_allowed(n), (0..700_000).contains(&n));
    }
}
