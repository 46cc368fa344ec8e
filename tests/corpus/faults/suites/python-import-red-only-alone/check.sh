# An earlier file of tests loads a table, so a later one is green even when the edit stops the import from loading it.
# That mutant survives. One in a cached function is killed, though an earlier test fills the cache.
. "$CORPUS/lib.sh"

exits 2 audit --mutators boolean,operator --recheck 0
agree "$(verdict 'rates.py:15:')" survived
agree "$(verdict '+ with - in fee')" killed-by-test
says "Sent to the plain engine: 1 of"
