# A `#[track_caller]` function of the code under test gives its panic the line of the test that calls it. That is no
# check of the test's own, while an `unwrap` on the same line is.
. "$CORPUS/lib.sh"

audit --mutators body -F 'seats.* with 0|row.* with None' --recheck 0
agree "$(verdict 'seats')" killed-by-test/panic
agree "$(verdict 'row')" killed-by-test/assertion
