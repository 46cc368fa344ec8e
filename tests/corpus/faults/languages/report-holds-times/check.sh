# report.json must be the same on every fresh run. bun prints a time after each test, such as [0.31ms], which must stay
# out of the report. The self-test prints as bun does.
. "$CORPUS/lib.sh"

out=$work/first exits 0 audit --fresh
exits 0 audit --fresh
diff "$work/first/report.json" "$out/report.json" || fail "two fresh runs wrote different reports"
