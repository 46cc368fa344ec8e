# One file of tests registers a unit, and a later file relies on that. A mutant that only the later file can notice is
# killed by the plain command, and must not be reported as a survivor.
. "$CORPUS/lib.sh"

exits 2 audit --mutators operator --recheck 0
agree "$(verdict 'with / in register')" killed-by-test
