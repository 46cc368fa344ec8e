# A loop that comes back to the same state is ended at once, whatever floor is set. One that waits for the clock, or
# for another thread, looks just so from inside, and ends by itself.
. "$CORPUS/lib.sh"

[ "$(uname -m)" = x86_64 ] || cannot_run "a loop is proved only on x86-64"

REDDEN_LOG=debug audit --mutators operator -F '[+]= with [*]= in length' --recheck 0 --min-timeout 1m
agree "$(verdict 'in length')" killed-by-test/hang
says 'Exceeded(Endless)'

audit --mutators operator -F '&& with [|][|] in wait' --recheck 0 --min-timeout 1m
agree "$(verdict 'in wait_for_the_clock')" survived
agree "$(verdict 'in wait_for_a_thread')" survived
