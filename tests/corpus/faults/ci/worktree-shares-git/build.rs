fn main() {
    std::fs::write("stamp.txt", "built").unwrap();
    std::process::Command::new("git").args(["add", "stamp.txt"]).status().unwrap();
}
