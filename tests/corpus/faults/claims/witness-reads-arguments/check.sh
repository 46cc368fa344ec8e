# An untested function counts the arguments of its process, and plain `cargo test` gives it none.
# Its survivors stay open, and the tests that are written for the others are green.
. "$CORPUS/lib.sh"

exits 2 audit settle --mutators body --recheck 0
grep -q "reads the program's arguments" "$out/report.json" || fail "no reason names the arguments"
git apply "$out/witnesses.patch" || fail "the patch does not apply"
! grep -q has_arguments tests/witnesses.rs || fail "a test counts the arguments"
cargo_test || fail "the written tests are red on the original"
