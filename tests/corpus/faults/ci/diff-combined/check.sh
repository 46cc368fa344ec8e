# For a merge, `git show` prints a combined diff with @@@ hunks. It must be read or refused, and not taken for a diff
# that touches nothing.
. "$CORPUS/lib.sh"

commit_all
git branch side
edit src/lib.rs 's/n \* 3/n + n + n/'
commit_all
git switch -q side
edit src/lib.rs 's/n \* 3/3 * n/'
commit_all
git merge - > /dev/null
git checkout -q --ours src/lib.rs
edit src/lib.rs 's/3 \* n/n * 2 + n/'
commit_all
git show > "$work/merge.diff"
grep -q '^@@@' "$work/merge.diff" || cannot_run "git printed no combined diff"

audit --mutators classic --in-diff "$work/merge.diff"
[ $? = 1 ] || agree "$(verdict '+ with -')" killed-by-test
