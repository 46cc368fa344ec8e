# With `take` or `give` emptied, a test of a later file is red. With both emptied it is green, so a run of the command
# that they share must not clear them.
. "$CORPUS/lib.sh"

audit --mutators body --recheck 0
agree "$(verdict 'take')" killed-by-test/assertion
agree "$(verdict 'give')" killed-by-test/assertion
