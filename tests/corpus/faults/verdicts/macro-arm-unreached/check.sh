# A survivor in an arm of another crate's macro is unreached if that arm never ran, though the call did.
. "$CORPUS/lib.sh"

exits 2 audit --mutators operator --recheck 0
agree "$(verdict '* with + in price')" survived/reached
agree "$(verdict '% with +')" survived/unreached
agree "$(verdict '/ with *')" survived/unreached
agree "$(verdict '* with + in fee')" survived/reached
never_says 'a build of its own'

# Another crate's macro quotes its argument, and a test reads that text. The marks go, and the weave stays.
cat >> glue/src/lib.rs << 'END'
#[macro_export]
macro_rules! rule {
    ($name:literal => $holds:expr) => {
        if $holds { Ok(()) } else { Err(stringify!($holds)) }
    };
}
END
cat >> src/lib.rs << 'END'
pub fn admit(age: u32) -> Result<(), &'static str> {
    glue::rule!("adult" => age - 1 > 16)
}
#[test]
fn refuses() {
    assert_eq!(admit(3), Err("age - 1 > 16"));
}
END
exits 2 audit --mutators operator --recheck 0 -f src/lib.rs
never_says 'green only unwoven'
agree "$(verdict '% with +')" survived/reached
