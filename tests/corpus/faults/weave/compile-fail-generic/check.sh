# A generic function asks for a check while compiling. Without its body the compile_fail doctest compiles.
. "$CORPUS/lib.sh"

audit --mutators classic --recheck 0
agree "$(verdict 'inline -> usize with 1')" killed-by-test
agree "$(verdict 'named -> usize with 1')" killed-by-test
