# An earlier test of the file loads a table, so a later one is green under the plain command even when the edit stops it
# from loading the table itself. That mutant survives.
. "$CORPUS/lib.sh"

need vitest
mkdir node_modules
ln -s "$(dirname "$(realpath "$(command -v vitest)")")" node_modules/vitest
exits 2 audit --mutators delete-call --recheck 0
agree "$(verdict 'in rate')" survived
