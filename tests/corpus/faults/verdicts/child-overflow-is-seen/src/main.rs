fn walk(left: u64, is_endless: bool) -> u64 {
    if is_endless {
        return std::hint::black_box(walk(left, false));
    }
    left
}

fn main() {
    println!("{}", walk(1, false));
}
