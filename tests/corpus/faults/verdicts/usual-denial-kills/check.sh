# Every test is refused a write, and swallows the error. A mutant that reports it survives under plain `cargo test`,
# where the write succeeds. The refusal spoils no other kill, and the real folder stays as it was.
# A mutant on the path that only a successful write takes is killed.
. "$CORPUS/lib.sh"

# The second folder holds the cache and the copy.
for run in "woven $work/state" "woven $work" "plain $work/state"; do
    folder=${run#* }
    export XDG_STATE_HOME=$folder
    mkdir -p "$folder"
    exits 2 audit --engine "${run%% *}" --mutators condition -F 'with true' --fresh --recheck all
    agree "$(verdict 'is_strict with true')" survived
    agree "$(verdict 'is_double with true')" killed-by-test/assertion
    agree "$(verdict 'is_loud with true')" killed-by-test/assertion
    [[ $run == plain* ]] || says 'all stand'
    never_says 'survivors may be wrong'
    [ ! -e "$folder/usage" ] && [ ! -e "$folder/visited" ] || fail "a test has written to $folder"
done

# Stand-ins with which the baseline is red are given up.
cat >> src/lib.rs << 'END'

#[test]
fn cannot_write() {
    assert!(note_usage("other").is_none());
}
END
audit --mutators condition -F 'with true' --recheck 0
says "survivors may be wrong; name \`$folder\` under \`writable\`"
agree "$(verdict 'is_double with true')" inconclusive/wrong-reason
