# The user keeps files of their own in the cache's `redden` folder, and sends the results there with -o. Trimming and
# `clean` must remove all that redden made as a cache, and nothing else.
. "$CORPUS/lib.sh"

root=$XDG_CACHE_HOME/redden
echo "kept by hand" | put "$root/reports/origin"
echo "kept by hand" | put "$root/reports.lock"
echo "kept by hand" | put "$root/0123456789ab-0/notes.txt"
out=$root/reports/today exits 0 audit --mutators operator
exits 0 "$REDDEN" clean
[ "$(grep -rl "kept by hand" "$root" | wc -l)" = 3 ] || fail "a file of the user's is gone"
left=$(LC_ALL=C ls "$root" | xargs)
[ "$left" = "0123456789ab-0 CACHEDIR.TAG reports reports.lock" ] || fail "after clean, the cache holds: $left"
