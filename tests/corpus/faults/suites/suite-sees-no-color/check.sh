# The code honours NO_COLOR, as many command-line tools do, and its tests are green. redden must not set that variable
# where the tests can see it, and then call the project's tests red.
. "$CORPUS/lib.sh"

unset NO_COLOR
exits 0 audit --mutators operator --recheck 0
