# How the harness is told to print changes nothing in why a test is red: a failed `assert!` is an assertion.
. "$CORPUS/lib.sh"

for printing in '--color always' '--color=always --nocapture --test-threads 2'; do
    # shellcheck disable=SC2086
    audit --mutators boundary --recheck 0 -- -- $printing
    agree "$(verdict '>= with >')" killed-by-test/assertion
    [ "$(reported '["mutants"][0]["killed_by"][0]["location"]')" = src/lib.rs:7 ] || fail "the place is lost"
done
