/// ```compile_fail
/// subject::inline::<0>();
/// ```
pub fn inline<const N: usize>() -> usize {
    const { assert!(N > 0) };
    N
}

pub struct Slots<const N: usize>;

impl<const N: usize> Slots<N> {
    const NOT_EMPTY: () = assert!(N > 0);

    /// ```compile_fail
    /// subject::Slots::<0>::named();
    /// ```
    pub fn named() -> usize {
        let () = Self::NOT_EMPTY;
        N
    }
}

#[test]
fn one() {
    assert_eq!((inline::<1>(), Slots::<1>::named()), (1, 1));
}
