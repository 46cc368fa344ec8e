macro_rules! on_windows {
    ($($item:item)*) => { $(#[cfg(windows)] $item)* };
}
on_windows! {
    pub mod wide;
}

pub fn triple(n: u32) -> u32 {
    n * 3
}

#[test]
fn triples() {
    assert_eq!(triple(5), 15);
}
