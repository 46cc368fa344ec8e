# A mutant makes the module raise on import, so the plain command is red. The tests catch every mutant, and the run must
# be able to end clean.
. "$CORPUS/lib.sh"

exits 0 audit --mutators operator --recheck 0
agree "$(verdict 'replace - with +')" inconclusive/harness
exits 0 audit --mutators operator --engine plain
agree "$(verdict 'replace - with +')" inconclusive/harness
