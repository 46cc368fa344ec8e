# A project's folder is closed to other users, and holds an ignored .env. Neither the cache nor the temp folder that
# verify uses may let them read that file.
. "$CORPUS/lib.sh"

umask 022
echo KEY=made-up > .env
chmod 700 .
commit_all
edit sums.py 's/n \* 2/n + n/'
export TMPDIR=$work/tmp
mkdir -m 1777 "$TMPDIR"
mkdir -p "$XDG_CACHE_HOME"
chmod 755 "$XDG_CACHE_HOME"
audit verify --base HEAD --mutators operator &
while kill -0 $! 2> /dev/null; do
    find "$TMPDIR" "$XDG_CACHE_HOME" -name .env >> "$work/all" 2> /dev/null
    find "$TMPDIR" "$XDG_CACHE_HOME" -type d ! -perm -011 -prune -o -name .env -print >> "$work/open" 2> /dev/null
    sleep 0.1
done
[ -s "$work/all" ] || cannot_run "no copy of .env was seen"
[ ! -s "$work/open" ] || fail "anyone could read $(sort -u "$work/open")"
