# A function's result rests on today's date, so a test of it would be red in a few days.
# Its survivors stay open, and say why.
. "$CORPUS/lib.sh"

exits 2 audit settle --mutators operator,body --recheck 0
grep -q "reads the clock" "$out/report.json" || fail "no reason names the clock"
[ ! -s "$out/witnesses.patch" ] || fail "a test pins today: $(grep assert "$out/witnesses.patch")"
