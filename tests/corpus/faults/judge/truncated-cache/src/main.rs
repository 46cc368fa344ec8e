fn main() {
    let n = std::env::args().count();
    println!("{}", n + 2);
}
