# A panic in a package that only tests depend on is the test's own check, whether or not that is a member. One in a
# library of the code is not, whatever it says.
. "$CORPUS/lib.sh"

audit --mutators operator --recheck 0
agree "$(verdict '+ with - in fee')" killed-by-test/assertion
agree "$(verdict '+ with - in tax')" killed-by-test/assertion
agree "$(verdict '+ with - in pay')" killed-by-test/panic
