# After a run with --workspace, a bare `replay` still counts the tests of a member that is no default one.
. "$CORPUS/lib.sh"

audit --workspace --mutators boundary
agree "$(verdict '> with >=')" survived
id=$(grep -o 'replay [0-9a-f]*' "$log" | tail -n 1 | cut -d ' ' -f 2)
edit b/src/lib.rs 's/f(0)/f(1)/'
exits 0 audit replay "$id"
