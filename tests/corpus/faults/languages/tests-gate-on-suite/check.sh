# The tests gate must not say PASS of a suite whose only test asserts nothing: it must find it, or refuse.
. "$CORPUS/lib.sh"

exits 1,3 audit tests --fail-on warn
