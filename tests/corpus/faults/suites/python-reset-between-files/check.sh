# Each file of tests calls `reset()` first, and all run in one process. With that function emptied the second file is
# red, so the mutant is killed; both files reach it.
. "$CORPUS/lib.sh"

exits 0 audit --mutators body --recheck 0
agree "$(verdict 'in reset')" killed-by-test
