# The expected text is printed by a check that stayed GREEN, and another check is red. That is case-wrong-reason.
. "$CORPUS/lib.sh"

exits 3 audit cases
says case-wrong-reason
