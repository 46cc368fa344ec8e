#[macro_export]
macro_rules! fee {
    ($amount:literal for $owner:ty) => {{
        impl $owner {
            pub const FEE: u32 = $amount;
        }
        0
    }};
}
