# A test starts the binary, and shows nothing of its errors. A mutant makes it recurse deeper, which the plain build's
# stack holds and the woven one's does not. That is no kill.
. "$CORPUS/lib.sh"

survives_plainly() {
    audit --mutators condition,operator,integer -F 'is_thorough with true|in walk' --recheck 0
    agree "$(verdict 'is_thorough with true')" survived
    grep -q 'woven frames overflow a stack' "$out/report.json" || fail "the overflow was not seen"
}
survives_plainly

# The same holds on the main thread of a child that has no environment.
edit src/main.rs 's/std::thread::Builder.*spawn(|| \(.*\));/\1;/; s/found.unwrap().join().unwrap()/found/'
edit tests/runs.rs 's/.output()/.env_clear().output()/'
survives_plainly
