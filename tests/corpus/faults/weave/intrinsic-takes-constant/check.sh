# An intrinsic's last argument is a constant, which holds no switch, and rustc checks its range only when it
# instantiates the call. Neither error may send other functions' mutants to the plain engine.
. "$CORPUS/lib.sh"

[ "$(uname -m)" = x86_64 ] || cannot_run "this is no x86-64 machine"
audit
agree "$(verdict '7 with 8')" "$(plainly src/lib.rs 's/, 7)/, 8)/')"
! grep -q handed_over "$out/report.json" || fail "a mutant was handed over"
