# The second test is red by itself when `fee` does not load the rate. On one thread the first test has always loaded
# it, so that edit survives.
. "$CORPUS/lib.sh"

export RUST_TEST_THREADS=1
audit -F ' in fee|replace fee' --recheck 0
agree "$(verdict 'delete load()')" survived
agree "$(verdict 'with None')" killed-by-test
