# A pure refactor of tested code: that the old body is green too is no warning on the pull request.
. "$CORPUS/lib.sh"

commit_all
edit src/lib.rs 's/"#{}", n/"#{n}"/'
audit verify --no-search --base HEAD
exits 0 redden report -o "$out" --format github
never_says ::warning
