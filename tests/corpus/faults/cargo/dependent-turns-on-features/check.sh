# Member `b` turns on the feature that the user turns off. It is left out, unless the user asks for its tests.
. "$CORPUS/lib.sh"

audit -p a --no-default-features --mutators operator
says 'the tests of `b` do not count'
agree "$(verdict '+ with -')" killed-by-test
audit -p a --no-default-features --mutators operator --test-workspace
agree "$(verdict '+ with -')" survived
