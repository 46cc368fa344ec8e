# A marked function moves to a file that has its own LIMIT, so it lets a hundred times as much through,
# and no test looks. That is no mere move. To rename the files is one.
. "$CORPUS/lib.sh"
need git

git init -q . && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm base
mkdir src/files
mv src/files.rs src/files/mod.rs
mv src/names.rs src/words.rs
edit src/lib.rs 's/names/words/'
exits 0 audit verify --base HEAD --no-search --fail-on warn

sed -n '6,$p' src/words.rs >> src/files/mod.rs
edit src/words.rs '6,$d'
exits 3 audit verify --base HEAD --no-search --fail-on warn
grep -q 'LIMIT. no longer stands for what it did' "$out/report.json" || fail "the other LIMIT is not named"
