# Another crate's macro makes an `impl` in a body that no test runs. An edit of its arguments ends all reuse, and one
# elsewhere in that body does not.
. "$CORPUS/lib.sh"

only=(--mutators body -F 'total.* with 0' --recheck 0)
audit "${only[@]}"
agree "$(verdict 'with 0')" killed-by-test
edit src/lib.rs 's/max(1)/max(2)/'
audit "${only[@]}"
says 'Reused from an earlier run: 1 verdict'
edit src/lib.rs 's/5 for Cart/0 for Cart/'
audit "${only[@]}"
agree "$(verdict 'with 0')" survived

# What a macro makes in a test holds only in that test's binary.
edit src/lib.rs 's/0 for Cart/5 for Cart/'
put tests/other.rs << 'END'
struct Basket;
#[test]
fn first() {}
END
audit "${only[@]}"
echo '#[test] fn second() { glue::fee!(1 for Basket); }' >> tests/other.rs
audit "${only[@]}"
says 'Reused from an earlier run: 1 verdict'
