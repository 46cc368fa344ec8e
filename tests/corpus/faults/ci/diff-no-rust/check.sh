# cargo-mutants exits 0 for a diff that is empty or changes no Rust, so a job with --in-diff is green on a change to the
# README.
. "$CORPUS/lib.sh"

commit_all
echo new > README.md
git diff > "$work/prose.diff"
exits 0 audit --mutators classic --in-diff "$work/prose.diff"
