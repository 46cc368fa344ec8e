# Binaries in the cache are cut short, as by a restore that broke off. They are built again.
. "$CORPUS/lib.sh"

exits 0 audit --mutators operator
for folder in debug debug/deps; do
    find "$XDG_CACHE_HOME" -type f -perm -u+x -regex ".*/$folder/[^/]*" -print -exec truncate -s 1000 {} + > "$work/cut"
    [ -s "$work/cut" ] || cannot_run "the cache has no binary in $folder"
    exits 0 audit --mutators operator --fresh
    ! grep -q 'green only unwoven' "$log" || fail "a short binary was run"
done
