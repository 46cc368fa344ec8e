# A changed `use` turns a marked minimum into a maximum, and the project's test is red. It must not be a PASS.
. "$CORPUS/lib.sh"

commit_all
edit src/lib.rs 's/cmp::min/cmp::max/'
exits 3,4 audit verify --base HEAD --fail-on warn
