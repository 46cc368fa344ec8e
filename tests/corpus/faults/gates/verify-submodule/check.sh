# A workspace member lies in a git submodule. A commit that moves the submodule changes marked code, and `verify` must
# not pass it in silence.
. "$CORPUS/lib.sh"

(cd lib && commit_all)
cd repo || exit
git init -q
git -c protocol.file.allow=always submodule -q add ../lib inner
commit_all
git branch base
edit inner/src/lib.rs 's/n <= 10/n <= 20/'
git -C inner commit -qam wider
commit_all
exits 3 audit verify --no-search --base base --fail-on warn
