# An untested function reads a key from an ignored file. `settle` writes that key neither into the
# patch, which the user is told to commit, nor into the report or the terminal.
. "$CORPUS/lib.sh"

echo API_KEY=made-up-value-7431 > .env
exits 2 audit settle --mutators body --recheck 0
! grep -rlF made-up-value-7431 "$out" "$log" || fail "the results hold the key"
grep -q "could fail on another day or machine" "$out/report.json" || fail "no reason says why it is open"
