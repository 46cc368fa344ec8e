# Every test is refused a write, and swallows the error. A mutant that reports it survives under plain `cargo test`,
# where the write succeeds. The refusal spoils no other kill, and the real folder stays as it was.
. "$CORPUS/lib.sh"

# The second folder holds the cache and the copy.
for folder in "$work/state" "$work"; do
    export XDG_STATE_HOME=$folder
    mkdir -p "$folder"
    exits 2 audit --mutators condition -F 'with true' --fresh --recheck all
    agree "$(verdict 'is_strict with true')" survived
    agree "$(verdict 'is_double with true')" killed-by-test/assertion
    says 'all stand'
    [ ! -e "$folder/usage" ] || fail "a test has written to $folder"
done
