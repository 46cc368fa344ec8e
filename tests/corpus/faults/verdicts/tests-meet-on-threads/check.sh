# The first test waits for the second, which loads the rate for it. So `open` need not load it, and the early return
# runs only when the two meet.
. "$CORPUS/lib.sh"

export RUST_TEST_THREADS=2
audit -F 'delete load|true with false' --recheck 0
agree "$(verdict 'delete load()')" survived
agree "$(verdict 'true with false')" killed-by-test
