fn main() {
    println!("cargo:rerun-if-env-changed=DEP_LIMIT_X");
    let v = std::env::var("DEP_LIMIT_X").unwrap_or("5".into());
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/v.rs", v).unwrap();
}
