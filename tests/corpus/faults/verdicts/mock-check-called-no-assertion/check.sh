# A test checks the exact argument through a mockall expectation. That is its own check, so `tests` must not say that
# it asserts nothing.
. "$CORPUS/lib.sh"

audit tests --mutators operator
agree "$(verdict '+ with -')" killed-by-test/assertion
never_says test-asserts-nothing
