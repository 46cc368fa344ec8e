mod band;

fn main() {
    let word = std::env::args().nth(1).unwrap();
    if word == "--version" {
        println!("1");
    } else {
        println!("{}", band::band(word.len()));
    }
}
