# A marked function stops doubling the quotes in a name: a string that held two quotes is now empty,
# and no test looks. That is no change of formatting.
. "$CORPUS/lib.sh"
need git python3

git init -q . && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm base
edit query.py "s/\"''\"/\"\"/"
exits 3 audit verify --base HEAD --no-search --fail-on warn
grep -q 'every test is also green on its old code' "$out/report.json" || fail "the old code was not put back"
