# With unittest (as with vitest and bun) and no JUnit file, the killer must be the red test, not the whole command; and
# a TypeError in the code under test is no assertion.
. "$CORPUS/lib.sh"

audit --mutators return-value
kill='["mutants"][0]["killed_by"][0]'
killer=$(reported "${kill}['test']")
[[ $killer = *test_length* ]] || fail "the killer is: $killer"
[ "$(reported "${kill}['cause']")" != assertion ] || fail "a TypeError was called an assertion"
