# A Python test reads a variable that turns on its thorough checks. A run without it must not reuse the verdicts of a
# run with it.
. "$CORPUS/lib.sh"

THOROUGH=1 audit --mutators boundary
agree "$(verdict 'with <=')" killed-by-test
audit --mutators boundary
agree "$(verdict 'with <=')" survived
