# A test calls another test. The called one is made stronger, so the old survivor must not be reused.
. "$CORPUS/lib.sh"

audit --mutators operator
agree "$(verdict '* with +')" survived
edit src/lib.rs 's/double(3) > 0/double(3) == 6/'
audit --mutators operator
agree "$(verdict '* with +')" "$(plainly src/lib.rs 's/n \* 2/n + 2/')"
