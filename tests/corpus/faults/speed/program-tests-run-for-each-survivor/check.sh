# The tests only start the program, so a mutant can leave no state in their process. The test that reaches none of the
# survivors is not run for them, unless the tests leave files through which it might notice one.
. "$CORPUS/lib.sh"

export RUST_TEST_THREADS=2
REDDEN_LOG=debug audit --mutators integer -f src/band.rs --recheck 0
says '12 survived'
never_says 'shared a last run'

edit tests/cli.rs 's|^fn short_word() {|& std::fs::write(std::env::temp_dir().join("seen"), "").unwrap();|'
REDDEN_LOG=debug audit --mutators integer -f src/band.rs --recheck 0
says 'shared a last run'
