# An equivalent survivor is accepted with a test that guards the reason. When that test is changed so that it cannot
# fail, the acceptance must lapse.
. "$CORPUS/lib.sh"

exits 2 audit --mutators boundary
id=$(reported '["mutants"][0]["id"]')
exits 0 redden accept "$id" -o "$out" --reason "on a tie both agree" --kind equivalent --guard tie
exits 0 audit --mutators boundary
edit selftest.sh 's/most 2 2)" = 2 \]/& || true/'
exits 2 audit --mutators boundary
