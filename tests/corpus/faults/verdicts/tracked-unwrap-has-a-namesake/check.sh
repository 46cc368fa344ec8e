# The code under test has an `unwrap` that gives its panics the test's line. `Option::unwrap` is still the test's check.
. "$CORPUS/lib.sh"

audit --mutators condition -F 'with true' --recheck 0
agree "$(verdict 'is_empty with true')" killed-by-test/panic
agree "$(verdict 'is_lost with true')" killed-by-test/assertion

RUST_BACKTRACE=full audit --mutators condition -F 'with true' --engine plain
agree "$(verdict 'is_empty with true')" killed-by-test/panic
agree "$(verdict 'is_lost with true')" killed-by-test/assertion

printf '[profile.test]\nopt-level = 3\nstrip = true\n' >> Cargo.toml
audit --mutators condition -F 'with true' --recheck 0
agree "$(verdict 'is_lost with true')" killed-by-test/assertion
