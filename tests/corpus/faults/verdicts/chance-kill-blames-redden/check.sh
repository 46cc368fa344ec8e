# A test of random input is always green unmutated, and red three times in ten without the limit. A recheck that sees
# the other outcome has found a test that kills by chance, and no fault in redden.
. "$CORPUS/lib.sh"

audit --mutators limit -E max --recheck all
rules=$(reported '["findings"]')
[[ $rules != *recheck-disagreed* ]] || fail "redden blames itself"
# Now and then chance has both engines agree on every mutant.
[[ $rules == *test-kills-by-chance* ]] || says 'all stand'
