# When rustdoc cannot build the doctests, redden must show the compiler's message and not its JSON.
. "$CORPUS/lib.sh"

exits 4 audit
grep -q error "$log" || fail "the output shows no error"
! grep -q message_type "$log" || fail "the output holds the compiler's JSON"
