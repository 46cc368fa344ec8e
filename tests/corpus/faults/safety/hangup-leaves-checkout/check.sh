# The terminal is closed while `verify --staged` runs. Its copies of the project hold ignored files, and must not stay
# in the temp folder. After SIGKILL they do stay, until the next run.
. "$CORPUS/lib.sh"

echo KEY=made-up > .env
commit_all
edit sums.py 's/n \* 2/n + n/'
git add sums.py
export TMPDIR=$work/tmp
mkdir "$TMPDIR"
copies() { find "$TMPDIR" -name .env | wc -l; }
end_with() {
    env --default-signal=HUP "$REDDEN" verify --staged --mutators operator -o "$out" > "$log" 2>&1 &
    while kill -0 $! 2> /dev/null && ! grep -q Testing "$log"; do sleep 0.05; done
    kill "-$1" $!
    wait $! 2> /dev/null
}
exits 130 end_with HUP
[ "$(copies)" = 0 ] || fail "a hang-up has left copies of .env"
: > "$log"
exits 137 end_with KILL
[ "$(copies)" != 0 ] || cannot_run "SIGKILL has left nothing to remove"
exits 0 audit verify --staged --mutators operator
[ "$(copies)" = 0 ] || fail "the next run has not removed what a killed one left"
