# Without its lock, two tests that cargo runs side by side are red every time. On one thread they are green.
. "$CORPUS/lib.sh"

export RUST_TEST_THREADS=2
for engine in woven plain; do
    audit --engine $engine -F 'replace wait_for_turn'
    agree "$(verdict 'replace wait_for_turn')" killed-by-test/assertion
done
audit -F 'replace wait_for_turn' --recheck 0 -- -- --test-threads=1
agree "$(verdict 'replace wait_for_turn')" survived
