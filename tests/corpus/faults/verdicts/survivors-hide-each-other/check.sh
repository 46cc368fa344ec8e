# With `take` or `give` emptied, a test that calls neither is red. With both emptied it is green, so a last run that
# they share must not clear them.
. "$CORPUS/lib.sh"

export RUST_TEST_THREADS=1
audit --recheck 0
[ "$(reported '["summary"]["survived"]')" = 2 ] || fail "an edit of take or give has survived"
agree "$(verdict 'replace take')" killed-by-test/assertion
agree "$(verdict 'replace give')" killed-by-test/assertion
agree "$(verdict 'replace greet')" survived
