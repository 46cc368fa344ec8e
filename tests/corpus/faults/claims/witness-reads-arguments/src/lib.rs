pub fn has_arguments() -> bool {
    std::env::args_os().len() > 1
}

pub fn double(n: u32) -> u32 {
    n.wrapping_mul(2)
}

#[test]
fn loads() {}
