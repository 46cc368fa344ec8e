#[macro_export]
macro_rules! choose {
    ($($condition:expr => $handler:expr,)*) => {
        $(if $condition { $handler } else)* { 0 }
    };
}

/// It takes no mark, so the marks of its call must be taken back.
#[macro_export]
macro_rules! strict {
    ($name:literal => $left:ident $sign:tt $right:literal) => {
        $left $sign $right
    };
}
