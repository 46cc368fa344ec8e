# A shell project has two files of tests. The suite that `init` writes must run both, or be left as a comment; what
# the second file kills must not be called a survivor.
. "$CORPUS/lib.sh"

put lib/sums.sh << 'END'
double() {
    echo $(($1 * 2))
}
next() {
    echo $(($1 + 1))
}
END
printf '. lib/sums.sh\n[ "$(double 5)" = 10 ]\n' | put tests/double_test.sh
printf '. lib/sums.sh\n[ "$(next 5)" = 6 ]\n' | put tests/next_test.sh
exits 0 redden init
exits 0 audit --mutators operator
agree "$(verdict '+ with - in next')" killed-by-test
