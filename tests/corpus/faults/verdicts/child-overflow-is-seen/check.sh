# A child overflows its woven stack, and the test shows nothing of that. Only a plain build may call it a kill.
. "$CORPUS/lib.sh"

audit --mutators condition -F 'is_endless with true' --recheck 0
agree "$(verdict 'is_endless with true')" killed-by-test
[[ $(reported '["mutants"][0]["handed_over"]') == *'woven frames overflow a stack'* ]] || fail "the overflow was not seen"
