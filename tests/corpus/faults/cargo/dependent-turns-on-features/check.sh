# Member `b` turns on the feature that the user turns off. redden says so, and its remedy works.
. "$CORPUS/lib.sh"

audit -p a --no-default-features --mutators operator
grep -q -- '`b` is built too.*--test-workspace=false' "$log" || fail "no note names the dependent"
audit -p a --no-default-features --mutators operator --test-workspace=false
agree "$(verdict '+ with -')" killed-by-test
