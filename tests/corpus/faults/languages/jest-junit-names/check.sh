# By default jest-junit gives a test the same classname and name. That is a test, and not a file that failed to load. A
# stand-in writes as jest-junit does.
. "$CORPUS/lib.sh"

audit --mutators operator
killer=$(reported '["mutants"][0]["killed_by"][0]["test"]')
[[ $killer = *triples* ]] || fail "the killer is: $killer"
