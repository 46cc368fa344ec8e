# A package refuses a second rule of one name unless it may replace the first. Only in a worker that has run before is
# there a first, so the mutant that forbids it survives.
. "$CORPUS/lib.sh"

need vitest
mkdir node_modules
ln -s "$(dirname "$(realpath "$(command -v vitest)")")" node_modules/vitest
cp -r packages/checker node_modules/
exits 2 audit --mutators boolean --recheck 0
agree "$(verdict 'true with false')" survived
