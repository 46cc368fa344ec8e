# git names files from the repository's root. A change to the root crate's src/lib.rs is no change to tools/src/lib.rs.
. "$CORPUS/lib.sh"

commit_all
edit src/lib.rs 's/    1/    2/'
edit tools/src/lib.rs 's/n \* 3/3 * n/'
git diff > "$work/both.diff"
exits 0 redden list -d tools --mutators classic --in-diff "$work/both.diff"
says 'in triple'
