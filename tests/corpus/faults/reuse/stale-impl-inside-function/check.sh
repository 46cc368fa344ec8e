# A function's body holds an impl that other code uses without calling that function. When it is edited, the verdicts
# that rested on it must not be reused.
. "$CORPUS/lib.sh"

audit --mutators operator --recheck 0
agree "$(verdict 'with - in fee')" killed-by-test
edit src/lib.rs 's/= 10;/= 11;/'
audit --mutators operator --recheck 0
agree "$(verdict 'with - in fee')" survived
