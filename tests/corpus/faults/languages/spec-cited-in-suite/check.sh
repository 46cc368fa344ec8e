# A requirement that a Python test cites and pins must not be reported as one that no test cites, and one that none
# cites must not PASS: spec must read the citation, or refuse.
. "$CORPUS/lib.sh"

audit spec SPEC.md
[ $? != 1 ] || exit 0
never_says 'id-uncited]: INV-07'
never_says PASS:
