# Without its wake-up call each test waits out its patience and then passes, so the mutant survives `cargo test`.
# A test gets the floor of cargo-mutants' settings, and with no floor each of a binary's tests gets 20 s.
. "$CORPUS/lib.sh"

PATIENCE=23 audit --recheck 0 -F 'delete self.bell.notify_one' -- letter_1
never_says 'is not used'
agree "$(verdict 'notify_one')" survived

PATIENCE=8 audit --recheck 0 -F 'delete self.bell.notify_one' --no-config
agree "$(verdict 'notify_one')" survived

PATIENCE=600 audit --recheck 0 -F 'delete self.bell.notify_one' --timeout 1 --minimum-test-timeout 2
agree "$(verdict 'notify_one')" killed-by-test/hang
says 'Hangs: 1 of 1 kill by a test'
reported '["mutants"][0]["killed_by"][0]["message"]' | grep -qF '2 s on the clock' || fail "the limit is not the floor"
