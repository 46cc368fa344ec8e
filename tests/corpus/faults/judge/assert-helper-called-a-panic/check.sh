# A check that fails through unwrap_or_else(Type::panic), as all of assert_cmd's do, is the test's own assertion.
. "$CORPUS/lib.sh"

audit tests
agree "$(verdict 'with 0')" killed-by-test
! grep -q test-asserts-nothing "$log" || fail "the test is said to assert nothing"
