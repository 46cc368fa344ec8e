# `a_connects` is flaky, and `b_uses` needs what it sets up. Leaving the flaky test out turns `b_uses` red with any
# mutant, which is no kill.
. "$CORPUS/lib.sh"

export WEATHER=$work/weather
mkdir "$WEATHER"
echo "writable = [\"$WEATHER\"]" > redden.toml

audit --mutators operator
for sign in + /; do
    printf . > "$WEATHER/count"
    agree "$(verdict "with $sign")" "$(plainly src/lib.rs "s|n \* 2|n $sign 2|")" inconclusive/flaky
done
