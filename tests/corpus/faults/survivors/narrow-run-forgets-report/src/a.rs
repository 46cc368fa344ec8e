pub fn left() -> bool { true }
