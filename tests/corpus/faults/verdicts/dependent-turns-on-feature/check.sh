# `app` turns on a feature of the audited package, and `tool` one of its dependency. Neither may change what
# `cargo test -p sums` builds. `till` changes no feature, so its tests count.
. "$CORPUS/lib.sh"

audit -p sums --mutators operator --recheck 0
says 'the tests of `app`, `tool` do not count'
agree "$(verdict 'lib.rs:7:11: replace / with *')" survived
agree "$(verdict 'lib.rs:12:11: replace / with *')" untried/not-built
agree "$(verdict '+ with * in fee')" survived
agree "$(verdict '- with + in change')" killed-by-test
