# With its output in a file, as in CI, a long build says how far it has come.
. "$CORPUS/lib.sh"

exits 0 audit --recheck 0
grep -q 'Building round 1: 1 crate done' "$log" || fail "the build showed no sign of life"
