# A test library registers its clean-up with `afterEach` when it is imported, as React Testing Library does. A test that
# is red only because that hook is missing in a warm worker must not kill.
. "$CORPUS/lib.sh"

need vitest
mkdir node_modules
ln -s "$(dirname "$(realpath "$(command -v vitest)")")" node_modules/vitest
cp -r packages/stage node_modules/
exits 2 audit --mutators boundary --recheck 0
agree "$(verdict 'in badge')" survived
agree "$(verdict 'in tone')" survived
agree "$(verdict 'in size')" survived
never_says 'Sent to the plain engine'
