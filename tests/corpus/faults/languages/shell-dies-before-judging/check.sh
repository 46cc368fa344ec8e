# A script that dies before it judges has judged nothing. Deleting an assignment under set -u must not be
# killed-by-test/assertion.
. "$CORPUS/lib.sh"

audit --mutators delete-assignment
mutant=$(reported '["mutants"][0]') || fail "there is no mutant"
[[ $mutant != *"'assertion'"* ]] || fail "it was called an assertion: $mutant"
