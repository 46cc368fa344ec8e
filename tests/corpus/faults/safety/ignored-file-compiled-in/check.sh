# An ignored file that is no text is compiled into the tests. Its bytes must not stay in the cache's builds.
. "$CORPUS/lib.sh"

secret=some-bytes-$$
printf '\1 \2 %s \3' "$secret" > client.p12
commit_all
exits 0 audit --mutators operator
is_nowhere "$secret" "$out" "$XDG_CACHE_HOME"
