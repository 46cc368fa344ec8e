# An earlier file of tests loads a table, so a later one is green under the plain command even when the edit stops it
# from loading the table itself. That mutant must not be reported as killed.
. "$CORPUS/lib.sh"

need pytest
exits 2 audit --mutators delete-call --recheck 0
agree "$(verdict 'rates.py:9:')" survived
