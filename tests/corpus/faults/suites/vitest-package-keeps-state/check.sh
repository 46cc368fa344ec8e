# The code registers a rule in a package that the test hands to it. Without that call a new vitest run is red, so the
# mutant must not survive because an earlier run left the rule in the package.
. "$CORPUS/lib.sh"

need vitest
mkdir node_modules
ln -s "$(dirname "$(realpath "$(command -v vitest)")")" node_modules/vitest
cp -r packages/checker node_modules/
exits 2 audit --mutators delete-call --recheck 0
agree "$(verdict 'checker.define')" killed-by-test
