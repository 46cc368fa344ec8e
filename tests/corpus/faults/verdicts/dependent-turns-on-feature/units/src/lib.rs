pub const IS_STRICT: bool = cfg!(feature = "strict");
