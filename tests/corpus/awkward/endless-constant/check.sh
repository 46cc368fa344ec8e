# An edit that sets off `long_running_const_eval` is killed by that lint, unless the project allows it.
. "$CORPUS/lib.sh"

audit --mutators operator -F 'replace - with \+' --recheck 0
agree "$(verdict '- with +')" killed-by-compiler/const
[ "$(reported '["mutants"][0]["code"]')" = long_running_const_eval ] || fail "the lint is not named"

edit src/lib.rs '1i #![allow(long_running_const_eval)]'
audit --mutators operator -F 'replace - with \+' --recheck 0
agree "$(verdict '- with +')" killed-by-test
