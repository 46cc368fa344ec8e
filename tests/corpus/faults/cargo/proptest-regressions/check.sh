# proptest replays the seeds in proptest-regressions/ before it draws new inputs. Turning its failure
# persistence off turns that replay off too. Needs the proptest crate from the registry.
. "$CORPUS/lib.sh"

# A long run finds the bug, and saves its seed.
PROPTEST_CASES=50000000 plainly src/lib.rs 's/n < 700_000/n <= 700_000/'
grep -q '^cc' proptest-regressions/lib.txt || cannot_run "proptest saved no seed"
is_green
audit -F 'replace < with <='
agree "$(verdict '< with <=')" killed-by-test
agree "$(verdict '< with <=')" "$(plainly src/lib.rs 's/n < 700_000/n <= 700_000/')"
