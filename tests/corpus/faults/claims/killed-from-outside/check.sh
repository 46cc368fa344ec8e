# While memory is short, the system kills a mutant's tests. That is no kill, and the next run finds the survivor.
. "$CORPUS/lib.sh"

export SHORTAGE=$work/shortage
touch "$SHORTAGE"
audit --mutators operator
agree "$(verdict '* with +')" inconclusive
rm "$SHORTAGE"
audit --mutators operator
agree "$(verdict '* with +')" survived
