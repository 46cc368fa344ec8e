# Where reads cannot be seen, a test reads a file outside the project. A change in it shows in the baseline, so no
# verdict outlasts it. With no change, verdicts are still reused.
. "$CORPUS/lib.sh"

export REDDEN_BACK_END=portable AGES=$work/ages
only=(--no-confine --mutators operator -F '> with ==' --recheck 0)
for engine in woven plain; do
    echo '30 true' > "$AGES"
    audit "${only[@]}" --engine $engine
    agree "$(verdict '> with ==')" killed-by-test
    if [ $engine = woven ]; then
        audit "${only[@]}"
        says 'Reused from an earlier run: 1 verdict'
    fi
    echo '3 false' > "$AGES"
    audit "${only[@]}" --engine $engine
    agree "$(verdict '> with ==')" survived
done
echo '3 true' > "$AGES"
exits 4 audit "${only[@]}"
