#[macro_export]
macro_rules! with_feature {
    ($name:literal => $($item:item)*) => { $(#[cfg(feature = $name)] $item)* };
}
