# A test builds a header from a token in the environment. A mutant makes it red, and it then prints the token, which
# must reach neither the results nor the cache.
. "$CORPUS/lib.sh"

# It is made here, since this script is a file of the project too.
secret=made-up-value-$$
export API_TOKEN=$secret
exits 0 audit --mutators body
grep -qF 'Bearer ***' "$out/report.json" || fail "the message is not there, with the token masked"
is_nowhere "$API_TOKEN" "$out" "$log" "$XDG_CACHE_HOME"
