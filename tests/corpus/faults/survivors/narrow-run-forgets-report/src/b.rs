pub fn right() -> bool { true }
