# In a linked worktree git exports GIT_DIR to its hooks, and then calls any working folder the top. `verify` of a
# project in a subfolder, from a hook, must see that no code changed.
. "$CORPUS/lib.sh"

commit_all
git branch base
git worktree add -q "$work/side"
put .git/hooks/pre-commit << END
#!/bin/sh
exec "$REDDEN" verify -d rust --base base -o "$out" -j 2 > "$log" 2>&1
END
chmod +x .git/hooks/pre-commit

cd "$work/side" || exit
echo new > README.md
exits 0 git commit -qam prose
says PASS
