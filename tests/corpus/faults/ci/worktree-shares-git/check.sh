# In a linked worktree .git is a file that names the real repository. A build script's git must not reach the user's own
# index from the copy.
. "$CORPUS/lib.sh"

commit_all
git worktree add -q "$work/side"
cd "$work/side" || exit
exits 0 audit --mutators classic
[ -z "$(git status --short)" ] || fail "git status says: $(git status --short)"
