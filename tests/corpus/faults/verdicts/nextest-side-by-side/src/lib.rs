use std::path::PathBuf;

pub fn desk(user: &str, is_shared: bool) -> PathBuf {
    std::env::temp_dir().join(if is_shared { "desk" } else { user })
}

pub fn seats(desks: u32) -> u32 {
    desks * 2
}
