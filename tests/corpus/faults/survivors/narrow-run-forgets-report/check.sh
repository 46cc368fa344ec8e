# A run on one file, to check a new test, must not make the other files' survivors unknown to show.
. "$CORPUS/lib.sh"

exits 2 audit
id=$(reported '["mutants"][-1]["id"]')
exits 2 audit -f src/a.rs
exits 0 redden show "$id" -o "$out"
says src/b.rs
