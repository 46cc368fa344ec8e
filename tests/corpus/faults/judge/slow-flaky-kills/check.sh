# A test of 0.25 s is red in 2 of every 5 runs, whatever the code does. Its kill must not stand.
. "$CORPUS/lib.sh"

export WEATHER=$work/weather
mkdir "$WEATHER"
echo "writable = [\"$WEATHER\"]" > redden.toml

audit --mutators operator -F 'with \+'
: > "$WEATHER/count"
agree "$(verdict 'with +')" "$(plainly src/lib.rs 's/n \* 2/n + 2/')" inconclusive/flaky
