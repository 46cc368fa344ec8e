# A kill that the first run withdrew as flaky must not come back from the journal in the second.
. "$CORPUS/lib.sh"

export WEATHER=$work/weather
mkdir "$WEATHER"
echo "writable = [\"$WEATHER\"]" > redden.toml

touch "$WEATHER/storm"
audit --engine plain --mutators operator -F 'with \+'
rm "$WEATHER/storm"
audit --engine plain --mutators operator -F 'with \+'
agree "$(verdict 'with +')" "$(plainly src/lib.rs 's/n \* 2/n + 2/')" inconclusive/flaky
