# A run is killed while cargo builds, as when a CI job is cancelled. No value of an unrelated variable may be left in
# the cache, which CI saves and shares, even if no other run follows.
. "$CORPUS/lib.sh"

# It is made here, since this script is a file of the project too.
secret=made-up-value-$$
export STARTED=$work/started
for signal in TERM KILL; do
    rm -f "$STARTED"
    UNRELATED=$secret "$REDDEN" -o "$out" -j 1 > "$log" 2>&1 &
    while kill -0 $! 2> /dev/null && [ ! -e "$STARTED" ]; do sleep 0.1; done
    kill "-$signal" $! || cannot_run "the run ended before its build script started"
    wait $! 2> /dev/null
    is_nowhere "$secret" "$XDG_CACHE_HOME" "$out"
done
# The launcher of a killed run takes a moment to end the build.
sleep 1
