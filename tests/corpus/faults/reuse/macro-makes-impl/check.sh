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
