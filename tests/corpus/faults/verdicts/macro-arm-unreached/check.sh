# A survivor in an arm of another crate's macro is unreached if that arm never ran, though the call did.
. "$CORPUS/lib.sh"

exits 2 audit --mutators operator --recheck 0
agree "$(verdict '* with + in price')" survived/reached
agree "$(verdict '% with +')" survived/unreached
agree "$(verdict '/ with *')" survived/unreached
agree "$(verdict '* with + in fee')" survived/reached
never_says 'a build of its own'

# Another crate's macro quotes its argument, and a test reads that text. The marks of that call go, and the
# others stay. No test is said to reach an edit in it.
cat >> glue/src/lib.rs << 'END'
#[macro_export]
macro_rules! rule {
    ($name:literal => $holds:expr) => {
        if $holds { Ok(()) } else { Err(stringify!($holds)) }
    };
    ($name:literal => $holds:expr, else => $other:expr) => {
        if $holds { (0, stringify!($holds)) } else { ($other, "") }
    };
}
END
cat >> src/lib.rs << 'END'
pub fn admit(age: u32) -> Result<(), &'static str> {
    glue::rule!("adult" => age - 1 > 16)
}
pub fn waive(age: u32) -> (u32, &'static str) {
    glue::rule!("child" => age.is_power_of_two(), else => age * 3)
}
#[test]
fn refuses() {
    assert_eq!(waive(4), (0, "age.is_power_of_two()"));
    assert_eq!(admit(3), Err("age - 1 > 16"));
}
END
exits 2 audit --mutators operator --recheck 0 -f src/lib.rs
never_says 'green only unwoven'
agree "$(verdict '% with +')" survived/unreached
reaching() {
    python3 - "$out/report.json" "$1" << 'END'
import json, sys
print(*[it.get("reached_by", []) for it in json.load(open(sys.argv[1]))["mutants"] if sys.argv[2] in it["name"]])
END
}
agree "$(verdict '* with + in waive')" survived/reached
[ "$(reaching '* with + in waive')" = '[]' ] || fail "a test is said to reach an arm that never ran"
[ "$(reaching '* with + in price')" = "['prices']" ] || fail "the test of a marked arm is not named"
