# An attribute macro makes an `impl` of a body that no test runs, and so does a `vec!` that `#[macro_use]` has replaced.
# An edit of what either is given ends all reuse.
. "$CORPUS/lib.sh"

only=(--mutators body -F '(total|tipped).* with 0' --recheck 0)
audit "${only[@]}"
agree "$(verdict 'total -> u32 with 0')" killed-by-test
agree "$(verdict 'tipped -> u32 with 0')" killed-by-test
edit src/tips.rs 's/max(1)/max(2)/'
audit "${only[@]}"
says 'Reused from an earlier run: 2 verdicts'
edit src/lib.rs 's/^    5$/    0/'
audit "${only[@]}"
agree "$(verdict 'total -> u32 with 0')" survived
edit src/tips.rs 's/\[7\]/[0]/'
audit "${only[@]}"
agree "$(verdict 'tipped -> u32 with 0')" survived
