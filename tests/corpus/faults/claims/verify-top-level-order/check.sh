# Two statements at the top of a script change places, so that a route comes before the login check.
# No test sees that, and verify must not pass it.
. "$CORPUS/lib.sh"
need git node

git init -q . && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm base
edit app.js '7{h;d};8G'
exits 3 audit verify --base HEAD --fail-on warn
grep -q 'a statement or a member has moved' "$out/report.json" || fail "the new order is not named"
