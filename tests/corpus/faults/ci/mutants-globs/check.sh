# cargo-mutants 27 joins -f with examine_globs, and its `src/*` does not reach into src/net/.
. "$CORPUS/lib.sh"

exits 0 redden --list-files -f b.rs
[ "$(xargs < "$log")" = "src/a.rs src/b.rs" ] || fail "-f was not joined with examine_globs"
exits 0 redden --list-files --no-config -e 'src/*'
[ "$(< "$log")" = src/net/mod.rs ] || fail "-e 'src/*' must leave src/net/mod.rs, and nothing else"
