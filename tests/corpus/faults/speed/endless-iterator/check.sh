# An iterator that gives the same item from the same state is a hang long before it has filled memory. One that counts
# behind a pointer does not change either, and ends by itself. So does one whose caller counts.
. "$CORPUS/lib.sh"

audit --mutators operator -F '[+]= with [*]= in|[+] with [*] in takes|% with / in' --recheck 0
agree "$(verdict 'for Upto')" killed-by-test/hang
grep -qF 'an iterator goes on giving the same item' "$out/report.json" || fail "the evidence does not name the rule"
agree "$(verdict 'for Ticks')" survived
agree "$(verdict 'in takes')" survived
