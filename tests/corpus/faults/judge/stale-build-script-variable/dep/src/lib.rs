pub const V: u32 = include!(concat!(env!("OUT_DIR"), "/v.rs"));
