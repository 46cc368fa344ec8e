# The repository's ignored .env is above the project, and has a password in the query of a URL. A mutant makes a test
# print it, and it must reach neither the results nor the cache.
. "$CORPUS/lib.sh"

secret=made-up-value-$$
echo "DATABASE=postgresql://db.invalid/app?password=$secret" > .env
commit_all
cd app || exit
audit --mutators body
grep -qF 'password=***' "$out/report.json" || fail "no red shows the masked password"
is_nowhere "$secret" "$out" "$XDG_CACHE_HOME"
