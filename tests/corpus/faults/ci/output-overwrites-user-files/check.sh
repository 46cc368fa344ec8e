# `-o` names a folder that holds the user's own files. redden must refuse, or leave them as they were.
. "$CORPUS/lib.sh"

echo '{"sales": "mine"}' | put "$out/report.json"
echo '{"laps": "mine"}' | put "$out/timings.json"
echo '<p>mine' | put "$out/index.html"
cp -r "$out" "$work/mine"

audit --mutators operator
for file in report.json timings.json index.html; do
    cmp -s "$work/mine/$file" "$out/$file" || fail "$file was overwritten"
done
