# Survivors of different functions share a last run. It leaves out no slow test, and a red one kills only the mutant
# that has caused it.
. "$CORPUS/lib.sh"

export RUST_TEST_THREADS=2
REDDEN_LOG=debug audit --mutators operator -F 'with [-+] in' --recheck 0
agree "$(verdict '- with + in close')" killed-by-test/assertion
agree "$(verdict '+ with - in price')" survived
agree "$(verdict '+ with - in weight')" survived
says 'shared a last run mutants=3'
