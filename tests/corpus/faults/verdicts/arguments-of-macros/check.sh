# Expressions that are given to macros get the verdicts of plain edits: one that is kept in a guard until the function
# ends, and one under a cfg that is off. A module is found through a macro of another file.
. "$CORPUS/lib.sh"

put Cargo.toml << 'END'
[package]
name = "arguments-of-macros"
edition = "2021"

[workspace]
END
put src/macros.rs << 'END'
macro_rules! defer {
    ($($code:tt)*) => { let _guard = $crate::Guard(|| { $($code)* }); };
}
macro_rules! nowhere {
    ($value:expr) => { #[cfg(any())] drop($value); };
}
macro_rules! rules {
    ($($name:ident),*) => { $(pub mod $name;)* };
}
END
put src/lib.rs << 'END'
#[macro_use]
mod macros;
rules!(length);

pub struct Guard<F: FnMut()>(F);

impl<F: FnMut()> Drop for Guard<F> {
    fn drop(&mut self) {
        (self.0)()
    }
}

pub fn settle(total: &std::cell::Cell<u32>) {
    defer! { total.set(total.get() * 3); }
    nowhere!(total.get() == 7);
    total.set(6);
}

#[test]
fn triples_last() {
    let total = std::cell::Cell::new(1);
    settle(&total);
    assert_eq!(total.get(), 18);
}
END
echo 'pub fn is_long(line: &str) -> bool { line.len() != 80 }' > src/length.rs
exits 2 audit --mutators operator --recheck 0
agree "$(verdict '* with +')" killed-by-test
agree "$(verdict '== with !=')" untried/not-built
agree "$(verdict '!= with ==')" survived
never_says 'not woven'
