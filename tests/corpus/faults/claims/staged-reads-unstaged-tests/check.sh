# A staged change to marked code is untested. What would pin it is not staged: a file beside the project, a test that git
# ignores, or an edit that git is told to skip. `verify --staged` must block each time, and pass once it is staged.
. "$CORPUS/lib.sh"

commit_all
cd app || exit
edit sizes.py 's/5/6/'
git add sizes.py
verify() {
    audit verify --staged --mutators boundary
}
pinning_test() {
    sed 's|^        with open|        self.assertEqual([fits(5), fits(6)], [True, False])\n&|' test_sizes.py
}

pinning_test > test_local.py
echo test_local.py >> ../.git/info/exclude
exits 3 verify
mv test_local.py test_sizes.py
git update-index --skip-worktree test_sizes.py
exits 3 verify
git update-index --no-skip-worktree test_sizes.py
git checkout -q test_sizes.py
printf '5 True\n6 False\n' >> ../vectors.txt
exits 3 verify
git add ../vectors.txt
exits 0 verify
