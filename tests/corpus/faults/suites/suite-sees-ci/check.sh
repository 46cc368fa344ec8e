# A test is skipped where the variable CI is set, and the user has not set it. The mutants that this test kills must not
# be called survivors.
. "$CORPUS/lib.sh"

need node
unset CI
exits 0 audit --mutators operator --recheck 0
CI=1 exits 2 audit --mutators operator --recheck 0
