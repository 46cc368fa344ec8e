# GitHub reads the paths of annotations and of SARIF from the repository's root. The project here lies in rust/.
. "$CORPUS/lib.sh"

git init -q
exits 2 audit -d rust --mutators classic
exits 0 redden report -o "$out" --format github
says file=rust/src/lib.rs,
exits 0 redden report -o "$out" --format sarif
grep -q '"uri": *"rust/src/lib.rs"' "$log" || fail "the SARIF does not name rust/src/lib.rs"
