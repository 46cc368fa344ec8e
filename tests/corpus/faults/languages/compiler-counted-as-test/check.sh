# With a test script of the form 'tsc && node test', which init's 'npm test' runs, a refusal of the compiler must not be
# killed-by-test. ./tsc stands in for tsc, and prints its format.
. "$CORPUS/lib.sh"
need node

audit --mutators return-value
says ' 0 killed-by-test'
