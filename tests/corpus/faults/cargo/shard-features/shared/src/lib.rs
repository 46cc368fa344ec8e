pub const STRICT: bool = cfg!(feature = "strict");
