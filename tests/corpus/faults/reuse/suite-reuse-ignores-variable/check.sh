# A shell suite checks more when THOROUGH is set, and then kills a mutant that survives without it.
. "$CORPUS/lib.sh"

audit --mutators boundary
agree "$(verdict -ge)" survived
THOROUGH=1 audit --mutators boundary
agree "$(verdict -ge)" killed-by-test
