# `bats --timing` ends each TAP line with the test's time, as in `not ok 1 triples in 13ms`. The time is no part of the
# name. A stand-in prints as bats does.
. "$CORPUS/lib.sh"

audit --mutators operator
agree "$(verdict '* with /')" killed-by-test
