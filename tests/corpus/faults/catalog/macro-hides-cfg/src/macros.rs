macro_rules! when_on {
    ($($item:item)*) => { $(#[cfg(feature = "on")] $item)* };
}

#[cfg(feature = "off")]
macro_rules! when_off {
    ($($code:tt)*) => { $($code)* };
}

#[cfg(not(feature = "off"))]
macro_rules! when_off {
    ($($code:tt)*) => {};
}

macro_rules! twice {
    ($item:item) => {
        pub mod one { $item }
        pub mod two { $item }
    };
}

macro_rules! quoted {
    ($item:item) => { pub const TEXT: &str = stringify!($item); };
}
